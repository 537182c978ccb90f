// Single elements as expressions over the elements of the inputs. Expressions that are alike are one term.
#pragma once

#include <compare>
#include <map>

#include "harness/diff/proof/operation.h"
#include "interpreter/exec/code.h"

namespace assay::proof {

// Each is greater than its operands.
using Term = uint32_t;

// What an input term stands for.
enum class Grain : uint8_t {
  lanes,     // any element of an argument: the one at the same position, after broadcasting as NumPy does
  elements,  // one element
};

struct InputElement {
  auto operator<=>(const InputElement&) const = default;

  size_t argument = 0;
  int64_t position = 0;
};

struct Node {
  enum class Kind : uint8_t {
    input,
    constant,
    application,  // of an elementwise op
    choice,       // the second operand if the first is true, else the third
    atMost,       // whether the first operand, an integer, is no greater than the second
    combination,  // of two operands by an operation; it stands for nothing if one is open
  };

  Kind kind;
  ElementType type;
  std::vector<Term> operands;
  InputElement input;
  uint64_t pattern = 0;  // of a constant
  Mark mark{};           // of a constant
  Step* step = nullptr;  // that of the op, or of one just like it
  size_t result = 0;     // of the op
  Operation operation{};
};

class Terms {
 public:
  explicit Terms(Grain grain) : grain_(grain) {}

  Grain grain() const { return grain_; }
  const Node& operator[](Term term) const { return nodes_[term]; }

  // These raise an error once there are too many terms.
  Term input(ElementType type, InputElement element);
  Term constant(ElementType type, uint64_t pattern, Mark mark = {});
  Term truth(bool value) { return constant(dtype::i1, value ? 1 : 0); }
  Term application(Step& step, size_t result, std::vector<Term> operands);
  Term choice(Term condition, Term onTrue, Term onFalse);
  Term both(Term first, Term second) { return choice(first, second, truth(false)); }
  Term atMost(Term x, int64_t bound);
  Term combination(Operation operation, Term x, Term y);

  // The roots and all that they are made of, in order.
  std::vector<Term> reachedFrom(std::span<const Term> roots) const;

 private:
  // `identity` tells it from others of its kind, type and operands.
  Term intern(Node node, Ints identity);
  int64_t numberOf(const Step& step);

  Grain grain_;
  std::vector<Node> nodes_;
  std::map<Ints, Term> known_;
  std::vector<ElementType> types_;
  std::map<std::string, int64_t> ops_;  // by name, attributes and result types
  std::map<const Step*, int64_t> steps_;
};

}  // namespace assay::proof
