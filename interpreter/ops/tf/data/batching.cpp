// Datasets that stack elements into batches, or take batches apart.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rows.h"
#include "interpreter/ops/tf/data/kernel.h"

namespace assay {
namespace {

// Makes one component of a batch from that component of each element, of which there is at least one.
using Stacker = std::function<Tensor(size_t component, const Tensors& items)>;

Tensor stackEqual(size_t /*component*/, const Tensors& items) {
  return math::fromRows(items[0].type(), items[0].shape(), items);
}

// Should an error be ignored, where the next batch starts depends on whether TensorFlow fused a map with this op.
bool nextOfBatch(Cursor& input, Traversal& traversal, Tensors& element) {
  try {
    return input.next(traversal, element);
  } catch (const Error&) {
    traversal.dependOn(Mark::free);
    throw;
  }
}

Tensor batched(const Tensor& dataset, int64_t size, bool dropsRemainder, const Stacker& stack, bool sloppy) {
  require(size > 0, "the batch size must be positive, got ", size);
  const DatasetPointer source = datasetIn(dataset);
  const int64_t count = source->cardinality;
  return makeDataset(count < 0 ? count : count / size + (count % size == 0 || dropsRemainder ? 0 : 1), [=] {
    return withOrder(sloppy, [=, input = Cursor(source), columns = std::vector<Tensors>()](Traversal& traversal,
                                                                                           Tensors& element) mutable {
      for (Tensors& column : columns) column.clear();
      int64_t taken = 0;
      for (; taken < size && nextOfBatch(input, traversal, element); ++taken) {
        checkItemCount(taken * std::ssize(element));
        if (taken == 0) columns.resize(element.size());
        require(element.size() == columns.size(), "the elements of a batch differ in their numbers of components");
        for (size_t i = 0; i < columns.size(); ++i) columns[i].push_back(std::move(element[i]));
      }
      if (taken == 0 || (dropsRemainder && taken < size)) return false;
      element.resize(columns.size());
      for (size_t i = 0; i < columns.size(); ++i) element[i] = stack(i, columns[i]);
      return true;
    });
  });
}

Kernel batch(OpView& op) {
  op.ignore({"parallel_copy"});
  return [](const Tensor& dataset, int64_t size, const Tensor* drops) {
    return batchDataset(dataset, size, drops != nullptr && scalarBoolean(*drops));
  };
}

Kernel parallelBatch(OpView& op) {
  op.ignore({"parallel_copy"});
  return [sloppy = isSloppy(op)](const Tensor& dataset, int64_t size, int64_t calls, bool drops) {
    return batched(dataset, size, drops, stackEqual, sloppy && calls != 1);
  };
}

// A dimension of -1 is padded to the longest item.
Tensor stackPadded(const Tensors& items, const Shape& target, const Tensor& padding) {
  Shape shape = target;
  for (const Tensor& item : items) {
    require(item.type() == padding.type(), "cannot pad ", item, " with ", padding);
    require(item.rank() == std::ssize(target), "cannot pad ", item, " to the shape ", target);
    for (int64_t axis = 0; axis < item.rank(); ++axis) {
      require(target[axis] == kDynamic || item.dim(axis) <= target[axis], item, " exceeds the padded shape ", target);
      shape[axis] = std::max(shape[axis], item.dim(axis));
    }
  }
  Tensor result = math::broadcastTo(padding, math::joinShapes({std::ssize(items)}, shape));
  for (Ints starts(result.rank()); const Tensor& item : items) {
    result = math::updateSlice(std::move(result), item.reshaped(math::joinShapes({1}, item.shape())), starts);
    ++starts[0];
  }
  return result;
}

// After the size come a shape for each component, then a padding value for each, then in V2 whether to drop.
Kernel paddedBatch(OpView& op) {
  op.ignore({"parallel_copy"});
  const bool mayDrop = op.name() == "tf.PaddedBatchDatasetV2";
  verify(op.operandCount() >= 4 && op.operandCount() % 2 == (mayDrop ? 1 : 0),
         "takes a shape and a padding value for each component");
  return [mayDrop](const Tensor& dataset, int64_t size, const Tensors& operands) {
    const size_t width = operands.size() / 2;
    std::vector<Shape> shapes;
    for (size_t i = 0; i < width; ++i) {
      math::requireRank(operands[i], 1, "each padded shape");
      math::requireRank(operands[width + i], 0, "each padding value");
      shapes.push_back(integers(operands[i]));
    }
    const auto stack = [=](size_t component, const Tensors& items) {
      require(component < width, "the elements have more than ", counted(width, "component"));
      return stackPadded(items, shapes[component], operands[width + component]);
    };
    return batched(dataset, size, mayDrop && scalarBoolean(operands.back()), stack, false);
  };
}

// The size of the batches, if the dataset declares one.
int64_t declaredBatchSize(const Dataset& dataset) {
  if (dataset.spec == nullptr || !dataset.spec->shapes) return kDynamic;
  for (const PartialShape& shape : *dataset.spec->shapes) {
    if (shape && !shape->empty() && shape->front() != kDynamic) return shape->front();
  }
  return kDynamic;
}

Tensor unbatch(const Tensor& dataset) {
  const DatasetPointer source = datasetIn(dataset);
  const int64_t size = declaredBatchSize(*source);
  int64_t count = source->cardinality;
  if (count >= 0 && (size <= 0 || __builtin_mul_overflow(count, size, &count))) count = Dataset::kUnknown;
  return makeDataset(count, [source] {
    return
        [input = Cursor(source), whole = Tensors(), next = int64_t{0}](Traversal& traversal, Tensors& element) mutable {
          while (whole.empty() || next == whole[0].dim(0)) {
            if (!input.next(traversal, element)) return false;
            for (const Tensor& component : element) {
              math::requireRankAtLeast(component, 1, "each component of a batch");
              require(component.dim(0) == element[0].dim(0), "cannot unbatch ", element[0], " and ", component,
                      " together");
            }
            whole = element;
            next = 0;
          }
          element.resize(whole.size());
          for (size_t i = 0; i < whole.size(); ++i) element[i] = math::row(whole[i], next);
          ++next;
          return true;
        };
  });
}

// The rows of the batches, in new batches whose sizes go round the list.
Tensor rebatch(const Tensor& dataset, const Ints& sizes, bool dropsRemainder) {
  require(!sizes.empty() && std::ranges::min(sizes) >= 0, "cannot make batches of the sizes ", sizes);
  return makeDataset(Dataset::kUnknown, [=, rows = datasetIn(unbatch(dataset))] {
    return
        [=, input = Cursor(rows), turn = size_t{0}, last = Tensors()](Traversal& traversal, Tensors& element) mutable {
          std::vector<Tensors> taken;
          while (std::ssize(taken) < sizes[turn] && input.next(traversal, element)) {
            checkItemCount(std::ssize(taken) * std::ssize(element));
            last = taken.emplace_back(element);
          }
          if (!input && (dropsRemainder || taken.empty())) return false;
          if (last.empty()) unsupported("a first batch of no rows is not supported");
          turn = (turn + 1) % sizes.size();
          element.clear();
          for (size_t i = 0; i < last.size(); ++i) {
            Tensors items;
            for (const Tensors& row : taken) {
              require(row.size() == last.size(), "the elements of a batch differ in their numbers of components");
              items.push_back(row[i]);
            }
            element.push_back(math::fromRows(last[i].type(), last[i].shape(), items));
          }
          return true;
        };
  });
}

}  // namespace

Tensor batchDataset(const Tensor& dataset, int64_t size, bool dropsRemainder) {
  return batched(dataset, size, dropsRemainder, stackEqual, false);
}

void addTfDatasetBatching(Registry& ops) {
  addDataset(ops, "tf.BatchDataset", batch, givesContent(0, OpFacts::Content::stacked));
  addDataset(ops, "tf.BatchDatasetV2", batch, givesContent(0, OpFacts::Content::stacked));
  addDataset(ops, "tf.PaddedBatchDataset", paddedBatch, givesContent(0, OpFacts::Content::stacked));
  addDataset(ops, "tf.PaddedBatchDatasetV2", paddedBatch, givesContent(0, OpFacts::Content::stacked));
  addDataset(ops, "tf.ParallelBatchDataset", parallelBatch, givesContent(0, OpFacts::Content::stacked));
  addDataset(ops, "tf.RebatchDatasetV2", rebatch);
  addDataset(ops, "tf.UnbatchDataset", unbatch);
}

}  // namespace assay
