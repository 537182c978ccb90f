// A program that is being generated: its text so far, and the values that further ops can use.
#pragma once

#include <string>
#include <vector>

#include "harness/inputs/random.h"
#include "interpreter/value/tensor.h"

namespace assay::fuzz {

struct Dialect;

struct Value {
  std::string type() const;
  Value withElement(ElementType other) const { return {other, shape, dynamic}; }
  int64_t rank() const { return std::ssize(shape); }

  ElementType element;
  Shape shape;           // at run time
  bool dynamic = false;  // its type leaves the first dimension open
  std::string name;
  Tensor sample;         // what it holds, if that is known
  std::string declared;  // its type, where the fields above cannot spell it; no step is given such a value
};
using Values = std::vector<Value>;

// Whether steps can go on from it.
bool suitsSteps(const Value& value);

// "1, 2, 3".
std::string listText(const Ints& numbers);

// A copy is a snapshot to go back to.
class Draft {
 public:
  // With `specials`, floats may be NaN, infinite or -0.
  Draft(Random& random, const Dialect& dialect, bool specials)
      : random_(&random), dialect_(&dialect), specials_(specials) {}

  Random& random() const { return *random_; }
  const Dialect& dialect() const { return *dialect_; }
  bool specials() const { return specials_; }
  // The ops so far, without constants.
  int size() const { return size_; }
  // How many blocks are open inside the entry.
  int depth() const { return static_cast<int>(blocks_.size()) - 1; }

  // The values that the open block can see.
  Values visible() const;
  // One of those, most often the latest. Unsupported if there is none.
  Value pick() const;
  // The open block's latest value of this very type, or else `like` itself.
  Value latest(const Value& like) const;
  // An earlier value, an argument or a constant of this element type and shape.
  Value partner(const Value& like);
  // Of the entry. Inside a function, which cannot see those, it is a constant.
  Value argument(Value like);
  Value argumentOf(const Tensor& input, Value like);
  // Often a splat of 0, 1 or -1.
  Value constant(const Value& like);
  Value constant(const Value& like, std::string_view elements);
  Value constantOf(const Tensor& tensor);
  // Elements as arguments get them: small, often whole, now and then at the limits of an integer type.
  Tensor drawn(ElementType type, const Shape& shape) const;

  // `extra` is the op's regions and attributes, in generic form.
  Value emit(std::string_view op, const Values& operands, Value result, std::string_view extra = "");
  Values emitAll(std::string_view op, const Values& operands, Values results, std::string_view extra = "");

  // Like emit, but the oracle runs the op to find its result, which is dynamic if an operand is. Unsupported if it
  // does not take the op. Ones stand in for what an operand is not known to hold. `extra` can name no other value or
  // function. Where the op reads its result's element type, that is `element` or else the first operand's.
  Value apply(std::string_view op, const Values& operands, std::string_view extra = "", ElementType element = {});
  Values applyAll(std::string_view op, const Values& operands, const std::vector<std::string>& resultTypes,
                  std::string_view extra = "");

  // The entry returns the value even if ops use it.
  void keep(const Value& value);
  // A function or another op of the module.
  void define(std::string_view text) { functions_ += concat(text, "\n"); }

  // Ops go into a new block, which is given these arguments, until it is closed as a region or a function.
  Values open(Values arguments);
  // Likewise, for a block that sees no value from outside.
  Values openIsolated(Values arguments);
  std::string closeRegion(std::string_view terminator, const Values& results);
  // Returns its symbol.
  std::string closeFunction(const Values& results);

  // A module whose @main holds its inputs as a case does, and returns every value that no op uses.
  std::string text() const;

 private:
  struct Block {
    Values arguments;
    Values usable;
    bool isIsolated = false;
    std::string ops;
  };

  Value named(Value value);
  Values write(std::string_view op, const Values& operands, Values results, std::string_view extra);
  double drawnNumber(ElementType type) const;

  Random* random_;
  const Dialect* dialect_;
  bool specials_;
  int names_ = 0;
  int size_ = 0;
  std::string arguments_;
  std::string functions_;
  std::vector<Block> blocks_{1};
  Values unused_;
  Values kept_;
};

}  // namespace assay::fuzz
