// Tensors whose elements are terms, and the conditions under which a run on them fails.
#pragma once

#include "harness/diff/proof/terms.h"

namespace assay::proof {

struct Symbolic {
  Symbolic() = default;
  explicit Symbolic(Tensor value) : type(value.type()), shape(value.shape()), known(std::move(value)), isKnown(true) {}
  Symbolic(ElementType type, Shape shape, std::vector<Term> elements)
      : type(type), shape(std::move(shape)), elements(std::move(elements)) {}

  // A tensor of its type and shape: itself if it is known, and else ones.
  Tensor standIn() const;
  // Those of `elements`, which a known tensor has too. Raises an error if lanes cannot hold it.
  std::vector<Term> termsIn(Terms& terms) const;

  ElementType type;
  Shape shape;
  Tensor known;
  bool isKnown = false;        // it is the same on every input
  std::vector<Term> elements;  // unless it is known: one for each, or one for all lanes
};
using Symbolics = std::vector<Symbolic>;

// A way for a run to fail.
struct Hazard {
  enum class Kind : uint8_t {
    application,  // the term's op fails on its operands
    steering,     // the term, a condition or an index, is poison
    condition,    // the term is true
  };
  auto operator<=>(const Hazard&) const = default;

  Kind kind;
  Term term;
  Term guard;  // whether the run gets there
};

}  // namespace assay::proof
