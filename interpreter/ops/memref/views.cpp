// The ops of `memref` that make one view from another, or tell of one. None of them touches memory.
#include "interpreter/ops/memref/views.h"

#include <llvm/ADT/STLExtras.h>

#include "interpreter/exec/memory.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/affine.h"
#include "interpreter/math/axes.h"

namespace assay::memref {

Ints filled(Ints values, std::span<const Tensor>& operands, int64_t placeholder) {
  for (int64_t& value : values) {
    if (value != placeholder) continue;
    verify(!operands.empty(), "has too few operands for its dynamic values");
    value = indexOf(operands.front());
    operands = operands.subspan(1);
  }
  return values;
}

Box Box::of(OpView& op) {
  op.ignore({"operandSegmentSizes"});
  return {op.attr<Ints>("static_offsets"), op.attr<Ints>("static_sizes"), op.attr<Ints>("static_strides")};
}

Box Box::filled(std::span<const Tensor> operands) const {
  return {memref::filled(offsets, operands), memref::filled(sizes, operands), memref::filled(strides, operands)};
}

bool Box::liesWithin(const Shape& shape) const {
  if (sizes.size() != shape.size()) return false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto isInside = [&](__int128 index) { return index >= 0 && index < shape[axis]; };
    const __int128 last = offsets[axis] + static_cast<__int128>(sizes[axis] - 1) * strides[axis];
    if (sizes[axis] < 0 || (sizes[axis] > 0 && !(isInside(offsets[axis]) && isInside(last)))) return false;
  }
  return true;
}

Ints Box::axesKeptIn(const Shape& declared) const {
  Ints kept;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const bool matchesNext = kept.size() < declared.size() && declared[kept.size()] == 1;
    const bool canDrop = sizes.size() - axis > declared.size() - kept.size();
    if (sizes[axis] != 1 || matchesNext || !canDrop) kept.push_back(static_cast<int64_t>(axis));
  }
  return kept;
}

void appendText(std::string& out, const Box& box) {
  out += concat("the slice at ", box.offsets, " with sizes ", box.sizes, " and strides ", box.strides);
}

Buffer boxOf(const Buffer& buffer, const Box& box) {
  if (!box.liesWithin(buffer.sizes)) buffer.refuse(concat(box, " is out of bounds of ", buffer.describe()));
  Buffer part = buffer;
  part.sizes = box.sizes;
  for (size_t axis = 0; axis < box.sizes.size(); ++axis) {
    part.offset += box.offsets[axis] * buffer.strides[axis];
    part.strides[axis] *= box.strides[axis];
  }
  return part;
}

Ints positionsOf(const Buffer& buffer) {
  Ints positions;
  const Ints strides = buffer.scalarStrides();
  math::forEachIndex(buffer.scalarShape(), [&](const Ints& index) {
    int64_t& position = positions.emplace_back(buffer.offset * buffer.laneCount());
    for (size_t axis = 0; axis < index.size(); ++axis) position += index[axis] * strides[axis];
  });
  return positions;
}

namespace {

// A stride that no index multiplies becomes what the type says, as it is in compiled code.
Tensor viewAs(Buffer buffer, const Type& type) {
  if (!buffer.hasType(type)) buffer.refuse(concat(buffer.describe(), " is viewed as ", type));
  if (!type.layout) return memrefOf(std::move(buffer));
  const Ints packed = packedStrides(buffer.sizes);
  for (size_t axis = 0; axis < packed.size(); ++axis) {
    const int64_t stated = (*type.layout)[axis];
    if (stated != kAnyStride) buffer.strides[axis] = stated == kPackedStride ? packed[axis] : stated;
  }
  if (type.layout->back() != kAnyStride) buffer.offset = type.layout->back();
  return memrefOf(std::move(buffer));
}

// `change` takes the view and the other operands.
template <class Change>
Kernel viewing(const OpView& op, const Change& change) {
  return [&type = op.resultType(), change](const Tensor& source, const Tensors& operands) {
    return viewAs(change(bufferOf(source), std::span(operands)), type);
  };
}

using Operands = std::span<const Tensor>;

void requireSizes(const Buffer& buffer, const Shape& sizes) {
  if (std::ranges::any_of(sizes, [](int64_t size) { return size < 0; }))
    buffer.refuse(concat("the sizes ", sizes, " of a view are negative"));
}

Kernel cast(OpView& op) {
  return viewing(op, [](const Buffer& buffer, Operands) { return buffer; });
}

Kernel subview(OpView& op) {
  const Box box = Box::of(op);
  return viewing(op, [box, kept = box.axesKeptIn(*op.resultType().shape)](const Buffer& buffer, Operands operands) {
    Buffer part = boxOf(buffer, box.filled(operands));
    part.sizes = math::pick(part.sizes, kept);
    part.strides = math::pick(part.strides, kept);
    return part;
  });
}

Kernel reinterpretCast(OpView& op) {
  const Type& source = op.operandType(0);
  if (source.shape && !source.layout) unsupported("the layout of ", source, " is not strided");
  return viewing(op, [pattern = Box::of(op)](Buffer buffer, Operands operands) {
    Box box = pattern.filled(operands);
    requireSizes(buffer, box.sizes);
    buffer.offset = box.offsets.at(0);
    buffer.sizes = std::move(box.sizes);
    buffer.strides = std::move(box.strides);
    return buffer;
  });
}

Kernel transpose(OpView& op) {
  Ints order;
  for (const ir::AffineSum& result : ir::AffineMap(op.find("permutation")).results)
    order.push_back(static_cast<int64_t>(result.soleInput().value()));
  return viewing(op, [order](Buffer buffer, Operands) {
    buffer.sizes = math::pick(buffer.sizes, order);
    buffer.strides = math::pick(buffer.strides, order);
    return buffer;
  });
}

std::vector<Ints> reassociation(OpView& op) {
  std::vector<Ints> groups;
  for (const ir::Attribute& group : op.attr<std::vector<ir::Attribute>>("reassociation"))
    groups.push_back(group.as<Ints>());
  return groups;
}

Kernel collapseShape(OpView& op) {
  return viewing(op, [groups = reassociation(op)](const Buffer& buffer, Operands) {
    Buffer flat = buffer;
    flat.sizes.assign(groups.size(), 1);
    flat.strides.resize(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      for (const int64_t axis : llvm::reverse(groups[i])) {
        if (flat.sizes[i] == 1) flat.strides[i] = buffer.strides[axis];
        if (buffer.sizes[axis] != 1 && buffer.strides[axis] != flat.strides[i] * flat.sizes[i] && !buffer.isEmpty())
          buffer.refuse(concat("the axes ", groups[i], " of ", buffer.describe(), " are not contiguous"));
        flat.sizes[i] = checkedMultiply(flat.sizes[i], buffer.sizes[axis]);
      }
    }
    return flat;
  });
}

Kernel expandShape(OpView& op) {
  return viewing(op, [groups = reassociation(op), sizes = op.attr<Ints>("static_output_shape")](const Buffer& buffer,
                                                                                                Operands operands) {
    Buffer wide = buffer;
    wide.sizes = filled(sizes, operands);
    requireSizes(buffer, wide.sizes);
    wide.strides.assign(sizes.size(), 1);
    for (size_t i = 0; i < groups.size(); ++i) {
      int64_t inner = 1;
      for (const int64_t axis : llvm::reverse(groups[i])) {
        wide.strides[axis] = buffer.strides[i] * inner;
        inner = checkedMultiply(inner, wide.sizes[axis]);
      }
      if (inner != buffer.sizes[i]) buffer.refuse(concat("cannot expand ", buffer.describe(), " to ", wide.sizes));
    }
    return wide;
  });
}

Kernel reshape(OpView& op) {
  return [&type = op.resultType(), site = op.op()](Context& context, const Tensor& source, const Tensor& shape) {
    const Tensor sizes = Access(context, site, shape).read();
    Buffer buffer = bufferOf(source);
    const Shape wanted = integers(sizes);
    requireSizes(buffer, wanted);
    if (elementCount(wanted) != elementCount(buffer.sizes) || !buffer.isPacked())
      buffer.refuse(concat("cannot reshape ", buffer.describe(), " to ", wanted));
    buffer.sizes = wanted;
    buffer.strides = packedStrides(wanted);
    Tensor result = viewAs(std::move(buffer), type);
    addMark(result, loosened(sizes.worstMark()));
    return result;
  };
}

Kernel viewOfBytes(OpView& op) {
  const Type& type = op.resultType();
  if (type.element == dtype::buffer) unsupported("bytes cannot be viewed as ", type);
  return [&type](Context& context, const Tensor& source, int64_t shift, const Tensors& dynamic) {
    const Buffer& bytes = bufferOf(source);
    Operands operands = dynamic;
    const Shape sizes = filled(*type.shape, operands, kDynamic);
    requireSizes(bytes, sizes);
    Buffer buffer(bytes.allocation, type.element, sizes, lanesOf(type, context.options().vscale));
    buffer.base = bytes.base + shift;
    return memrefOf(std::move(buffer));
  };
}

// An allocation is as aligned as anything asks.
Kernel assumeAlignment(OpView& op) {
  return [alignment = op.attr<int64_t>("alignment")](Tensor memref) {
    const Buffer& buffer = bufferOf(memref);
    if ((buffer.base + buffer.offset * buffer.laneCount() * buffer.element.bytes()) % alignment != 0)
      memref.setMarks(Mark::poison);
    return memref;
  };
}

bool surelyOverlap(const Buffer& a, const Buffer& b) {
  if (a.allocation != b.allocation || a.isEmpty() || b.isEmpty() || !a.isPacked() || !b.isPacked()) return false;
  const auto bytesOf = [](const Buffer& buffer) {
    const auto [least, most] = buffer.reach();
    return std::pair(buffer.base + least * buffer.element.bytes(), buffer.base + (most + 1) * buffer.element.bytes());
  };
  return bytesOf(a).first < bytesOf(b).second && bytesOf(b).first < bytesOf(a).second;
}

Tensors distinctObjects(Tensors memrefs) {
  for (size_t i = 0; i < memrefs.size(); ++i) {
    for (size_t k = 0; k < i; ++k) {
      if (surelyOverlap(bufferOf(memrefs[i]), bufferOf(memrefs[k]))) memrefs[i].setMarks(Mark::poison);
    }
  }
  return memrefs;
}

Tensor dim(const Tensor& memref, int64_t axis) {
  const Buffer& buffer = bufferOf(memref);
  requireDefined(axis >= 0 && axis < buffer.rank(), buffer.describe(), " has no axis ", axis);
  return indexValue(buffer.sizes[axis]);
}

Tensors stridedMetadata(const Tensor& memref) {
  const Buffer& buffer = bufferOf(memref);
  Buffer start(buffer.allocation, buffer.element, {}, buffer.lanes);
  start.base = buffer.base;
  Tensors parts{memrefOf(std::move(start)), indexValue(buffer.offset)};
  for (const Ints* list : {&buffer.sizes, &buffer.strides})
    std::ranges::transform(*list, std::back_inserter(parts), indexValue);
  return parts;
}

struct AddressSpace {
  static constexpr int64_t kPage = 1 << 16;
  int64_t next = kPage;
};

// No address is promised, but whether two are the same is. Lowered deallocations compare them, at once or from a list.
Kernel alignedPointer(OpView& op) {
  const bool isOpaque = std::ranges::all_of(op.op().results()[0].users(), [&](ir::Op user) {
    const OpFacts facts = factsOf(op.program().registry(), user);
    return facts.is(Fact::comparison) || facts.is(Fact::writes);
  });
  return [isOpaque](Context& context, const Tensor& memref) {
    const Buffer& buffer = bufferOf(memref);
    Allocation& memory = *buffer.allocation;
    if (memory.address == 0) {
      int64_t& next = context.state<AddressSpace>().next;
      memory.address = std::exchange(next, next + (memory.bytes / AddressSpace::kPage + 2) * AddressSpace::kPage);
    }
    Tensor address = indexValue(memory.address + buffer.base);
    if (!isOpaque) address.markUnspecified();
    return address;
  };
}

}  // namespace
}  // namespace assay::memref

namespace assay {

void addMemRefViews(Registry& ops) {
  using namespace memref;
  const OpFacts view = onBuffers(OperandSet::from(1)) | Fact::views;
  const OpFacts measure = onBuffers(OperandSet::from(1)) | measures({0});
  ops.add("memref.assume_alignment", assumeAlignment, view);
  ops.add("memref.cast", memref::cast, view);
  ops.add("memref.collapse_shape", collapseShape, view);
  ops.add("memref.dim", dim, measure);
  ops.add("memref.distinct_objects", distinctObjects, onBuffers() | Fact::views);
  ops.add("memref.expand_shape", expandShape, view);
  ops.add("memref.extract_aligned_pointer_as_index", alignedPointer, measure);
  ops.add("memref.extract_strided_metadata", stridedMetadata, view);
  ops.add("memref.memory_space_cast", memref::cast, view);
  ops.add("memref.rank", [](const Tensor& source) { return indexValue(bufferOf(source).rank()); }, measure);
  ops.add("memref.reinterpret_cast", reinterpretCast, view);
  ops.add("memref.reshape", reshape, onBuffers() | Fact::views);
  ops.add("memref.subview", subview, view);
  ops.add("memref.transpose", transpose, view);
  ops.add("memref.view", viewOfBytes, view | Fact::readsBits);
}

}  // namespace assay
