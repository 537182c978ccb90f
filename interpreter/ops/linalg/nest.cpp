#include "interpreter/ops/linalg/nest.h"

#include <algorithm>

#include "interpreter/value/buffer.h"

namespace assay::linalg {
namespace {

// The first axis that a loop indexes alone gives its range.
Shape rangesOf(const Nest& nest) {
  Shape ranges(nest.body.isReduction.size(), kDynamic);
  for (size_t operand = 0; operand < nest.operands.size(); ++operand) {
    const std::vector<ir::AffineSum>& indices = nest.body.maps[operand].results;
    const Shape& shape = nest.shapeOf(operand);
    verify(indices.size() == shape.size(), "the map of operand ", operand, " must give one index for each axis");
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const std::optional<size_t> loop = indices[axis].soleInput();
      if (loop && ranges[*loop] == kDynamic) ranges[*loop] = shape[axis];
    }
  }
  verify(isStatic(ranges), "each loop must index some axis by itself");
  return ranges;
}

void checkAxis(const Nest& nest, size_t operand, size_t axis) {
  const ir::AffineSum& index = nest.body.maps[operand].results[axis];
  const int64_t size = nest.shapeOf(operand)[axis];
  if (const std::optional<size_t> loop = index.soleInput()) {
    requireDefined(size == nest.ranges[*loop], "axis ", axis, " of operand ", operand, " has size ", size,
                   ", but an earlier one gives loop ", *loop, " the size ", nest.ranges[*loop]);
  } else if (index.isLinear() && !nest.isEmpty()) {
    int64_t least = index.constant;
    int64_t most = index.constant;
    for (const ir::AffineSum::Term& term : index.terms) {
      int64_t& end = term.factor < 0 ? least : most;
      end = checkedAdd(end, checkedMultiply(term.factor, nest.ranges[term.input] - 1));
    }
    requireDefined(least >= 0 && most < size, "the access is out of bounds: index ", least < 0 ? least : most,
                   " on axis ", axis, " of operand ", operand, ", which has size ", size);
  }
}

// True where each stride steps over all the smaller ones.
bool hasDistinctElements(const Buffer& buffer) {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < buffer.sizes.size(); ++axis) {
    if (buffer.sizes[axis] > 1) axes.emplace_back(std::abs(buffer.strides[axis]), buffer.sizes[axis]);
  }
  std::ranges::sort(axes);
  int64_t reach = 0;
  for (const auto [stride, size] : axes) {
    if (stride <= reach) return false;
    reach += stride * (size - 1);
  }
  return true;
}

bool mayOverlap(const Buffer& a, const Buffer& b) {
  if (a.allocation != b.allocation || a.isEmpty() || b.isEmpty()) return false;
  const auto bytesOf = [](const Buffer& buffer) {
    const auto [least, most] = buffer.reach();
    return std::pair(buffer.base + least * buffer.element.bytes(), buffer.base + (most + 1) * buffer.element.bytes());
  };
  return bytesOf(a).first < bytesOf(b).second && bytesOf(b).first < bytesOf(a).second;
}

// Whether each point reads of the input just the element that it alone then writes to the output.
bool isInPlace(const Nest& nest, size_t input, size_t output) {
  const Buffer& a = bufferOf(nest.operands[input]);
  const Buffer& b = bufferOf(nest.operands[output]);
  for (size_t loop = 0; loop < nest.ranges.size(); ++loop) {
    if (nest.ranges[loop] > 1 && !nest.moves(output, loop)) return false;
  }
  const auto loopOf = &ir::AffineSum::soleInput;
  return std::tie(a.base, a.element, a.offset, a.sizes, a.strides) ==
             std::tie(b.base, b.element, b.offset, b.sizes, b.strides) &&
         nest.isCovered(input) &&
         std::ranges::equal(nest.body.maps[input].results, nest.body.maps[output].results, {}, loopOf, loopOf);
}

bool isAliased(const Nest& nest, size_t output) {
  const Buffer& written = bufferOf(nest.operands[output]);
  const auto overlaps = [&](const Tensor& x) { return x.type() == dtype::buffer && mayOverlap(written, bufferOf(x)); };
  for (size_t other = 0; other < nest.operands.size(); ++other) {
    const bool isInput = other < nest.body.inputCount;
    if (other == output || (isInput && !nest.body.isRead[other]) || !overlaps(nest.operands[other])) continue;
    if (!isInput || !isInPlace(nest, other, output)) return true;
  }
  return !hasDistinctElements(written) ||
         std::ranges::any_of(nest.body.captured, [&](uint32_t slot) { return overlaps(nest.context.frame[slot]); });
}

}  // namespace

Nest::Nest(Context& context, const Body& body, Tensors operands)
    : context(context), body(body), operands(std::move(operands)), ranges(rangesOf(*this)) {
  for (size_t operand = 0; operand < body.operandCount(); ++operand) {
    const Type& taken = *body.block->arguments.types[operand];
    const Tensor& given = this->operands[operand];
    verify(body.isShaped[operand] ? isBuffer(operand) || given.type().storage() == taken.element.storage()
                                  : conforms(given, taken),
           "operand ", operand, " is ", given, ", but the body takes ", taken);
    for (size_t axis = 0; axis < shapeOf(operand).size(); ++axis) checkAxis(*this, operand, axis);
  }
}

const Shape& Nest::shapeOf(size_t operand) const {
  static const Shape kWhole;
  if (!body.isShaped[operand]) return kWhole;
  return isBuffer(operand) ? bufferOf(operands[operand]).sizes : operands[operand].shape();
}

bool Nest::isCovered(size_t operand) const {
  std::vector<bool> isUsed(ranges.size());
  for (size_t axis = 0; const ir::AffineSum& index : body.maps[operand].results) {
    const bool isSingle = shapeOf(operand)[axis++] == 1 && index.isLinear();
    if (isSingle) continue;
    const std::optional<size_t> loop = index.soleInput();
    if (!loop || isUsed[*loop]) return false;
    isUsed[*loop] = true;
  }
  return true;
}

bool Nest::moves(size_t operand, size_t loop) const {
  return std::ranges::any_of(body.maps[operand].results, [&](const ir::AffineSum& index) {
    return std::ranges::find(index.terms, loop, &ir::AffineSum::Term::input) != index.terms.end();
  });
}

bool Nest::mayRace() const {
  for (size_t output = body.inputCount; output < body.operandCount(); ++output) {
    if (!isCovered(output) || (isBuffer(output) && isAliased(*this, output))) return true;
    for (size_t loop = 0; loop < ranges.size(); ++loop) {
      if (ranges[loop] > 1 && !body.isReduction[loop] && !moves(output, loop)) return true;
    }
  }
  return body.mayWrite;
}

}  // namespace assay::linalg
