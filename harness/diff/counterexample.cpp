#include "harness/diff/counterexample.h"

#include <algorithm>
#include <cmath>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

#include "interpreter/math/movement.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

constexpr int kMostTries = 60;
constexpr int64_t kMostWork = 20'000'000;
constexpr int64_t kElementsShown = 64;

class Shrinker {
 public:
  Shrinker(Trial trial, Pair& pair, const Pair::Builder& build)
      : trial_(std::move(trial)), pair_(pair), build_(build), lastWork_(pair.work() + kMostWork) {}

  Trial run() {
    shrinkExtents();
    for (size_t i = 0; i < trial_.leaves.size(); ++i) {
      const Tensor leaf = trial_.leaves[i];
      if (leaf.type().is(kReal) && !change(i, 0, leaf.size(), [](double x) { return std::round(x) + 0.0; }))
        change(i, 0, leaf.size(), [](double x) { return std::round(x * 8) / 8 + 0.0; });
    }
    for (size_t i = 0; i < trial_.leaves.size(); ++i) {
      if (trial_.leaves[i].type().is(kReal | kInteger)) clear(i, 0, trial_.leaves[i].size());
    }
    return std::move(trial_);
  }

 private:
  bool hasBudget() const { return tries_ < kMostTries && pair_.work() < lastWork_; }

  bool adopt(const Tensors& leaves) {
    if (!hasBudget()) return false;
    ++tries_;
    Trial next = pair_.attempt(leaves, build_, true);
    const bool holds = next.standing == Trial::Standing::compared && next.agreement == trial_.agreement &&
                       next.kind == trial_.kind && next.needsSpecial == trial_.needsSpecial;
    if (holds) trial_ = std::move(next);
    return holds;
  }

  // Extents that are equal shrink together. BEFORE refuses a static one that has shrunk.
  void shrinkExtents() {
    std::set<int64_t, std::greater<>> extents;
    for (const Tensor& leaf : trial_.leaves) extents.insert(leaf.shape().begin(), leaf.shape().end());
    for (const int64_t extent : extents) {
      for (int64_t smaller = 1; smaller < std::min<int64_t>(extent, 3); ++smaller) {
        Tensors leaves = trial_.leaves;
        for (Tensor& leaf : leaves) {
          Shape shape = leaf.shape();
          std::ranges::replace(shape, extent, smaller);
          leaf = math::slice(leaf, Ints(shape.size()), shape);
        }
        if (adopt(leaves)) break;
      }
    }
  }

  bool change(size_t index, int64_t begin, int64_t end, double (*simpler)(double)) {
    Tensors leaves = trial_.leaves;
    Tensor& leaf = leaves[index];
    bool changed = false;
    for (int64_t at = begin; at < end; ++at) {
      const auto was = elementAt<double>(leaf, at);
      const double is = simpler(was);
      if (is == was || (std::isnan(is) && std::isnan(was))) continue;
      changed = true;
      convertElements(dtype::f64, &is, leaf.type(),
                      static_cast<std::byte*>(leaf.mutableData()) + at * leaf.type().bytes(), 1);
    }
    return !changed || adopt(leaves);
  }

  void clear(size_t index, int64_t begin, int64_t end) {
    if (!hasBudget() || change(index, begin, end, [](double) { return 0.0; }) || end - begin < 2) return;
    clear(index, begin, (begin + end) / 2);
    clear(index, (begin + end) / 2, end);
  }

  Trial trial_;
  Pair& pair_;
  const Pair::Builder& build_;
  int64_t lastWork_;
  int tries_ = 0;
};

std::string shown(const Tensor& value) {
  return value.size() > kElementsShown ? concat(value, " (--repro writes it out)") : literalText(value);
}

const Variable* variableIn(const Tensor& value) {
  const bool isState = value.type() == dtype::resource || value.type() == dtype::reference;
  return isState ? dynamic_cast<const Variable*>(value.handle().get()) : nullptr;
}

std::string caseLiteral(const Tensor& value) {
  if (value.type().storage() == Storage::handle && value.type() != dtype::tuple && variableIn(value) == nullptr)
    unsupported("a case cannot hold ", describe(value));
  return literalText(value);
}

ir::CaseAttributes caseOf(const Trial& trial, ir::Function function, const Outcome& own) {
  ir::CaseAttributes attributes;
  const std::vector<size_t> positions = inputPositions(builtinOps(), function);
  for (size_t i = 0; i < trial.before.results.size(); ++i) {
    // What BEFORE leaves open, each side expects of itself.
    const Tensor& was = trial.before.results[i];
    const bool keepsOwn = i < own.results.size() && was.unspecified();
    attributes.expected.push_back(caseLiteral(keepsOwn ? own.results[i] : was));
  }
  for (size_t i = 0; i < positions.size(); ++i) {
    attributes.inputs.emplace_back(positions[i], caseLiteral(trial.inputs[i]));
    const Variable* variable = variableIn(trial.before.arguments[i]);
    if (variable == nullptr || trial.label != concat("the final value of input ", i)) continue;
    attributes.returnedVariables.emplace_back(positions[i], tensorTypeText({}, variable->value.type().name()));
    attributes.expected.push_back(caseLiteral(variable->value));
  }
  if (trial.allowed > 0) attributes.settings.emplace_back("assay.atol", llvm::formatv("{0:e2}", trial.allowed));
  if (trial.agreement == Agreement::special) attributes.settings.emplace_back("assay.signed_zeros", "true");
  return attributes;
}

}  // namespace

Trial shrunk(Trial trial, Pair& pair, const Pair::Builder& build) {
  return Shrinker(std::move(trial), pair, build).run();
}

std::string counterexampleText(const Trial& trial) {
  std::string text;
  for (size_t i = 0; i < trial.inputs.size(); ++i)
    text += concat("  input ", i, ": ", shown(dereferenced(trial.inputs[i])), "\n");
  if (const Tensor was = trial.before.find(trial.label)) text += concat("  before:  ", shown(was), "\n");
  if (const Tensor is = trial.after.find(trial.label)) text += concat("  after:   ", shown(is), "\n");
  return text;
}

std::string reproText(const Trial& trial, ir::Function before, ir::Function after) {
  const ir::CaseAttributes expected = caseOf(trial, before, trial.before);
  const bool isInResults = trial.label.empty() || llvm::StringRef(trial.label).contains("result ");
  if (!isInResults && expected.returnedVariables.empty()) unsupported("a case cannot expect ", trial.label);
  std::string heading = concat(trial.kind, ": ", trial.text);
  std::ranges::replace_if(heading, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  if (before == after) return concat("// The backend fails this. ", heading, "\n", ir::caseText(before, expected));
  return concat("// BEFORE, which passes.\n", ir::caseText(before, expected), "\n// -----\n\n// AFTER. ", heading, "\n",
                ir::caseText(after, caseOf(trial, after, trial.after)));
}

}  // namespace assay
