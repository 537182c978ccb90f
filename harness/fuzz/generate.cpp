#include "harness/fuzz/generate.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/special.h"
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

// No dialect says what complex arithmetic gives where a part is not finite, or its square has no f32.
bool isModerate(Complex128 x) { return x == 0.0 || (std::abs(x) > 1e-18 && std::abs(x) < 1e18); }

class Inspector : public Observer {
 public:
  Inspector(const Dialect& dialect, bool specials) : dialect_(dialect), specials_(specials) {}

  bool accepts = true;

 private:
  void onValue(ir::Value value, const Tensor& tensor) override {
    if (tensor.size() > kMostElements || (dialect_.wantsPlainValues && tensor.size() == 0)) accepts = false;
    if (tensor.unspecified()) {
      accepts = accepts && (dialect_.isUpstream || value.users().empty());
      if (dialect_.isUpstream) return;
    }
    const bool mustBeModerate = tensor.type().is(dialect_.wantsPlainValues ? kInexact : kComplex);
    if (mustBeModerate && !std::ranges::all_of(toVector<Complex128>(tensor), isModerate)) accepts = false;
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
    if (error.kind == ErrorKind::runtime || error.kind == ErrorKind::undefined ||
        error.kind == ErrorKind::unsupported || error.kind == ErrorKind::limit)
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

Value grown(Draft& draft, const Value& x) {
  if (draft.depth() > kMostDepth) unsupported("the blocks nest too deeply");
  const int first = draft.size();
  for (int64_t steps = draft.random().between(1, 3); steps > 0; --steps)
    tryStep(draft, draft.size() == first ? x : draft.pick(), [](const Draft&) { return true; });
  return draft.latest(x);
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
    if (changed && isWellDefined(dialect, generated, inputs, specials)) found.push_back(std::move(inputs));
  }
  return found;
}

bool isWellDefined(const Dialect& dialect, ir::Function entry, Tensors inputs, bool specials) {
  try {
    return wellDefinedResults(dialect, entry, std::move(inputs), specials).has_value();
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return false;
  }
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
  const ElementType type = anyType(draft);
  draft.argument(dialect.firstArgument(random, type));
  extend(draft, random.between(2, dialect.mostSteps));
  return draft.build().print();
}

}  // namespace assay::fuzz
