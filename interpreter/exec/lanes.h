// Runs an op on scalars for many points at once. A value then holds a tensor of rank 1, with a lane for each point, or
// a scalar if it is the same in all lanes.
#pragma once

#include "interpreter/exec/context.h"

namespace assay {

class Program;
struct Step;

// An observer that may be shown lanes where a scalar is declared. So may the perturber that comes with it.
class LaneObserver : public Observer {};

inline bool holdsLanes(const Type& declared, const Tensor& value) {
  return declared.form == Type::Form::scalar && value.rank() == 1;
}

// Whether the run's observer, if it has one, allows lanes.
bool allowsLanes(const Context& context);

// Whether the op gives only plain scalars, and its runs may come in any order.
bool canRunOnLanes(const Program& program, const Step& step);

// As runStep. The kernel of an op that maps over tensors takes all lanes at once, and any other runs once for each
// lane. An op without operands runs once, and may give lanes.
void runOnLanes(Context& context, Program& program, Step& step);

// Shows a block's argument or an op's result, in its slot, to the observer and the perturber.
void showLanes(Context& context, ir::Value value, Tensor& lanes);

}  // namespace assay
