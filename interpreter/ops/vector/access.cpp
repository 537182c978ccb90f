// The `vector` ops that read and write tensors and memrefs. A lane that is off may be out of bounds.
#include "interpreter/ir/affine.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/vector/lanes.h"
#include "interpreter/ops/vector/transfer.h"

namespace assay {
namespace {

using vectors::shapeOf;
using vectors::Transfer;
using Beyond = Transfer::Beyond;

// The rank of the base, whose elements must be those of the vector.
size_t rankOfBase(const OpView& op, size_t base, const Type& vector) {
  const Type& type = op.operandType(base);
  verify(type.shape.has_value(), "the base must be ranked");
  if (type.element != vector.element) unsupported("moving ", vector, " to or from ", type, " is not supported");
  return type.shape->size();
}

// The axes of a vector that the elements of the base do not hold themselves.
Shape outerShape(const Shape& vector, const Transfer& transfer) {
  const Shape& inner = transfer.elementShape();
  if (inner.size() > vector.size() || !std::equal(inner.rbegin(), inner.rend(), vector.rbegin()))
    unsupported("a vector of shape ", vector, " in a memref of vectors of shape ", inner, " is not supported");
  return {vector.begin(), vector.end() - std::ssize(inner)};
}

// An op's own mask and that of a vector.mask around it. Either may be absent.
class Masks {
 public:
  Masks(Context& context, Tensor own) {
    for (const Tensor* mask : {&own, &context.state<vectors::ActiveMask>().lanes}) {
      if (*mask) masks_.push_back(*mask);
    }
  }

  // Tells the transfer of any doubt about its next lane.
  bool isOn(int64_t lane, Transfer& transfer) const {
    bool isOn = true;
    for (const Tensor& mask : masks_) {
      isOn = elementAt<bool>(mask, lane) && isOn;
      transfer.doubtNextLane(mask.markAt(lane));
    }
    return isOn;
  }

 private:
  Tensors masks_;
};

// How the axes of a transfer's vector follow those of its base.
class Permutation {
 public:
  Permutation(OpView& op, size_t rank) : beyond_(rank, Beyond::undefined) {
    op.ignore({"operandSegmentSizes"});
    verify(op.operandCount() >= rank + 2, "needs an index for each axis");
    const auto inBounds = op.attr<Ints>("in_bounds");
    const ir::AffineMap map(op.find("permutation_map"));
    verify(map.inputCount() == rank && map.results.size() == inBounds.size(),
           "the permutation map must fit the base and in_bounds");
    for (const ir::AffineSum& result : map.results) {
      const std::optional<size_t> axis = result.soleInput();
      if (axis && inBounds[axes_.size()] == 0) beyond_[*axis] = Beyond::skipped;
      axes_.push_back(axis);
    }
  }

  // A mask has the axes of the base, in their order, and none for those that broadcast.
  void addLanes(Transfer& transfer, const Shape& vector, const Masks& masks) const {
    const Shape shape = outerShape(vector, transfer);
    verify(shape.size() == axes_.size(), "the permutation map does not fit a vector of shape ", vector);
    Shape box(beyond_.size(), 1);
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i]) box[*axes_[i]] = shape[i];
    }
    const Ints maskStrides = math::stridesOf(box);
    Ints index;
    math::forEachIndex(shape, [&](const Ints& lane) {
      index = transfer.start();
      int64_t inMask = 0;
      for (size_t i = 0; i < axes_.size(); ++i) {
        if (!axes_[i]) continue;
        index[*axes_[i]] += lane[i];
        inMask += lane[i] * maskStrides[*axes_[i]];
      }
      masks.isOn(inMask, transfer) ? transfer.add(index, beyond_) : transfer.skip();
    });
  }

 private:
  std::vector<std::optional<size_t>> axes_;  // none where the vector's axis broadcasts
  std::vector<Beyond> beyond_;
};

Kernel transferRead(OpView& op) {
  const size_t rank = rankOfBase(op, 0, op.resultType());
  return [site = op.op(), &type = op.resultType(), rank, permutation = Permutation(op, rank)](
             Context& context, const Tensor& base, const Tensors& rest) {
    Transfer transfer(context, site, base, std::span(rest).first(rank));
    const Shape shape = shapeOf(type, context);
    const Tensor& padding = rest[rank];
    Tensor padded = math::broadcastTo(withoutMarks(padding), shape);
    if (padding.unspecified()) addMask(padded, math::broadcastTo(maskOf(padding), shape));
    permutation.addLanes(transfer, shape, {context, rest.size() > rank + 1 ? rest.back() : Tensor()});
    return transfer.read(std::move(padded));
  };
}

Kernel transferWrite(OpView& op) {
  const size_t rank = rankOfBase(op, 1, op.operandType(0));
  return [site = op.op(), rank, permutation = Permutation(op, rank)](Context& context, const Tensor& values,
                                                                     Tensor base, const Tensors& rest) {
    Transfer transfer(context, site, base, std::span(rest).first(rank));
    permutation.addLanes(transfer, values.shape(), {context, rest.size() > rank ? rest.back() : Tensor()});
    return transfer.write(values, base);
  };
}

// How the lanes of a load or a store lie along the last axes of the base.
struct Window {
  // With `packs`, a lane that is off takes no place in its row.
  Window(OpView& op, Beyond beyond, bool packs)
      : site(op.op()), alignment(op.attr("alignment", 1)), beyond(beyond), packs(packs) {
    op.ignore({"nontemporal"});
  }

  Transfer place(Context& context, const Tensor& base, std::span<const Tensor> indices, const Shape& vector,
                 const Tensor& mask) const {
    Transfer transfer(context, site, base, indices);
    Shape shape = outerShape(vector, transfer);
    while (shape.size() > indices.size() && shape.front() == 1) shape.erase(shape.begin());
    if (shape.size() > indices.size()) unsupported("a vector with more axes than its memref is not supported");
    if (packs) transfer.doubt(mask.worstMark());
    const std::vector<Beyond> rules(indices.size(), beyond);
    const Masks masks(context, mask);
    int64_t next = 0;
    int64_t packed = 0;
    Ints index;
    math::forEachIndex(shape, [&](const Ints& lane) {
      if (!lane.empty() && lane.back() == 0) packed = 0;
      if (!masks.isOn(next++, transfer)) return transfer.skip();
      index = transfer.start();
      for (size_t i = 0; i < lane.size(); ++i)
        index[index.size() - lane.size() + i] += packs && i + 1 == lane.size() ? packed++ : lane[i];
      transfer.add(index, rules);
    });
    transfer.requireAligned(alignment, false);
    return transfer;
  }

  ir::Op site;
  int64_t alignment;
  Beyond beyond;
  bool packs;
};

// It may read out of bounds, but nothing is promised of those lanes.
Kernel load(OpView& op) {
  rankOfBase(op, 0, op.resultType());
  return [&type = op.resultType(), window = Window(op, Beyond::open, false)](Context& context, const Tensor& base,
                                                                             const Tensors& indices) {
    const Tensor lanes(type.element, shapeOf(type, context));
    return window.place(context, base, indices, lanes.shape(), {}).read(lanes);
  };
}

Kernel store(OpView& op) {
  rankOfBase(op, 1, op.operandType(0));
  return [window = Window(op, Beyond::undefined, false)](Context& context, const Tensor& values, Tensor base,
                                                         const Tensors& indices) {
    return window.place(context, base, indices, values.shape(), {}).write(values, base);
  };
}

template <bool Packs>
Kernel maskedLoad(OpView& op) {
  rankOfBase(op, 0, op.resultType());
  return [window = Window(op, Beyond::undefined, Packs)](Context& context, const Tensor& base, const Tensors& indices,
                                                         const Tensor& mask, const Tensor& passThrough) {
    return window.place(context, base, indices, passThrough.shape(), mask).read(passThrough);
  };
}

template <bool Packs>
Kernel maskedStore(OpView& op) {
  rankOfBase(op, 0, op.operandType(op.operandCount() - 1));
  return [window = Window(op, Beyond::undefined, Packs)](Context& context, Tensor base, const Tensors& indices,
                                                         const Tensor& mask, const Tensor& values) {
    return window.place(context, base, indices, values.shape(), mask).write(values, base);
  };
}

void addIndexedLanes(Transfer& transfer, const Tensor& distances, const Masks& masks) {
  for (int64_t lane = 0; const int64_t distance : integers(distances)) {
    const Mark mark = distances.markAt(lane);
    if (!masks.isOn(lane++, transfer)) {
      transfer.skip();
      continue;
    }
    requireDefined(mark != Mark::poison, "the index of lane ", lane - 1, " is poison");
    transfer.doubtNextLane(mark);
    transfer.addAlongRows(distances.type() == dtype::i1 ? -distance : distance);
  }
}

// Nothing says what a lane is that a vector.mask turns off.
Kernel gather(OpView& op) {
  rankOfBase(op, 0, op.resultType());
  return [site = op.op(), alignment = op.attr("alignment", 1)](Context& context, const Tensor& base,
                                                               const Tensors& indices, const Tensor& distances,
                                                               const Tensor& mask, const Tensor& passThrough) {
    Transfer transfer(context, site, base, indices);
    addIndexedLanes(transfer, distances, {context, mask});
    transfer.requireAligned(alignment, true);
    Tensor result = transfer.read(passThrough);
    if (const Tensor& outer = context.state<vectors::ActiveMask>().lanes)
      markWhere(result, Mark::free, [&](int64_t lane) { return !elementAt<bool>(outer, lane); });
    return result;
  };
}

Kernel scatter(OpView& op) {
  rankOfBase(op, 0, op.operandType(op.operandCount() - 1));
  return [site = op.op(), alignment = op.attr("alignment", 1)](Context& context, Tensor base, const Tensors& indices,
                                                               const Tensor& distances, const Tensor& mask,
                                                               const Tensor& values) {
    Transfer transfer(context, site, base, indices);
    addIndexedLanes(transfer, distances, {context, mask});
    transfer.requireAligned(alignment, true);
    transfer.requireDistinct();
    return transfer.write(values, base);
  };
}

Kernel typeCast(OpView& op) {
  verify(isStatic(op.resultType().shape), "the result must have a static shape");
  return [&type = op.resultType()](Context& context, const Tensor& memref) {
    const Buffer& source = bufferOf(memref);
    Buffer cast(source.allocation, type.element, *type.shape, lanesOf(type, context.options().vscale));
    cast.base = source.base + source.offset * source.laneCount() * source.element.bytes();
    return memrefOf(std::move(cast));
  };
}

// On a tensor, an op has no effects.
template <bool Writes>
OpFacts byBase(ir::Op op) {
  const auto isMemref = [](ir::Value operand) { return operand.type().form == Type::Form::buffer; };
  if (std::ranges::none_of(op.operands(), isMemref)) return {};
  return Writes ? Fact::buffer | Fact::writes : OpFacts(Fact::buffer);
}

}  // namespace

void addVectorAccess(Registry& ops) {
  const Registry::Shared all(ops, Flow::forwarding);
  ops.add("vector.compressstore", maskedStore<true>, Fact::buffer | Fact::writes);
  ops.add("vector.expandload", maskedLoad<true>, Fact::buffer);
  ops.add("vector.gather", gather, refinedBy(byBase<false>));
  ops.add("vector.load", load, Fact::buffer | indexedBy(OperandSet::from(1)));
  ops.add("vector.maskedload", maskedLoad<false>, Fact::buffer);
  ops.add("vector.maskedstore", maskedStore<false>, Fact::buffer | Fact::writes);
  ops.add("vector.scatter", scatter, refinedBy(byBase<true>));
  ops.add("vector.store", store, Fact::buffer | Fact::writes | indexedBy(OperandSet::from(2)));
  ops.add("vector.transfer_read", transferRead, refinedBy(byBase<false>));
  ops.add("vector.transfer_write", transferWrite, refinedBy(byBase<true>));
  ops.add("vector.type_cast", typeCast, Fact::buffer | Fact::views);
}

}  // namespace assay
