#include "checkers/shape_trace.h"

#include <algorithm>

#include "interpreter/value/objects.h"

namespace assay {
namespace {

std::string rangeText(ElementType element, const Shape& least, const Shape& greatest) {
  if (element.is(kOpaque)) return concat(element);
  std::string dimensions;
  for (size_t axis = 0; axis < least.size(); ++axis) {
    dimensions += concat(least[axis], least[axis] == greatest[axis] ? "" : concat("..", greatest[axis]), "x");
  }
  return concat("tensor<", dimensions, element, ">");
}

std::string commentFor(const ValueTrace& trace) {
  std::string text = concat(trace.role, " ", trace.position, ": ", trace.seen);
  if (trace.count > 1) text += concat(", ", trace.count, " times");
  if (trace.contradicted) text += ", contradicts " + trace.declared;
  if (!trace.tighter.empty()) text += ", could be " + trace.tighter;
  return text;
}

}  // namespace

void ShapeTracer::onValue(ir::Value value, const Tensor& tensor) {
  if (tensor.type() == dtype::token) return;
  const auto [found, isNew] = positions_.try_emplace(value.impl(), records_.size());
  Record& record = isNew ? records_.emplace_back(Record{value}) : records_[found->second];
  ++record.count;
  record.contradicted = record.contradicted || !conforms(tensor, value.type());
  const auto range = std::ranges::find_if(record.ranges, [&](const Range& seen) {
    return seen.element == tensor.type() && std::ssize(seen.least) == tensor.rank();
  });
  if (range == record.ranges.end()) {
    record.ranges.push_back({tensor.type(), tensor.shape(), tensor.shape()});
    return;
  }
  for (size_t axis = 0; axis < range->least.size(); ++axis) {
    range->least[axis] = std::min(range->least[axis], tensor.shape()[axis]);
    range->greatest[axis] = std::max(range->greatest[axis], tensor.shape()[axis]);
  }
}

ValueTrace ShapeTracer::summarize(const Record& record) {
  const ir::Op definer = record.value.definingOp();
  const Type& type = record.value.type();
  ValueTrace trace{.op = definer ? definer : record.value.block().parent(),
                   .role = definer ? "result" : "argument",
                   .position = record.value.position(),
                   .declared = type.text,
                   .count = record.count,
                   .contradicted = record.contradicted};
  for (const Range& range : record.ranges) {
    trace.seen += (trace.seen.empty() ? "" : " or ") + rangeText(range.element, range.least, range.greatest);
    trace.ranges.emplace_back(range.least, range.greatest);
  }
  if (record.ranges.size() != 1 || record.contradicted || type.form != Type::Form::tensor) return trace;
  Shape common = record.ranges[0].least;
  for (size_t axis = 0; axis < common.size(); ++axis) {
    if (common[axis] != record.ranges[0].greatest[axis]) common[axis] = kDynamic;
  }
  if (common != type.shape) trace.tighter = tensorTypeText(common, type.element.name());
  return trace;
}

std::vector<ValueTrace> ShapeTracer::traces() const {
  std::vector<ValueTrace> all(records_.size());
  std::ranges::transform(records_, all.begin(), summarize);
  return all;
}

std::string ShapeTracer::annotate(const ir::Module& module) const {
  std::unordered_map<void*, std::string> comments;
  for (const ValueTrace& trace : traces()) {
    std::string& comment = comments[trace.op.impl()];
    comment += (comment.empty() ? "" : "; ") + commentFor(trace);
  }
  return module.print([&](ir::Op op) { return comments[op.impl()]; });
}

}  // namespace assay
