// What the dataset ops share: their registration, the functions that they call, and the end of a pass.
#pragma once

#include "interpreter/exec/registry.h"
#include "interpreter/ops/tf/data/dataset.h"

namespace assay {

// Reads `output_shapes` and `output_types`.
ElementSpec declaredElement(OpView& op);

// A kernel whose result is a new dataset. This gives that dataset the op's spec, and limits its nesting.
Kernel datasetKernel(OpView& op, Kernel make);

// Like Registry::add, for such a kernel or its binder.
template <class Definition>
void addDataset(Registry& ops, std::string name, Definition definition, const OpFacts& facts = {}) {
  const Registry::Shared all(ops, Fact::dataset | facts);
  if constexpr (std::is_invocable_v<Definition, OpView&>) {
    ops.add(std::move(name), Binder([definition](OpView& op) { return datasetKernel(op, definition(op)); }));
  } else {
    ops.add(std::move(name), Binder([kernel = Kernel(definition)](OpView& op) { return datasetKernel(op, kernel); }));
  }
}

// A function with the values that it captures, which follow its other arguments.
struct Closure {
  // Replaces the arguments with the results.
  void operator()(Traversal& traversal, Tensors& values) const;
  // Calls a copy of the element, and gives the one result. `role` names the function in errors.
  Tensor single(Traversal& traversal, const Tensors& element, const char* role) const;

  Routine routine;
  Tensors captured;
};

// The sizes of an op's groups of operands, from `operandSegmentSizes` or else from the lists of types that these
// attributes hold. They follow `leading` single operands and must account for all the others.
Ints operandGroups(OpView& op, size_t leading, std::initializer_list<std::string_view> typeLists);
std::vector<Tensors> splitGroups(Tensors operands, const Ints& sizes);

// Whether the op lets TensorFlow's threads decide the order of its elements.
bool isSloppy(OpView& op);

// The producer, except that its order is unspecified if `sloppy`.
Producer withOrder(bool sloppy, Producer producer);

// What tf.RepeatDataset and tf.BatchDatasetV2 make, for the ops that fuse them with another.
Tensor repeatDataset(const Tensor& dataset, int64_t count);
Tensor batchDataset(const Tensor& dataset, int64_t size, bool dropsRemainder);

// A pass's end can have effects, such as a generator's last call, but cursors are dropped where nothing can run. The
// effect waits here until the op that drew from the pipeline calls `finishPasses`.
using Finalizers = std::vector<std::function<void(Traversal&)>>;
std::weak_ptr<Finalizers> pendingFinalizers(Context& context);
void finishPasses(Traversal& traversal);

}  // namespace assay
