// A program that is being generated: its text so far, and the values that further ops can use.
#pragma once

#include <string>
#include <vector>

#include "harness/inputs/random.h"
#include "interpreter/value/tensor.h"

namespace assay::fuzz {

struct Value {
  std::string type() const;
  Value withElement(ElementType other) const { return {other, shape, dynamic}; }
  int64_t rank() const { return std::ssize(shape); }

  ElementType element;
  Shape shape;           // at run time
  bool dynamic = false;  // its type leaves the first dimension open
  std::string name;
};
using Values = std::vector<Value>;

// "1, 2, 3".
std::string listText(const Ints& numbers);

// A copy is a snapshot to go back to.
class Draft {
 public:
  // With `specials`, floats may be NaN, infinite or -0.
  Draft(Random& random, std::string constantOp, bool specials)
      : random_(&random), constantOp_(std::move(constantOp)), specials_(specials) {}

  Random& random() const { return *random_; }

  // A value of the entry function, most often the latest.
  Value pick() const;
  // An earlier value, an argument or a constant of this element type and shape.
  Value partner(const Value& like);
  Value argument(Value like);
  // Often a splat of 0, 1 or -1.
  Value constant(const Value& like);
  Value constant(const Value& like, std::string_view elements);

  // `extra` is the op's regions and attributes, in generic form.
  Value emit(std::string_view op, const Values& operands, Value result, std::string_view extra = "");
  Values emitAll(std::string_view op, const Values& operands, Values results, std::string_view extra = "");

  // Ops go into a new block, which is given these arguments, until it is closed as a region or a function.
  Values open(Values arguments);
  std::string closeRegion(std::string_view terminator, const Values& results);
  // Returns its symbol.
  std::string closeFunction(const Values& results);

  // A module whose @main holds its inputs as a case does, and returns every value that no op uses.
  std::string text() const;

 private:
  struct Block {
    Values arguments;
    std::string ops;
  };

  Value named(Value value);
  std::string element(ElementType type);
  std::string elements(ElementType type, std::span<const int64_t> shape);

  Random* random_;
  std::string constantOp_;
  bool specials_;
  int names_ = 0;
  std::string arguments_;
  std::string functions_;
  std::vector<Block> blocks_{1};
  Values usable_;
  Values unused_;
};

}  // namespace assay::fuzz
