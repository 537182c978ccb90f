// Datasets that choose, repeat and join the elements of others without changing them.
#include <algorithm>
#include <utility>

#include "interpreter/ops/tf/data/kernel.h"
#include "interpreter/value/tensor_map.h"

namespace assay {
namespace {

constexpr int64_t kInfinite = Dataset::kInfinite;
constexpr int64_t kUnknown = Dataset::kUnknown;

// False if the input ends first.
bool discard(Cursor& input, int64_t count, Traversal& traversal, Tensors& scratch) {
  for (; count > 0; --count) {
    if (!input.next(traversal, scratch)) return false;
  }
  return true;
}

// A negative count takes all.
Tensor take(const Tensor& dataset, int64_t count) {
  const DatasetPointer source = datasetIn(dataset);
  int64_t cardinality = source->cardinality;
  if (count >= 0 && cardinality != kUnknown)
    cardinality = cardinality == kInfinite ? count : std::min(count, cardinality);
  return makeDataset(cardinality, [=] {
    return
        [input = count == 0 ? Cursor() : Cursor(source), left = count](Traversal& traversal, Tensors& element) mutable {
          if (left == 0 || !input.next(traversal, element)) return false;
          if (left > 0) --left;
          return true;
        };
  });
}

// A negative count skips all, without reading them.
Tensor skip(const Tensor& dataset, int64_t count) {
  const DatasetPointer source = datasetIn(dataset);
  const int64_t size = source->cardinality;
  const int64_t remaining = count < 0 ? 0 : std::max<int64_t>(size - count, 0);
  return makeDataset(size < 0 ? size : remaining, [=] {
    return
        [input = count < 0 ? Cursor() : Cursor(source), left = count](Traversal& traversal, Tensors& element) mutable {
          for (; left > 0; --left) {
            if (!input.next(traversal, element)) return false;
          }
          return input.next(traversal, element);
        };
  });
}

Kernel shard(OpView& op) {
  return [nonEmpty = op.attr("require_non_empty", false)](const Tensor& dataset, int64_t count, int64_t index) {
    require(index >= 0 && index < count, "there is no shard ", index, " of ", count);
    const DatasetPointer source = datasetIn(dataset);
    const int64_t size = source->cardinality;
    return makeDataset(size < 0 ? size : size / count + (index < size % count ? 1 : 0), [=] {
      return [=, input = Cursor(source), gap = index, first = true](Traversal& traversal, Tensors& element) mutable {
        if (!discard(input, std::exchange(gap, count - 1), traversal, element)) return false;
        if (!input.next(traversal, element)) return false;
        if (nonEmpty && std::exchange(first, false)) {
          Tensors others;
          require(discard(input, count - 1 - index, traversal, others), "there are fewer elements than shards");
          gap = index;
        }
        return true;
      };
    });
  };
}

Tensor concatenate(const Tensor& first, const Tensor& second) {
  const DatasetPointer head = datasetIn(first);
  const DatasetPointer tail = datasetIn(second);
  if (head->spec != nullptr && tail->spec != nullptr && !head->spec->agrees({.types = tail->spec->types})) {
    fail("cannot concatenate a ", head->describe(), " and a ", tail->describe());
  }
  int64_t cardinality = kUnknown;
  if (head->cardinality >= 0 && tail->cardinality >= 0) cardinality = checkedAdd(head->cardinality, tail->cardinality);
  if (head->cardinality == kInfinite || tail->cardinality == kInfinite) cardinality = kInfinite;
  return makeDataset(cardinality, [=] {
    return [input = Cursor(head), rest = tail](Traversal& traversal, Tensors& element) mutable {
      if (input.next(traversal, element)) return true;
      if (rest != nullptr) input = Cursor(std::exchange(rest, nullptr));
      return input.next(traversal, element);
    };
  });
}

std::vector<DatasetPointer> datasetsIn(const Tensors& variants) {
  verify(!variants.empty(), "takes at least one dataset");
  std::vector<DatasetPointer> datasets(variants.size());
  std::ranges::transform(variants, datasets.begin(), datasetIn);
  return datasets;
}

Tensor zip(const Tensors& datasets) {
  const std::vector<DatasetPointer> sources = datasetsIn(datasets);
  int64_t cardinality = kInfinite;
  for (const DatasetPointer& source : sources) {
    if (source->cardinality == kInfinite) continue;
    cardinality = cardinality == kInfinite ? source->cardinality : std::min(cardinality, source->cardinality);
  }
  return makeDataset(cardinality, [sources] {
    return [inputs = std::vector<Cursor>(sources.begin(), sources.end()), part = Tensors()](Traversal& traversal,
                                                                                            Tensors& element) mutable {
      element.clear();
      // Every input moves on even if one fails, so that they stay in step.
      std::exception_ptr failure;
      bool more = true;
      for (auto input = inputs.begin(); more && input != inputs.end(); ++input) {
        try {
          more = input->next(traversal, part);
          std::ranges::move(part, std::back_inserter(element));
        } catch (const Error& error) {
          if (error.kind != ErrorKind::runtime) throw;
          if (!failure) failure = std::current_exception();
        }
      }
      if (failure) std::rethrow_exception(failure);
      return more;
    };
  });
}

// Each element of the selector names the dataset that gives the next element.
Kernel choose(OpView& op) {
  return [stopsAtEmpty = op.attr("stop_on_empty_dataset", false)](const Tensor& selector, const Tensors& datasets) {
    const std::vector<DatasetPointer> sources = datasetsIn(datasets);
    const bool endless =
        std::ranges::any_of(sources, [](const auto& source) { return source->cardinality == kInfinite; });
    return makeDataset(endless ? kInfinite : kUnknown, [=, choices = datasetIn(selector)] {
      return [=, choice = Cursor(choices), inputs = std::vector<Cursor>(sources.begin(), sources.end()),
              active = sources.size()](Traversal& traversal, Tensors& element) mutable {
        while (active > 0 && choice.next(traversal, element)) {
          require(element.size() == 1, "the selector must give one index at a time");
          const int64_t index = scalarInteger(element[0]);
          require(index >= 0 && index < std::ssize(inputs), "there is no dataset ", index, " of ", inputs.size());
          if (!inputs[index]) continue;
          if (inputs[index].next(traversal, element)) return true;
          active = stopsAtEmpty ? 0 : active - 1;
        }
        return false;
      };
    });
  };
}

// The elements of the first pass that reached its end.
struct MemoryCache : Object {
  std::string describe() const override { return "memory cache"; }

  std::optional<std::vector<Tensors>> elements;
  Mark mark = Mark::defined;
};

Producer filling(const DatasetPointer& source, const std::shared_ptr<MemoryCache>& cache) {
  return [=, input = Cursor(source), seen = std::vector<Tensors>()](Traversal& traversal, Tensors& element) mutable {
    const bool more = input.next(traversal, element);
    if (more) {
      checkItemCount(std::ssize(seen) * std::ssize(element));
      seen.push_back(element);
    }
    if (!cache->elements && (!more || std::ssize(seen) == source->cardinality)) {
      cache->elements = std::exchange(seen, {});
      cache->mark = traversal.mark;
    }
    return more;
  };
}

// The handle is a placeholder in the programs that Python builds, and each dataset then has a cache of its own.
Tensor cache(const Tensor& dataset, const std::string& file, const Tensor* /*handle*/) {
  if (!file.empty()) unsupported("a cache in a file is not supported: programs cannot read or write files");
  const DatasetPointer source = datasetIn(dataset);
  return makeDataset(source->cardinality, [source, cache = std::make_shared<MemoryCache>()]() -> Producer {
    if (!cache->elements) return filling(source, cache);
    return [cache, position = size_t{0}](Traversal& traversal, Tensors& element) mutable {
      traversal.dependOn(cache->mark);
      if (position == cache->elements->size()) return false;
      element = (*cache->elements)[position++];
      return true;
    };
  });
}

Tensor unique(const Tensor& dataset) {
  return makeDataset(kUnknown, [source = datasetIn(dataset)] {
    return [input = Cursor(source), seen = TensorMap()](Traversal& traversal, Tensors& element) mutable {
      while (input.next(traversal, element)) {
        require(element.size() == 1 && element[0].type().is(kSigned | kString), "elements must be integers or strings");
        if (seen.find(element[0]) != nullptr) continue;
        seen.assign(element[0], {});
        return true;
      }
      return false;
    };
  });
}

Kernel ignoreErrors(OpView& op) {
  op.ignore({"log_warning"});
  return [](const Tensor& dataset) {
    return makeDataset(kUnknown, [source = datasetIn(dataset)] {
      return [input = Cursor(source)](Traversal& traversal, Tensors& element) mutable {
        while (true) {
          try {
            return input.next(traversal, element);
          } catch (const Error& error) {
            if (error.kind != ErrorKind::runtime) throw;
          }
        }
      };
    });
  };
}

Tensor assertCardinality(const Tensor& dataset, int64_t expected) {
  return makeDataset(expected, [=, source = datasetIn(dataset)] {
    return [=, input = Cursor(source), count = int64_t{0}](Traversal& traversal, Tensors& element) mutable {
      const bool more = input.next(traversal, element);
      require(more || count == expected, "the dataset ends after ", count, " elements, but is said to have ", expected);
      require(!more || expected == kInfinite || ++count <= expected, "the dataset has more than ", expected,
              " elements");
      return more;
    };
  });
}

}  // namespace

// A negative count repeats for ever, unless a pass is empty.
Tensor repeatDataset(const Tensor& dataset, int64_t count) {
  const DatasetPointer source = datasetIn(dataset);
  int64_t cardinality = source->cardinality;
  if (count < 0 && cardinality != 0) cardinality = kInfinite;
  if (count >= 0 && (cardinality >= 0 || count == 0) && __builtin_mul_overflow(cardinality, count, &cardinality)) {
    cardinality = kUnknown;
  }
  // TensorFlow opens its input after the last pass too, which uses up a pair of seeds, unless it has fused a shuffle
  // with the repeat.
  const bool opensAfterLast = !source->shuffles;
  return makeDataset(cardinality, [=] {
    return [=, input = count == 0 ? Cursor() : Cursor(source), left = count, empty = true](Traversal& traversal,
                                                                                           Tensors& element) mutable {
      while (left != 0) {
        if (input.next(traversal, element)) {
          empty = false;
          return true;
        }
        if (left < 0 && std::exchange(empty, true)) return false;
        if (left > 0) --left;
        if (left != 0 || opensAfterLast) input = Cursor(source);
      }
      return false;
    };
  });
}

void addTfDatasetSequence(Registry& ops) {
  addDataset(ops, "tf.AssertCardinalityDataset", assertCardinality);
  addDataset(ops, "tf.CacheDataset", cache);
  addDataset(ops, "tf.CacheDatasetV2", cache);
  addDataset(ops, "tf.ConcatenateDataset", concatenate);
  addDataset(ops, "tf.DirectedInterleaveDataset", choose);
  ops.add("tf.DummyMemoryCache", [] { return makeResource(std::make_shared<MemoryCache>()); });
  addDataset(ops, "tf.IgnoreErrorsDataset", ignoreErrors);
  addDataset(ops, "tf.RepeatDataset", repeatDataset);
  addDataset(ops, "tf.ShardDataset", shard);
  addDataset(ops, "tf.SkipDataset", skip);
  addDataset(ops, "tf.TakeDataset", take);
  addDataset(ops, "tf.UniqueDataset", unique);
  addDataset(ops, "tf.ZipDataset", zip);
}

}  // namespace assay
