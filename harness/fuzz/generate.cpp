#include "harness/fuzz/generate.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/special.h"
#include "harness/fuzz/probe.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "harness/inputs/values.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

constexpr int kMostAttempts = 100;
constexpr int64_t kMostElements = 1024;
constexpr int kFurtherInputs = 2;
constexpr int kMostDepth = 2;
constexpr int64_t kMostOracleSteps = 100'000;

class Inspector : public Observer {
 public:
  Inspector(const Dialect& dialect, bool specials) : dialect_(dialect), specials_(specials) {}

  bool accepts = true;

 private:
  void onValue(ir::Value value, const Tensor& tensor) override {
    if (tensor.size() > kMostElements || (tensor.unspecified() && !value.users().empty())) accepts = false;
    // A reduction may start from an infinite constant.
    if (specials_ || !tensor.type().is(kInexact) || !value.definingOp() || isConstant(value.definingOp())) return;
    const auto isFinite = [](Complex128 x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); };
    if (!std::ranges::all_of(toVector<Complex128>(tensor), isFinite)) accepts = false;
  }

  void onOp(ir::Op op, std::span<const Tensor* const> operands) override {
    if (dialect_.defines != nullptr && !dialect_.defines(op, operands)) accepts = false;
  }

  const Dialect& dialect_;
  bool specials_;
};

// Takes a random step from `x`, if it adds an op and `accepts` the outcome.
bool tryStep(Draft& draft, const Value& x, bool (*accepts)(const Draft&)) {
  Draft longer = draft;
  try {
    // Constants alone are what folders work on.
    const bool folds = draft.random().chance(0.08);
    draft.random().pick(draft.dialect().steps)(longer, folds ? longer.constant(x) : x);
    if (longer.size() == draft.size() || !accepts(longer)) return false;
  } catch (const Error& error) {
    // Any other kind is a fault of the step or of the oracle, which must not pass unseen.
    if (error.kind == ErrorKind::runtime || error.kind == ErrorKind::unsupported || error.kind == ErrorKind::limit)
      return false;
    if (error.kind == ErrorKind::internal) throw;
    throw Error(ErrorKind::internal, concat("the oracle refuses a generated program: ", error.summary()));
  }
  draft = std::move(longer);
  return true;
}

std::optional<Tensors> wellDefinedResults(const Dialect& dialect, ir::Function entry, Tensors inputs, bool specials) {
  Inspector inspector(dialect, specials);
  Tensors results =
      Program(builtinOps())
          .run(entry, adoptInputs(entry, std::move(inputs)), {.maxSteps = kMostOracleSteps, .observer = &inspector});
  if (!inspector.accepts || std::ranges::any_of(results, &Tensor::unspecified)) return std::nullopt;
  return results;
}

}  // namespace

std::string pickElementwise(Random& random, std::string_view prefix, int arity, ElementType type) {
  const std::vector<std::string>& names = elementwiseOps(prefix, arity, type);
  if (names.empty()) unsupported("no elementwise op takes ", type);
  return random.pick(names);
}

Value grown(Draft& draft, const Value& x) {
  if (draft.depth() > kMostDepth) unsupported("the blocks nest too deeply");
  const int first = draft.size();
  for (int64_t steps = draft.random().between(1, 3); steps > 0; --steps)
    tryStep(draft, draft.size() == first ? x : draft.pick(), [](const Draft&) { return true; });
  return draft.latest(x);
}

int64_t anyAxis(Draft& draft, const Value& x) {
  if (x.rank() == 0) unsupported("a scalar has no axis");
  return draft.random().between(0, x.rank() - 1);
}

Shape withoutAxis(Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

std::vector<Tensors> furtherInputs(const Dialect& dialect, ir::Function generated, uint64_t seed, bool specials) {
  Random random(seed);
  std::vector<Tensors> found;
  for (int attempt = 0; attempt < 2 * kFurtherInputs && std::ssize(found) < kFurtherInputs; ++attempt) {
    const Flavor flavor = random.pick({Flavor::ordinary, Flavor::tame, specials ? Flavor::special : Flavor::hostile});
    Tensors inputs = declaredInputs(generated);
    bool changed = false;
    for (Tensor& input : inputs) {
      // Integers often steer an op, and then few others will do.
      if (!input.type().is(kInexact | kBoolean) && (!input.type().is(kInteger) || random.chance(0.5))) continue;
      input = drawTensor(input.type(), input.shape(), flavor, random);
      changed = true;
    }
    try {
      if (changed && isWellDefined(dialect, generated, inputs, specials)) found.push_back(std::move(inputs));
    } catch (const Error& error) {
      if (error.kind == ErrorKind::internal) throw;
    }
  }
  return found;
}

bool isWellDefined(const Dialect& dialect, ir::Function entry, Tensors inputs, bool specials) {
  return wellDefinedResults(dialect, entry, std::move(inputs), specials).has_value();
}

bool isWellDefined(const Draft& draft) {
  const ir::Module module = draft.build();
  const ir::Function entry = module.functions().front();
  const std::optional<Tensors> results =
      wellDefinedResults(draft.dialect(), entry, declaredInputs(entry), draft.specials());
  // Such a result may well be NaN on every input, and then shows nothing.
  return results && std::ranges::none_of(*results, isAllNaN);
}

void extend(Draft& draft, int64_t steps) {
  for (int attempt = 0; attempt < kMostAttempts && steps > 0 && !draft.visible().empty(); ++attempt) {
    const Value x = draft.pick();
    if (!tryStep(draft, x, isWellDefined)) continue;
    --steps;
    // A fusion must leave a value as it is if something else uses it.
    if (draft.random().chance(0.05)) draft.keep(x);
  }
}

std::string generateProgram(const Dialect& dialect, uint64_t seed, bool specials) {
  Random random(seed);
  Draft draft(random, dialect, specials);
  Shape shape(random.pick({0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 4}));
  for (int64_t& extent : shape) extent = random.between(1, 4);
  // Kernels have other paths for whole vectors and for what is left over.
  if (!shape.empty() && random.chance(0.15)) shape[random.between(0, std::ssize(shape) - 1)] = random.between(5, 16);
  if (!shape.empty() && dialect.startsEmpty && random.chance(0.03)) shape[random.between(0, std::ssize(shape) - 1)] = 0;
  draft.argument({random.pick(dialect.types), shape, random.chance(0.25)});
  extend(draft, random.between(2, dialect.mostSteps));
  return draft.build().print();
}

}  // namespace assay::fuzz
