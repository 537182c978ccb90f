#include "harness/diff/proof/execution.h"

#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "harness/diff/proof/folds.h"
#include "harness/diff/proof/movement.h"
#include "harness/diff/proof/patterns.h"
#include "harness/diff/proof/roles.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/marks.h"

namespace assay::proof {
namespace {

constexpr int kMostDepth = 100;
// In steps and in the terms that they give.
constexpr int64_t kMostWork = 200'000;

void requireFit(const Symbolics& values, std::span<const Type* const> types) {
  const auto fits = [](const Symbolic& value, const Type* type) {
    if (value.isKnown) return !value.known || conforms(value.known, *type);
    return type->form <= Type::Form::scalar && type->element == value.type && type->bounds.empty() &&
           compatible(type->shape, value.shape);
  };
  if (!std::ranges::equal(values, types, fits)) unsupported("a value does not have its declared type");
}

class Executor {
 public:
  Executor(Terms& terms, StepRunner& runner) : terms_(terms), runner_(runner), guard_(terms.truth(true)) {}

  Symbolics call(ir::Function function, Symbolics arguments) {
    FunctionCode& code = runner_.codeOf(function);
    const llvm::SaveAndRestore frame(frame_, Symbolics(code.slotCount));
    Symbolics results = runBlock(code.body, 0, std::move(arguments));
    requireFit(results, code.resultTypes);
    return results;
  }

  std::set<Hazard> hazards;
  bool isGuess = false;

 private:
  using Path = std::function<Symbolics()>;

  // Up to the end of the region.
  Symbolics runBlock(RegionCode& region, size_t position, Symbolics arguments) {
    const llvm::SaveAndRestore depth(depth_, depth_ + 1);
    if (depth_ > kMostDepth || position >= region.blocks.size()) unsupported("the code cannot be followed");
    BlockCode& block = region.blocks[position];
    define(block.arguments, std::move(arguments));
    for (Step& step : std::span(block.steps).first(block.steps.size() - 1)) define(step.results, run(step));
    Step& last = block.steps.back();
    runner_.bind(last);
    Symbolics operands = operandsOf(last);
    if (!last.row->bind) return operands;
    const auto jump = [&](size_t successor, size_t first, size_t count) -> Path {
      return [&, successor, first, count] {
        const std::span passed = std::span(operands).subspan(first, count);
        return runBlock(region, last.successors.at(successor), {passed.begin(), passed.end()});
      };
    };
    if (roleOf(last.op) == Role::jump) return jump(0, 0, operands.size())();
    if (roleOf(last.op) != Role::conditionalJump) unsupported("the terminator cannot be followed");
    const size_t count = region.blocks[last.successors.at(0)].arguments.types.size();
    return either(steerer(operands.at(0), kBoolean), jump(0, 1, count),
                  jump(1, 1 + count, operands.size() - 1 - count));
  }

  void define(const Definitions& definitions, Symbolics values) {
    requireFit(values, definitions.types);
    work_ += 1;
    for (const Symbolic& value : values) work_ += std::ssize(value.elements);
    if (work_ > kMostWork) unsupported("too much work");
    std::ranges::move(values, frame_.begin() + definitions.firstSlot);
  }

  Symbolics operandsOf(const Step& step) const {
    Symbolics operands;
    for (const OperandSlot& operand : step.operands) operands.push_back(frame_[operand.slot]);
    return operands;
  }

  Symbolics run(Step& step) {
    runner_.bind(step);
    const Role role = roleOf(step.op);
    OpFacts facts = factsOf(builtinOps(), step.op);
    if (role == Role::movement) facts.flow = Flow::movement;
    Symbolics operands = operandsOf(step);
    if (isKnown(step, facts)) return fold(step, facts, operands);
    if (role == Role::identity) return operands;
    if (const std::optional<Operation> operation = foldOf(step.op))
      return {foldElements(step, *operation, operands, terms_, runner_)};
    if (role == Role::reduction) return reduce(step, facts, operands);
    if (role == Role::whileLoop) return unroll(step, std::move(operands));
    if (role != Role::none && role != Role::movement) return branch(step, role, operands);
    if (const ir::Function callee = calleeOf(builtinOps(), step.op)) return call(callee, std::move(operands));
    if (!step.regions.empty()) unsupported("the op's regions cannot be followed");
    if (facts.flow == Flow::contraction && operands.size() == 2)
      return {contractElements(step, operands, terms_, runner_)};
    if (facts.flow == Flow::elementwise || facts.flow == Flow::select) return applyToElements(step, facts, operands);
    if (facts.flow != Flow::movement) unsupported("the op mixes elements");
    Moved moved = moveElements(step, facts, operands, terms_, runner_);
    for (const Term index : moved.indices) hazards.insert({Hazard::Kind::steering, index, guard_});
    if (moved.fails != terms_.truth(false)) hazards.insert({Hazard::Kind::condition, moved.fails, guard_});
    return std::move(moved.results);
  }

  bool isKnown(const Step& step, const OpFacts& facts) const {
    for (size_t i = 0; i < step.operands.size(); ++i) {
      if (!frame_[step.operands[i].slot].isKnown && !facts.measured.contains(i, step.operands.size())) return false;
    }
    return std::ranges::all_of(step.captured, [&](uint32_t slot) { return frame_[slot].isKnown; });
  }

  Symbolics fold(Step& step, const OpFacts& facts, const Symbolics& operands) {
    Tensors values;
    Tensors captured;
    for (const Symbolic& operand : operands) values.push_back(operand.standIn());
    for (const uint32_t slot : step.captured) captured.push_back(frame_[slot].known);
    // Other ops may mark more elements than are open. So may arithmetic on a free one: its product with 0 is not free.
    const auto holdsFree = [](const Tensor& value) {
      return value.unspecified() && std::ranges::count(marksOf(value), Mark::free) > 0;
    };
    const bool marksExactly =
        step.regions.empty() && ((operands.empty() && !facts.is(Fact::call)) || facts.flow == Flow::movement ||
                                 (facts.flow == Flow::elementwise && std::ranges::none_of(values, holdsFree)));
    Symbolics results;
    for (Tensor& result : runner_.run(step, values, captured)) {
      if (result.unspecified() && !marksExactly) unsupported("the op leaves its result open");
      results.emplace_back(std::move(result));
    }
    return results;
  }

  // A run on ones shows that the shapes suit the op, whatever the values.
  Symbolics applyToElements(Step& step, const OpFacts& facts, const Symbolics& operands) {
    Tensors standIns;
    Shape shape;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!facts.data.contains(i, operands.size()) || !hasPatterns(operands[i].type))
        unsupported("an operand is no data");
      standIns.push_back(ones(operands[i].type, operands[i].shape));
      shape = math::broadcastShape(shape, operands[i].shape);
    }
    std::vector<std::vector<Term>> spread;
    for (const Symbolic& operand : operands) {
      if (facts.vectorAxis >= 0 && operand.shape.size() == 1 && shape.size() > 1) unsupported("it is not NumPy's rule");
      spread.push_back(broadcast(operand, shape));
    }
    Symbolics results;
    for (const Tensor& result : runner_.run(step, standIns)) {
      if (result.shape() != shape || !hasPatterns(result.type())) unsupported("the result has no terms");
      std::vector<Term> elements;
      for (size_t at = 0; at < spread[0].size(); ++at) {
        std::vector<Term> arguments;
        for (const std::vector<Term>& operand : spread) arguments.push_back(operand[at]);
        elements.push_back(terms_.application(step, results.size(), std::move(arguments)));
        hazards.insert({Hazard::Kind::application, elements.back(), guard_});
      }
      results.emplace_back(result.type(), shape, std::move(elements));
    }
    return results;
  }

  std::vector<Term> broadcast(const Symbolic& x, const Shape& shape) {
    std::vector<Term> elements = x.termsIn(terms_);
    if (terms_.grain() == Grain::lanes) return elements;
    if (elementCount(shape) > kMostWork) unsupported("too much work");
    return toVector<Term>(math::broadcastTo(fromVector(dtype::u32, x.shape, elements), shape));
  }

  Term steerer(const Symbolic& value, TypeSet types) {
    if (!value.type.is(types) || !value.shape.empty()) unsupported("the branch cannot be followed");
    const Term term = value.termsIn(terms_)[0];
    hazards.insert({Hazard::Kind::steering, term, guard_});
    return term;
  }

  Symbolics unroll(Step& step, Symbolics state) {
    for (;;) {
      const Term goesOn = steerer(runBlock(step.regions.at(0), 0, state).at(0), kBoolean);
      if (goesOn == terms_.truth(false)) return state;
      if (goesOn != terms_.truth(true)) unsupported("the number of trips depends on the inputs");
      state = runBlock(step.regions.at(1), 0, std::move(state));
    }
  }

  // In the order of the elements, which is only one of those that the specification allows.
  Symbolics reduce(Step& step, const OpFacts& facts, const Symbolics& operands) {
    if (terms_.grain() == Grain::lanes) unsupported("the op mixes lanes");
    isGuess = true;
    const size_t count = operands.size() / 2;
    const Shape& shape = operands[0].shape;
    const Ints kept = math::otherAxes(step.op.attribute(facts.axes.attribute).as<Ints>(), std::ssize(shape));
    const Shape reduced = math::pick(shape, kept);
    if (elementCount(reduced) > kMostWork) unsupported("too much work");
    std::vector<std::vector<Term>> inputs;
    for (size_t i = 0; i < count; ++i) inputs.push_back(operands[i].termsIn(terms_));
    std::vector<Symbolics> totals(elementCount(reduced),
                                  Symbolics(operands.end() - std::ssize(inputs), operands.end()));
    math::forEachIndex(shape, [&](const Ints& index) {
      Symbolics& total = totals[math::positionOf(math::pick(index, kept), reduced)];
      for (size_t i = 0; i < count; ++i)
        total.emplace_back(operands[i].type, Shape(), std::vector{inputs[i].at(math::positionOf(index, shape))});
      total = runBlock(step.regions[0], 0, std::move(total));
    });
    Symbolics results;
    for (size_t i = 0; i < count; ++i) {
      std::vector<Term> elements;
      for (const Symbolics& total : totals) elements.push_back(total.at(i).termsIn(terms_).at(0));
      results.emplace_back(operands[count + i].type, reduced, std::move(elements));
    }
    return results;
  }

  Symbolics branch(Step& step, Role role, const Symbolics& operands) {
    const auto arm = [&](size_t position) -> Path {
      return [&, position] {
        const Symbolics passed(operands.begin() + (operands.empty() ? 0 : 1), operands.end());
        if (step.regions.empty()) return call(branchFunction(step.op, position), passed);
        RegionCode& region = step.regions.at(position);
        return region.blocks.empty() ? Symbolics() : runBlock(region, 0, passed);
      };
    };
    if (role == Role::wrapper) return arm(0)();
    if (role == Role::ifElse) return either(steerer(operands.at(0), kBoolean), arm(0), arm(1));
    if (role != Role::caseOrLast) unsupported("the op cannot be followed");
    const Term index = steerer(operands.at(0), kSigned);
    const size_t last = step.regions.size() - 1;
    const std::function<Symbolics(size_t)> from = [&](size_t position) {
      if (position == last) return arm(last)();
      return either(terms_.atMost(index, static_cast<int64_t>(position)), arm(position),
                    [&] { return from(position + 1); });
    };
    return either(terms_.atMost(index, -1), arm(last), [&] { return from(0); });
  }

  Symbolics either(Term condition, const Path& onTrue, const Path& onFalse) {
    if (condition == terms_.truth(true)) return onTrue();
    if (condition == terms_.truth(false)) return onFalse();
    const auto follow = [&](const Path& path, Term holds) {
      const llvm::SaveAndRestore depth(depth_, depth_ + 1);
      if (depth_ > kMostDepth) unsupported("the code cannot be followed");
      const llvm::SaveAndRestore guard(guard_, terms_.both(guard_, holds));
      // A path may come back to a block, and define its values anew.
      const llvm::SaveAndRestore frame(frame_, frame_);
      work_ += std::ssize(frame_);
      return path();
    };
    const Symbolics first = follow(onTrue, condition);
    const Symbolics second = follow(onFalse, terms_.choice(condition, terms_.truth(false), terms_.truth(true)));
    const auto areAlike = [](const Symbolic& a, const Symbolic& b) { return a.type == b.type && a.shape == b.shape; };
    if (!std::ranges::equal(first, second, areAlike)) unsupported("the branches give other shapes");
    Symbolics results;
    for (size_t i = 0; i < first.size(); ++i) {
      std::vector<Term> elements = first[i].termsIn(terms_);
      const std::vector<Term> others = second[i].termsIn(terms_);
      for (size_t at = 0; at < elements.size(); ++at) elements[at] = terms_.choice(condition, elements[at], others[at]);
      results.emplace_back(first[i].type, first[i].shape, std::move(elements));
    }
    return results;
  }

  Terms& terms_;
  StepRunner& runner_;
  Symbolics frame_;  // of the running function
  Term guard_;       // whether a run gets here
  int depth_ = 0;
  int64_t work_ = 0;
};

}  // namespace

Execution execute(ir::Function function, Symbolics arguments, Terms& terms, StepRunner& runner) {
  Executor executor(terms, runner);
  Symbolics results = executor.call(function, std::move(arguments));
  return {std::move(results), std::move(executor.hazards), executor.isGuess};
}

}  // namespace assay::proof
