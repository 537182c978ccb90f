#include "harness/diff/layers/calibrator.h"

#include <algorithm>
#include <cmath>

#include "interpreter/ops/builtin.h"

namespace assay::layers {
namespace {

constexpr int kMostGenerations = 6;
// A tensor of zeros gets a range up to 1e-6.
constexpr double kReachOfZeros = 1.01e-6;

bool mayOverwrite(ir::Op op, ir::Value operand) {
  const OpFacts facts = factsOf(op);
  return facts.flow == Flow::elementwise && !facts.is(Fact::extremum) && op.operands().size() == 2 &&
         stepOf(op.results()[0].type().element) > 0 && op.results()[0].type().shape == operand.type().shape;
}

// A concatenation gives its operands its own range.
bool isJoined(ir::Value value) {
  return std::ranges::any_of(value.users(), [&](ir::Op user) {
    const auto isAlike = [&](ir::Value other) { return other.type().element == value.type().element; };
    return factsOf(user).flow == Flow::movement && std::ranges::count_if(user.operands(), isAlike) > 1;
  });
}

// A sum, product or quotient may overwrite an operand, and the calibrator reads the operands again after each op. So a
// range may end where that of such a result, its heir, does.
bool hasHeirAt(ir::Value value, bool isHigh, int generations) {
  const auto endOf = [&](ElementType type) { return isHigh ? rangeOf(type).high : -rangeOf(type).low; };
  const ElementType own = value.type().element;
  return generations > 0 && std::ranges::any_of(value.users(), [&](ir::Op user) {
           if (!mayOverwrite(user, value)) return false;
           const ir::Value heir = user.results()[0];
           // Rounding a zero point moves both ends by up to half a step.
           const double room = stepOf(own) + stepOf(heir.type().element);
           const double excess = endOf(heir.type().element) - endOf(own);
           return excess >= -room && (excess <= room || isJoined(heir) || hasHeirAt(heir, isHigh, generations - 1));
         });
}

}  // namespace

bool isStretched(const Row& row, double end) {
  return std::abs(end) <= kReachOfZeros ||
         (row.op && hasHeirAt(row.op.results()[row.position], end > 0, kMostGenerations));
}

bool isHeirOf(const Row& heir, const Row& row) {
  const ir::Value value = row.op.results()[row.position];
  return std::ranges::count(heir.op.operands(), value) > 0 && mayOverwrite(heir.op, value);
}

}  // namespace assay::layers
