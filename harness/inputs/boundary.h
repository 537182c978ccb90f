// The places at which a function's behaviour changes as a value passes another, and how a run stands to them.
#pragma once

#include "harness/inputs/constants.h"
#include "harness/inputs/probe.h"

namespace assay {

struct Boundary {
  enum class Kind : uint8_t {
    comparison,
    clamp,      // an extremum, or a bend such as a Relu's
    level,      // zero for a divisor or a root, an end of the type that a value is converted to, the first index
    lastIndex,  // of what an operand indexes
    half,       // between two whole numbers
    whole,
    magnitude,  // where a term is as small as the constant that is added to it, such as an epsilon
    greatest,   // where an element ties with the greatest other one in its lane
    least,
  };
  static constexpr int kResult = -1;
  static constexpr int kLevel = -1;

  // Whether there is one between each two whole numbers.
  bool repeats() const { return kind == Kind::half || kind == Kind::whole; }

  size_t instance;
  Kind kind;
  int left;            // an operand, or kResult
  int right = kLevel;  // an operand, unless it is `level` or follows from the kind
  double level = 0;
};

// Those that an input can move, in the order of their instances.
std::vector<Boundary> boundariesOf(const Dataflow& flow, const Constants& constants);

// The two numbers that meet at a boundary, for each element and each time that its op ran.
struct Reading {
  // `operands` are those of the boundary's op, or its result alone.
  void add(const Boundary& boundary, const Dataflow::Instance& instance, Operands operands);
  size_t size() const { return lefts.size(); }
  double margin(size_t i) const { return lefts[i] - rights[i]; }

  std::vector<double> lefts;
  std::vector<double> rights;
};

// How many positions an index among the operands can choose from, as far as the shapes tell.
std::optional<int64_t> indexedExtent(const Dataflow::Instance& instance, size_t index, Operands operands);

}  // namespace assay
