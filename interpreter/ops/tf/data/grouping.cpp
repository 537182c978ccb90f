// Datasets that gather elements into windows and groups.
#include <algorithm>
#include <deque>
#include <map>

#include "interpreter/ops/tf/data/kernel.h"

namespace assay {
namespace {

int64_t windowCount(int64_t count, int64_t span, int64_t shift, bool dropsRemainder) {
  if (count < 0) return count;
  if (dropsRemainder) return count < span ? 0 : (count - span) / shift + 1;
  return count / shift + (count % shift == 0 ? 0 : 1);
}

// A dataset for each component, of every `stride`th element.
Tensors windowOf(const std::deque<Tensors>& elements, int64_t stride) {
  Tensors datasets;
  for (size_t component = 0; component < elements[0].size(); ++component) {
    std::vector<Tensors> items;
    for (size_t index = 0; index < elements.size(); index += stride) {
      require(component < elements[index].size(), "the elements of a window differ in their numbers of components");
      items.push_back({elements[index][component]});
    }
    datasets.push_back(makeDataset(std::move(items)));
  }
  return datasets;
}

Tensor window(const Tensor& dataset, int64_t size, int64_t shift, int64_t stride, bool dropsRemainder) {
  require(size > 0 && shift > 0 && stride > 0, "the size, shift and stride of a window must be positive");
  const int64_t span = checkedAdd(checkedMultiply(size - 1, stride), 1);
  const DatasetPointer source = datasetIn(dataset);
  return makeDataset(windowCount(source->cardinality, span, shift, dropsRemainder), [=] {
    return [=, input = Cursor(source), buffer = std::deque<Tensors>()](Traversal& traversal, Tensors& element) mutable {
      while (std::ssize(buffer) < span && input.next(traversal, element)) {
        checkItemCount(std::ssize(buffer) * std::ssize(element));
        buffer.push_back(element);
      }
      if (buffer.empty() || (dropsRemainder && std::ssize(buffer) < span)) return false;
      Tensors datasets = windowOf(buffer, stride);
      for (int64_t passed = 0; passed < shift && (input || !buffer.empty()); ++passed) {
        if (!buffer.empty()) {
          buffer.pop_front();
          continue;
        }
        // An error in an element between two windows is lost with it.
        try {
          input.next(traversal, element);
        } catch (const Error& error) {
          if (error.kind != ErrorKind::runtime) throw;
        }
      }
      element = std::move(datasets);
      return true;
    };
  });
}

int64_t scalarResult(const Closure& function, Traversal& traversal, const Tensors& arguments, const char* role) {
  const Tensor result = function.single(traversal, arguments, role);
  require(result.type() == dtype::i64 && result.rank() == 0, role, " must give a tensor<i64>, but gives ", result);
  return scalarInteger(result);
}

// A group is reduced to a dataset when its window is full. The rest are at the end, in the order of their keys.
class WindowGrouping {
 public:
  WindowGrouping(const DatasetPointer& source, const std::vector<Closure>& functions)
      : input_(source), keyOf_(functions[0]), reduce_(functions[1]), sizeOf_(functions[2]) {}

  bool operator()(Traversal& traversal, Tensors& element) {
    while (!current_.next(traversal, element)) {
      auto group = fillWindow(traversal, element);
      if (group == groups_.end()) group = groups_.begin();
      if (group == groups_.end()) return false;
      const Tensors arguments{Tensor::scalar(group->first), makeDataset(std::move(group->second))};
      groups_.erase(group);
      current_ = Cursor(datasetIn(reduce_.single(traversal, arguments, "the reduce function")));
    }
    return true;
  }

 private:
  using Groups = std::map<int64_t, std::vector<Tensors>>;

  Groups::iterator fillWindow(Traversal& traversal, Tensors& element) {
    while (input_.next(traversal, element)) {
      const int64_t key = scalarResult(keyOf_, traversal, element, "the key function");
      if (!sizes_.contains(key)) {
        const int64_t size = scalarResult(sizeOf_, traversal, {Tensor::scalar(key)}, "the window size function");
        require(size > 0, "the window size must be positive, got ", size);
        checkItemCount(std::ssize(sizes_));
        sizes_[key] = size;
      }
      const auto group = groups_.try_emplace(key).first;
      checkItemCount(std::ssize(group->second) * std::ssize(element));
      group->second.push_back(element);
      if (std::ssize(group->second) == sizes_[key]) return group;
    }
    return groups_.end();
  }

  Cursor input_;
  Closure keyOf_;
  Closure reduce_;
  Closure sizeOf_;
  std::map<int64_t, int64_t> sizes_;
  Groups groups_;
  Cursor current_;
};

// Folds all the elements of each key, and then gives one element for each key, in their order.
class ReducerGrouping {
 public:
  ReducerGrouping(const DatasetPointer& source, const std::vector<Closure>& functions)
      : input_(source), keyOf_(functions[0]), init_(functions[1]), reduce_(functions[2]), finalize_(functions[3]) {}

  bool operator()(Traversal& traversal, Tensors& element) {
    while (input_.next(traversal, element)) {
      const int64_t key = scalarResult(keyOf_, traversal, element, "the key function");
      if (!states_.contains(key)) {
        Tensors initial{Tensor::scalar(key)};
        init_(traversal, initial);
        checkItemCount(std::ssize(states_));
        states_[key] = std::move(initial);
      }
      element.insert(element.begin(), states_[key].begin(), states_[key].end());
      reduce_(traversal, element);
      states_[key] = element;
    }
    if (states_.empty()) return false;
    element = std::move(states_.extract(states_.begin()).mapped());
    finalize_(traversal, element);
    return true;
  }

 private:
  Cursor input_;
  Closure keyOf_;
  Closure init_;
  Closure reduce_;
  Closure finalize_;
  std::map<int64_t, Tensors> states_;
};

template <class Grouping>
Kernel grouping(const std::vector<Routine>& routines, const Ints& sizes) {
  return [=](const Tensor& dataset, Tensors operands) {
    std::vector<Closure> functions;
    for (Tensors& captured : splitGroups(std::move(operands), sizes)) {
      functions.push_back({routines[functions.size()], std::move(captured)});
    }
    return makeDataset(Dataset::kUnknown,
                       [source = datasetIn(dataset), functions] { return Grouping(source, functions); });
  };
}

Kernel groupByWindow(OpView& op) {
  return grouping<WindowGrouping>(
      {op.function("key_func"), op.function("reduce_func"), op.function("window_size_func")},
      operandGroups(
          op, 1, {"Tkey_func_other_arguments", "Treduce_func_other_arguments", "Twindow_size_func_other_arguments"}));
}

Kernel groupByReducer(OpView& op) {
  return grouping<ReducerGrouping>(
      {op.function("key_func"), op.function("init_func"), op.function("reduce_func"), op.function("finalize_func")},
      operandGroups(op, 1,
                    {"Tkey_func_other_arguments", "Tinit_func_other_arguments", "Treduce_func_other_arguments",
                     "Tfinalize_func_other_arguments"}));
}

}  // namespace

void addTfDatasetGrouping(Registry& ops) {
  addDataset(ops, "tf.ExperimentalGroupByReducerDataset", groupByReducer);
  addDataset(ops, "tf.GroupByReducerDataset", groupByReducer);
  addDataset(ops, "tf.GroupByWindowDataset", groupByWindow);
  addDataset(ops, "tf.WindowDataset", window);
}

}  // namespace assay
