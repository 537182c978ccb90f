#include "harness/diff/proof/enumeration.h"

#include "harness/diff/proof/leads.h"
#include "harness/diff/proof/space.h"
#include "harness/diff/proof/step_runner.h"
#include "harness/engines/engine.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/marks.h"

namespace assay::proof {
namespace {

// Work is counted in elements made.
constexpr int64_t kMostWork = 20'000'000;
constexpr int64_t kWorkPerValue = 30;
constexpr int64_t kWorkPerError = 2000;
constexpr int64_t kMostStepsOfOneRun = 200'000;
// After this many inputs, their work so far says whether the rest can be afforded.
constexpr int64_t kPilotInputs = 64;

class Enumeration : Observer {
 public:
  Enumeration(ir::Function before, ir::Function after, const Space& space, RunOptions options)
      : before_(before),
        after_(after),
        types_(before.argumentTypes()),
        space_(space),
        options_(std::move(options)),
        leads_([&space](int64_t point) { return space.magnitudeAt(point); }) {
    options_.maxSteps = std::min(options_.maxSteps, kMostStepsOfOneRun);
    options_.observer = this;
  }

  Outcome run() {
    for (int64_t point = 0; point < space_.size(); ++point) {
      checkCancelled(options_);
      compareAt(point);
      const bool isPilot = point + 1 == kPilotInputs;
      if (point + 1 < space_.size() && work_ * (isPilot ? space_.size() / kPilotInputs : 1) > kMostWork)
        unsupported("too much work");
    }
    Outcome outcome{.holds = leads_.isEmpty()};
    for (const int64_t point : leads_.best()) outcome.suspects.push_back(inputsAt(point));
    return outcome;
  }

 private:
  void onValue(ir::Value /*value*/, const Tensor& tensor) override {
    work_ += kWorkPerValue + tensor.size();
    // The marks of some ops reach more elements than depend on their cause.
    marksAreExact_ =
        marksAreExact_ && (!tensor.unspecified() || (tensor.size() == 1 && tensor.markAt(0) == Mark::poison));
  }

  Tensors inputsAt(int64_t point) const {
    Tensors inputs;
    for (size_t element = 0; const Type* type : types_) {
      Patterns patterns(elementCount(*type->shape));
      for (uint64_t& pattern : patterns) pattern = space_.patternAt(point, element++);
      inputs.push_back(fromPatterns(type->element, *type->shape, patterns));
    }
    return inputs;
  }

  // Nothing if it fails.
  std::optional<Tensors> resultsOf(ir::Function function, const Tensors& inputs) {
    try {
      return program_.run(function, inputs, options_);
    } catch (const Error& error) {
      if (!isSureFailure(error)) throw;
      work_ += kWorkPerError;
      return std::nullopt;
    }
  }

  void compareAt(int64_t point) {
    const Tensors inputs = inputsAt(point);
    marksAreExact_ = true;
    const std::optional<Tensors> was = resultsOf(before_, inputs);
    if (!was) return;
    const bool trustsMarks = marksAreExact_;
    const std::optional<Tensors> is = resultsOf(after_, inputs);
    if (!is || is->size() != was->size()) return leads_.addOutright(point);
    for (size_t i = 0; i < was->size(); ++i) {
      if (!hasPatterns((*was)[i].type()) || ((*was)[i].unspecified() && !trustsMarks))
        unsupported("a result cannot be compared exactly");
      compare(point, (*was)[i], (*is)[i]);
    }
  }

  void compare(int64_t point, const Tensor& was, const Tensor& is) {
    if (was.type() != is.type() || was.shape() != is.shape()) return leads_.addOutright(point);
    if (was.unspecified()) return;
    if (is.unspecified()) return leads_.addOutright(point);
    if (patternsOf(was) == patternsOf(is)) return;
    if (!was.type().is(kReal)) return leads_.addOutright(point);
    for (int64_t i = 0; i < was.size(); ++i)
      leads_.addFloats(point, elementAt<double>(was, i), elementAt<double>(is, i));
  }

  ir::Function before_;
  ir::Function after_;
  std::vector<const Type*> types_;
  const Space& space_;
  RunOptions options_;
  Program program_{builtinOps()};
  Leads leads_;
  int64_t work_ = 0;
  bool marksAreExact_ = true;  // in this run
};

}  // namespace

Outcome enumerateWhole(ir::Function before, ir::Function after, const ProofOptions& options) {
  std::vector<ElementType> elements;
  for (int bits = 0; const Type* type : before.argumentTypes()) {
    for (int64_t i = elementCount(*type->shape); i > 0; --i) {
      bits += type->element.bits();
      if (bits > Space::kMostBits) unsupported("too many inputs");
      elements.push_back(type->element);
    }
  }
  const Space space(elements, options.finiteOnly);
  return Enumeration(before, after, space, options.run).run();
}

}  // namespace assay::proof
