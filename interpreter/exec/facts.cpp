#include "interpreter/exec/facts.h"

#include <algorithm>
#include <iterator>

namespace assay {
namespace {

constexpr size_t kLastPosition = 15;

OpFacts flowing(Flow flow, OperandSet data) {
  OpFacts facts(flow);
  facts.data = data;
  return facts;
}

template <class Field>
OpFacts stating(Field OpFacts::* field, const Field& value) {
  OpFacts facts;
  facts.*field = value;
  return facts;
}

OpFacts along(OpFacts::Axes axes, OperandSet data) {
  OpFacts facts = flowing(Flow::lanes, data);
  facts.axes = axes;
  return facts;
}

}  // namespace

OperandSet::OperandSet(std::initializer_list<int> positions) {
  for (const int position : positions) positions_ |= 1U << position;
}

OperandSet OperandSet::from(int first) {
  OperandSet set;
  set.positions_ = static_cast<uint16_t>(~0U << first);
  return set;
}

bool OperandSet::contains(size_t position, size_t count) const {
  switch (part_) {
    case none:
      return (positions_ >> std::min(position, kLastPosition) & 1) != 0;
    case all:
      return true;
    case allButLast:
      return position + 1 < count;
    case firstHalf:
      return position < count / 2;
    case secondHalf:
      return position >= count / 2;
    case middle:
      return position == count / 2;
  }
  return false;
}

OpFacts::OpFacts(Fact fact) : flags(uint64_t{1} << static_cast<int>(fact)) {}

OpFacts::OpFacts(Flow flow) : flow(flow), data(OperandSet::all) {}

OpFacts::OpFacts(Accuracy accuracy) : accuracy(accuracy) {}

OpFacts join(OpFacts first, const OpFacts& second) {
  first.flags |= second.flags;
  if (second.data) {
    first.flow = second.flow;
    first.axes = second.axes;
  }
#pragma GCC unroll 7
  for (const auto set : {&OpFacts::data, &OpFacts::weights, &OpFacts::addends, &OpFacts::indices, &OpFacts::measured,
                         &OpFacts::nonNegative, &OpFacts::divisors}) {
    if (second.*set) first.*set = second.*set;
  }
  if (second.accuracy != Accuracy::exact) first.accuracy = second.accuracy;
  if (second.vectorAxis >= 0) first.vectorAxis = second.vectorAxis;
  if (second.content.layout != OpFacts::Content::none) first.content = second.content;
  if (second.bends.count > 0) first.bends = second.bends;
  if (second.callee != nullptr) first.callee = second.callee;
  if (second.refine != nullptr) first.refine = second.refine;
  return first;
}

OpFacts elementwiseIn(OperandSet data) { return flowing(Flow::elementwise, data); }
OpFacts moves(OperandSet data) { return flowing(Flow::movement, data); }
OpFacts accumulates(OperandSet data) { return flowing(Flow::accumulation, data); }
OpFacts handsOn(OperandSet data) { return flowing(Flow::forwarding, data); }

OpFacts contracts(int input, int weights, OperandSet addends) {
  OpFacts facts = flowing(Flow::contraction, {input, weights}) | Fact::orderFree;
  facts.weights = {weights};
  facts.addends = addends;
  return facts;
}

OpFacts alongAttribute(const char* name, OperandSet data) { return along({.attribute = name}, data); }
OpFacts alongOperand(int position) { return along({.operand = static_cast<int8_t>(position)}, {0}); }
OpFacts alongLast(int count, OperandSet data) { return along({.last = static_cast<int8_t>(count)}, data); }

OpFacts vectorsAlong(int64_t axis) { return stating(&OpFacts::vectorAxis, static_cast<int8_t>(axis)); }
OpFacts indexedBy(OperandSet indices) { return stating(&OpFacts::indices, indices); }
OpFacts measures(OperandSet measured) { return stating(&OpFacts::measured, measured); }
OpFacts needsNonNegative(OperandSet operands) { return stating(&OpFacts::nonNegative, operands); }
OpFacts dividesBy(OperandSet divisors) { return stating(&OpFacts::divisors, divisors); }

OpFacts bendsAt(std::initializer_list<float> values, int operand) {
  OpFacts::Bends bends{.operand = static_cast<uint8_t>(operand)};
  bends.count = static_cast<uint8_t>(std::min(values.size(), std::size(bends.at)));
  std::copy_n(values.begin(), bends.count, bends.at);
  return stating(&OpFacts::bends, bends);
}

OpFacts takesContent(int operand, OpFacts::Content::Layout layout) {
  return stating(&OpFacts::content, {layout, false, static_cast<uint8_t>(operand)});
}

OpFacts givesContent(int result, OpFacts::Content::Layout layout) {
  return stating(&OpFacts::content, {layout, true, static_cast<uint8_t>(result)});
}

OpFacts calls(const char* attribute) { return stating(&OpFacts::callee, attribute) | Fact::call | Flow::forwarding; }

OpFacts refinedBy(OpFacts (*refine)(ir::Op)) { return stating(&OpFacts::refine, refine); }

}  // namespace assay
