// Marks what depends on a marked condition: the results of the branch or loop, and all that it writes or might have.
#pragma once

#include "interpreter/exec/code.h"
#include "interpreter/value/marks.h"

namespace assay {

void steerByMarked(Context& context, Mark mark);

// A kernel calls this on each value that chooses what it runs next. Poison there is undefined behaviour.
inline void steerBy(Context& context, const Tensor& condition) {
  if (condition.unspecified()) steerByMarked(context, condition.worstMark());
}

// The worst mark on the conditions under which the running op was reached.
Mark steeringMark(Context& context);

// The stretch of a run that the conditions named within it decide on.
class SteeringScope {
 public:
  explicit SteeringScope(Context& context);
  SteeringScope(const SteeringScope&) = delete;
  SteeringScope& operator=(const SteeringScope&) = delete;
  ~SteeringScope();

  // Of its own conditions so far.
  Mark mark() const { return innermostMark(context_); }
  static Mark innermostMark(Context& context);

 private:
  Context& context_;
  Mark outerOwn_ = Mark::defined;
  Mark outerAll_ = Mark::defined;
};

// The kernel of a branch or a loop, within a scope. With `marksResults` false, ops inside it see to the results.
Kernel steered(Kernel kernel, Program& program, const Step& step, bool marksResults = true);

}  // namespace assay
