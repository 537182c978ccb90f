// Runs an op whose operands may be marked, and gives its results and what it writes their marks by its facts.
#pragma once

#include "interpreter/exec/code.h"
#include "interpreter/value/marks.h"

namespace assay {

// Once a run has seen a mark, the executor looks for marks at each op. It sees those on results by itself, and a kernel
// tells it of those that it leaves in a resource.
inline void noteMarks(Context& context, const Tensor& value) {
  context.sawUnspecified = context.sawUnspecified || value.unspecified();
}

// False if invokeMarking would only call the kernel.
bool mayMeetMarks(const Call& call);

// Unless its flow is Flow::forwarding or it has effects, the kernel sees no marks, and sets only those of its own
// making. An error that a marked operand may have caused becomes optional.
void invokeMarking(const Kernel& kernel, const OpFacts& facts, const Step& step, const Call& call);

// The facts of a step that is bound.
const OpFacts& factsOf(const Registry& registry, Step& step);

// Marks all of a result, and its shape too unless the declared type fixes that.
void markWithShape(Tensor& result, const Type& declared, Mark mark);

// The mark on the state of a resource, apart from those on the tensors that it holds.
Mark stateMark(Context& context, const Object& resource);
// Marks a resource: the value of a variable that has one, and otherwise its state.
void markState(Context& context, Object& resource, Mark mark);
// What a resource handle or a reference points to; null for any other value.
Object* resourceBehind(const Tensor& value);

}  // namespace assay
