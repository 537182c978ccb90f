// Datasets that call a function on each element.
#include <algorithm>
#include <utility>

#include "interpreter/ops/tf/data/kernel.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

constexpr int64_t kAutotune = -1;

void requireParallelism(int64_t calls) {
  require(calls > 0 || calls == kAutotune, "cannot make ", calls, " calls in parallel");
}

// The function of a map or scan.
class Transform {
 public:
  explicit Transform(OpView& op) : routine_(op.function("f")), keepsCount_(op.attr("preserve_cardinality", false)) {
    op.ignore({"force_synchronous", "use_default_device", "use_inter_op_parallelism", "use_unbounded_threadpool"});
  }

  Closure closure(Tensors captured) const { return {routine_, std::move(captured)}; }
  int64_t cardinality(const Dataset& source) const { return keepsCount_ ? source.cardinality : Dataset::kUnknown; }

  // False if the function ends the dataset by running out of range, which it may unless the count is promised.
  bool apply(const Closure& function, Traversal& traversal, Tensors& values) const {
    try {
      function(traversal, values);
      return true;
    } catch (Error& error) {
      if (!isOutOfRange(error)) throw;
      if (!keepsCount_) return false;
      error.message = "the mapped function is " + error.message;
      throw;
    }
  }

 private:
  Routine routine_;
  bool keepsCount_;
};

Tensor mapped(const Transform& transform, const Tensor& dataset, Tensors captured, bool sloppy) {
  const DatasetPointer source = datasetIn(dataset);
  return makeDataset(transform.cardinality(*source), [=, function = transform.closure(std::move(captured))] {
    return withOrder(sloppy, [=, input = Cursor(source)](Traversal& traversal, Tensors& element) mutable {
      return input.next(traversal, element) && transform.apply(function, traversal, element);
    });
  });
}

Kernel map(OpView& op) {
  return [transform = Transform(op)](const Tensor& dataset, Tensors captured) {
    return mapped(transform, dataset, std::move(captured), false);
  };
}

Kernel parallelMap(OpView& op) {
  return [transform = Transform(op), sloppy = isSloppy(op)](const Tensor& dataset, Tensors captured, int64_t calls) {
    requireParallelism(calls);
    return mapped(transform, dataset, std::move(captured), sloppy && calls != 1);
  };
}

Kernel mapAndBatch(OpView& op) {
  return [transform = Transform(op)](const Tensor& dataset, Tensors captured, int64_t size, int64_t calls, bool drops) {
    requireParallelism(calls);
    return batchDataset(mapped(transform, dataset, std::move(captured), false), size, drops);
  };
}

// The function takes the state and an element, and gives the next state and an element.
Kernel scan(OpView& op) {
  return [transform = Transform(op), sizes = operandGroups(op, 1, {"Tstate", "Targuments"})](const Tensor& dataset,
                                                                                             Tensors operands) {
    const DatasetPointer source = datasetIn(dataset);
    const std::vector<Tensors> groups = splitGroups(std::move(operands), sizes);
    return makeDataset(transform.cardinality(*source), [=, function = transform.closure(groups[1])] {
      return [=, input = Cursor(source), state = groups[0]](Traversal& traversal, Tensors& element) mutable {
        if (!input.next(traversal, element)) return false;
        element.insert(element.begin(), state.begin(), state.end());
        if (!transform.apply(function, traversal, element)) return false;
        require(element.size() > state.size(), "the function must give the state and an element");
        std::move(element.begin(), element.begin() + std::ssize(state), state.begin());
        element.erase(element.begin(), element.begin() + std::ssize(state));
        return true;
      };
    });
  };
}

// Drops the elements that fail the predicate, or else ends at the first.
Tensor tested(const Tensor& dataset, const Closure& predicate, bool endsAtFailure, bool sloppy) {
  return makeDataset(Dataset::kUnknown, [=, source = datasetIn(dataset)] {
    return withOrder(sloppy,
                     [=, input = Cursor(source), values = Tensors()](Traversal& traversal, Tensors& element) mutable {
                       while (input.next(traversal, element)) {
                         values = element;
                         predicate(traversal, values);
                         require(values.size() == 1 && values[0].type() == dtype::i1 && values[0].size() == 1,
                                 "the predicate must give one boolean");
                         if (values[0].elements<bool>()[0]) return true;
                         if (endsAtFailure) break;
                       }
                       return false;
                     });
  });
}

template <bool kEndsAtFailure>
Kernel filter(OpView& op) {
  return [predicate = op.function("predicate")](const Tensor& dataset, Tensors captured) {
    return tested(dataset, {predicate, std::move(captured)}, kEndsAtFailure, false);
  };
}

Kernel parallelFilter(OpView& op) {
  return [predicate = op.function("predicate"), sloppy = isSloppy(op)](const Tensor& dataset, Tensors captured,
                                                                       int64_t calls) {
    requireParallelism(calls);
    return tested(dataset, {predicate, std::move(captured)}, false, sloppy && calls != 1);
  };
}

// Takes `block` elements in turn from each of `cycle` datasets, which the function makes from the input's elements.
class Interleaving {
 public:
  Interleaving(const DatasetPointer& source, Closure function, int64_t cycle, int64_t block)
      : input_(source), function_(std::move(function)), cycle_(cycle), block_(block) {}

  bool operator()(Traversal& traversal, Tensors& element) {
    while (input_ || openCount_ > 0) {
      traversal.context.step();
      if (position_ < inner_.size() && inner_[position_]) {
        const bool more = inner_[position_].next(traversal, element);
        if (!more) --openCount_;
        if (!more || ++taken_ == block_) turn();
        if (more) return true;
      } else if (input_.next(traversal, element)) {
        checkItemCount(std::ssize(inner_));
        inner_.resize(std::max(inner_.size(), position_ + 1));
        inner_[position_] = Cursor(datasetIn(function_.single(traversal, element, "the function")));
        ++openCount_;
      } else {
        cycle_ = inner_.size();
        turn();
      }
    }
    return false;
  }

 private:
  void turn() {
    taken_ = 0;
    position_ = position_ + 1 < cycle_ ? position_ + 1 : 0;
  }

  Cursor input_;
  Closure function_;
  size_t cycle_;
  int64_t block_;
  std::vector<Cursor> inner_;
  size_t position_ = 0;
  int64_t taken_ = 0;
  int64_t openCount_ = 0;
};

Tensor interleaved(const Tensor& dataset, const Closure& function, int64_t cycle, int64_t block, bool sloppy) {
  require(cycle > 0 || cycle == kAutotune, "the cycle length cannot be ", cycle);
  require(block > 0, "the block length cannot be ", block);
  // Left to itself, TensorFlow takes the cycle length from the number of cores.
  return makeDataset(Dataset::kUnknown, [=, source = datasetIn(dataset)] {
    return withOrder(sloppy || cycle == kAutotune, Interleaving(source, function, std::max<int64_t>(cycle, 1), block));
  });
}

Kernel flatMap(OpView& op) {
  return [function = op.function("f")](const Tensor& dataset, Tensors captured) {
    return interleaved(dataset, {function, std::move(captured)}, 1, 1, false);
  };
}

// After the cycle and block lengths come this many operands that size buffers and thread pools.
template <int64_t kSettings>
Kernel interleave(OpView& op) {
  verify(std::cmp_greater_equal(op.operandCount(), 3 + kSettings), "takes at least ", 3 + kSettings, " operands");
  return [function = op.function("f"), sloppy = isSloppy(op)](const Tensor& dataset, const Tensors& operands) {
    const auto lengths = operands.end() - kSettings - 2;
    const int64_t cycle = scalarInteger(lengths[0]);
    if (kSettings > 0) {
      const int64_t calls = scalarInteger(operands.back());
      requireParallelism(calls);
      require(cycle == kAutotune || calls <= cycle, "cannot make ", calls, " calls in parallel in a cycle of ", cycle);
    }
    return interleaved(dataset, {function, {operands.begin(), lengths}}, cycle, scalarInteger(lengths[1]), sloppy);
  };
}

}  // namespace

void addTfDatasetMapping(Registry& ops) {
  addDataset(ops, "tf.FilterDataset", filter<false>);
  addDataset(ops, "tf.FlatMapDataset", flatMap);
  addDataset(ops, "tf.InterleaveDataset", interleave<0>);
  addDataset(ops, "tf.MapAndBatchDataset", mapAndBatch);
  addDataset(ops, "tf.MapDataset", map);
  addDataset(ops, "tf.ParallelFilterDataset", parallelFilter);
  addDataset(ops, "tf.ParallelInterleaveDatasetV2", interleave<1>);
  addDataset(ops, "tf.ParallelInterleaveDatasetV3", interleave<1>);
  addDataset(ops, "tf.ParallelInterleaveDatasetV4", interleave<3>);
  addDataset(ops, "tf.ParallelMapDataset", parallelMap);
  addDataset(ops, "tf.ParallelMapDatasetV2", parallelMap);
  addDataset(ops, "tf.ScanDataset", scan);
  addDataset(ops, "tf.TakeWhileDataset", filter<true>);
}

}  // namespace assay
