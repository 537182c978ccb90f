// A program that is being generated: its ops so far, and the values that further ops can use.
#pragma once

#include <string>
#include <vector>

#include "harness/inputs/random.h"
#include "interpreter/rewrite/sketch.h"

namespace assay::fuzz {

struct Dialect;

struct Value {
  ir::TypeSketch type() const;
  Value withElement(ElementType other) const {
    return {.element = other, .shape = shape, .dynamic = dynamic, .form = form};
  }
  Value withShape(Shape other) const { return {.element = element, .shape = std::move(other), .form = form}; }
  int64_t rank() const { return std::ssize(shape); }

  ElementType element;
  Shape shape;           // at run time
  bool dynamic = false;  // its type leaves the first dimension open
  int number = -1;       // by which ops name it
  Tensor sample;         // what it holds, if that is known
  std::optional<ir::TypeSketch>
      declared;  // its type, where the fields above cannot give it; no step is given such a value
  Type::Form form = Type::Form::tensor;
};
using Values = std::vector<Value>;

// Whether steps can go on from it.
bool suitsSteps(const Value& value);

// A copy is a snapshot to go back to.
class Draft {
 public:
  // With `specials`, floats may be NaN, infinite or -0. Parts of the module of `origin` may be copied while it lives.
  Draft(Random& random, const Dialect& dialect, bool specials, ir::Op origin = {})
      : random_(&random), dialect_(&dialect), specials_(specials), others_{.origin = origin} {}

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
  // An earlier value, an argument or a constant of this element type, shape and form.
  Value partner(const Value& like);
  // Of the entry. Inside a function, which cannot see those, it is a constant.
  Value argument(Value like);
  Value argumentOf(const Tensor& input, Value like);
  // Often a splat of 0, 1 or -1.
  Value constant(const Value& like);
  Value constantOf(const Tensor& tensor, Type::Form form = Type::Form::tensor);
  // Elements as arguments get them: small, often whole, now and then at the limits of an integer type.
  Tensor drawn(ElementType type, const Shape& shape) const;

  Value emit(std::string_view op, const Values& operands, Value result, ir::Attributes attributes = {},
             ir::Regions regions = {});
  Values emitAll(std::string_view op, const Values& operands, Values results, ir::Attributes attributes = {},
                 ir::Regions regions = {});

  // Like emit, but the oracle runs the op to find its result, which is dynamic if an operand is. Unsupported if it
  // does not take the op. Ones stand in for what an operand is not known to hold. The op can name no other value or
  // function. Where it reads its result's element type, that is `element` or else the first operand's.
  Value apply(std::string_view op, const Values& operands, ir::Attributes attributes = {}, ElementType element = {},
              ir::Regions regions = {});
  Values applyAll(std::string_view op, const Values& operands, const std::vector<ir::TypeSketch>& resultTypes,
                  ir::Attributes attributes = {}, ir::Regions regions = {});

  // The entry returns the value even if ops use it.
  void keep(const Value& value);
  // Copies a function or another op of the origin's module.
  void define(ir::Op op) { others_.members.emplace_back(op); }

  // Ops go into a new block, which is given these arguments, until it is closed as a region or a function.
  Values open(Values arguments);
  // Likewise, for a block that sees no value from outside.
  Values openIsolated(Values arguments);
  ir::RegionSketch closeRegion(std::string_view terminator, const Values& results, ir::Regions ofTerminator = {});
  ir::Symbol closeFunction(const Values& results);

  // A module whose @main holds its inputs as a case does, and returns every value that no op uses.
  ir::Module build() const;

 private:
  struct Block {
    ir::RegionSketch region;
    Values usable;
    bool isIsolated = false;
  };

  Value numbered(Value value);
  void append(ir::OpSketch op);
  Values write(ir::OpSketch op, const Values& operands, Values results);
  double drawnNumber(ElementType type) const;

  Random* random_;
  const Dialect* dialect_;
  bool specials_;
  int numbers_ = 0;
  int size_ = 0;
  std::vector<ir::Attributes> inputs_;
  ir::ModuleSketch others_;  // all but the entry
  std::vector<Block> blocks_{1};
  Values unused_;
  Values kept_;
};

}  // namespace assay::fuzz
