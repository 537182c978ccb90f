// A function's inputs as plain tensors, its leaves, and the way to build the inputs from them. A variable has its value
// for a leaf; a list or dataset has its items, stacked; a table has its keys and its values.
#pragma once

#include <functional>

#include "interpreter/ir/op.h"

namespace assay {

struct Leaf {
  // Floats of a fixed shape, which are seldom why a run fails.
  bool isInert() const { return isStatic(shape) && element.is(kInexact | kQuantized); }

  ElementType element;
  PartialShape shape;
  Shape bounds;
  size_t argument;
};

class Blueprint {
 public:
  // What a handle must point to is read from its subtypes and from the ops that consume it.
  Blueprint(ir::Function entry, int64_t vscale);

  const std::vector<Leaf>& leaves() const { return leaves_; }
  // With new objects each time, since a run changes them.
  Tensors build(const Tensors& leaves) const;

 private:
  using Builder = std::function<Tensor(const Tensors& leaves)>;

  Builder plan(const Type& type, const std::vector<ir::Op>& consumers);
  Builder planResource(const Type& type, const std::vector<ir::Op>& consumers);
  Builder planVariant(const Type& type, const std::vector<ir::Op>& consumers);
  Builder planTable(const std::vector<ir::Op>& consumers);
  Builder planList(const Type& item);
  Builder planDataset(const std::vector<Type>& components);
  std::function<Tensors(const Tensors&)> planAll(const std::vector<Type>& types);
  size_t addLeaf(const Type& type);

  size_t argument_ = 0;  // the one being planned
  std::vector<Leaf> leaves_;
  std::vector<Builder> builders_;
};

}  // namespace assay
