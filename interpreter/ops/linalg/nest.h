// One run of a structured op: how far its loops go, and the two ways to go through them. Both give the same bits.
#pragma once

#include "interpreter/ops/linalg/body.h"

namespace assay::linalg {

// The points that a body is running on: just `starts`, or the box from there in row-major order.
struct Points {
  Ints starts;
  Shape sizes;  // none for one point
};

// A run's state, for linalg.index.
struct InnermostNest {
  const Points* points = nullptr;
};

struct Nest {
  // Sizes that disagree, and a linear map that leaves its operand, are undefined behaviour.
  Nest(Context& context, const Body& body, Tensors operands);

  bool isEmpty() const { return std::ranges::find(ranges, 0) != ranges.end(); }
  const Shape& shapeOf(size_t operand) const;
  bool isBuffer(size_t operand) const { return operands[operand].type() == dtype::buffer; }
  // Whether each element of the operand is reached, by loops that each index one axis.
  bool isCovered(size_t operand) const;
  // Whether the loop indexes the operand at all.
  bool moves(size_t operand, size_t loop) const;
  // Whether iterations of a parallel loop may reach one element, and one of them write it.
  bool mayRace() const;

  Context& context;
  const Body& body;
  Tensors operands;  // the outputs among them are updated
  Shape ranges;
};

// Runs the body once for each point, in the order of the loops.
void runPointByPoint(Nest& nest);

// Runs the body on many points at a time, or goes around it. False, with nothing changed, if that does not suit.
bool runInBulk(Nest& nest);

}  // namespace assay::linalg
