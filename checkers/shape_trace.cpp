#include "checkers/shape_trace.h"

#include <algorithm>

#include "interpreter/exec/caller_memory.h"
#include "interpreter/value/buffer.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

const char* keywordOf(const Type& type) {
  return type.form == Type::Form::buffer ? "memref" : type.form == Type::Form::vector ? "vector" : "tensor";
}

std::string rangeText(const Type& type, ElementType element, const Shape& least, const Shape& greatest) {
  if (element.is(kOpaque)) return concat(element);
  std::string dimensions;
  for (size_t axis = 0; axis < least.size(); ++axis) {
    dimensions += concat(least[axis], least[axis] == greatest[axis] ? "" : concat("..", greatest[axis]), "x");
  }
  const bool holdsOthers = type.form == Type::Form::buffer && !type.members.empty();
  return concat(keywordOf(type), "<", dimensions, holdsOthers ? concat(type.members[0]) : concat(element), ">");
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
  const Buffer* const buffer = bufferIn(tensor);
  const ElementType element = buffer != nullptr ? buffer->element : tensor.type();
  const Shape& shape = buffer != nullptr ? buffer->sizes : tensor.shape();
  const auto range = std::ranges::find_if(
      record.ranges, [&](const Range& seen) { return seen.element == element && seen.least.size() == shape.size(); });
  if (range == record.ranges.end()) {
    record.ranges.push_back({element, shape, shape});
    return;
  }
  for (size_t axis = 0; axis < range->least.size(); ++axis) {
    range->least[axis] = std::min(range->least[axis], shape[axis]);
    range->greatest[axis] = std::max(range->greatest[axis], shape[axis]);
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
    trace.seen += (trace.seen.empty() ? "" : " or ") + rangeText(type, range.element, range.least, range.greatest);
    trace.ranges.emplace_back(range.least, range.greatest);
  }
  const bool isShaped = type.form == Type::Form::tensor || (type.form == Type::Form::buffer && type.members.empty());
  if (record.ranges.size() != 1 || record.contradicted || !isShaped) return trace;
  Shape common = record.ranges[0].least;
  for (size_t axis = 0; axis < common.size(); ++axis) {
    if (common[axis] != record.ranges[0].greatest[axis]) common[axis] = kDynamic;
  }
  if (common == type.shape) return trace;
  trace.tighter = tensorTypeText(common, type.element.name());
  // What follows the element type, a layout or a memory space, stays.
  if (type.form == Type::Form::buffer) {
    const std::string_view shaped = std::string_view(trace.tighter).substr(trace.tighter.find('<'));
    const size_t rest = std::min(type.text.find(','), type.text.size() - 1);
    trace.tighter = concat("memref", shaped.substr(0, shaped.size() - 1), type.text.substr(rest));
  }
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
