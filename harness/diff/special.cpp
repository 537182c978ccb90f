#include "harness/diff/special.h"

#include <algorithm>

#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

bool hasFastMath(ir::Op op, std::initializer_list<std::string_view> flags) {
  const ir::Attribute attribute = op.attribute("fastmath");
  if (!attribute) return false;
  const std::string text = attribute.text();
  const auto isSet = [&](std::string_view flag) { return text.find(flag, text.find('<')) != std::string::npos; };
  return isSet("fast") || std::ranges::any_of(flags, isSet);
}

// What is left of the correctly rounded functions of two floats, without those that add or choose; and quotients.
bool isProduct(ir::Op op) {
  if (!op || op.operands().size() != 2 || op.results().size() != 1) return false;
  const OpFacts facts = factsOf(op);
  return facts.flow == Flow::elementwise && (facts.accuracy == Accuracy::exact || facts.divisors) &&
         !facts.is(Fact::sum) && !facts.is(Fact::extremum) && !facts.is(Fact::comparison);
}

bool isInChainOfProducts(ir::Op op) {
  return isProduct(op) && (std::ranges::any_of(op.operands(), isProduct, &ir::Value::definingOp) ||
                           std::ranges::any_of(op.results()[0].users(), isProduct));
}

// One whose body only compares and chooses, as a maximum's does, overflows in no order.
bool mayOverflow(ir::Op fold) {
  return fold.regions().empty() || std::ranges::any_of(fold.nestedOps(), [](ir::Op op) {
           const OpFacts facts = factsOf(op);
           return facts.is(Fact::sum) || facts.is(Fact::call) ||
                  (isProduct(op) && op.results()[0].type().element.is(kInexact));
         });
}

}  // namespace

Licence::Licence(ir::Op op, const OpFacts& facts) {
  const std::string_view dialect = op.dialect();
  const bool isTensorFlow = dialect == "tf" || dialect == "tfl";
  const bool isTosa = dialect == "tosa";
  const bool isComplexFunction = dialect == "complex" && facts.accuracy != Accuracy::exact;
  const bool computes = facts.flow != Flow::movement && facts.flow != Flow::forwarding && facts.flow != Flow::select;
  flushesSubnormals =
      computes && (isTensorFlow || dialect == "stablehlo" || dialect == "mhlo" || dialect == "chlo" || isTosa);
  // Which of two zeros TensorFlow's kernels take for the greater depends on where in the tensor they stand, and
  // TOSA lets either be.
  const bool chooses = facts.is(Fact::extremum) || facts.is(Fact::ordering) || facts.bends.count > 0;
  const bool addsTerm = facts.is(Fact::sum) && factsOf(op.parent()).is(Fact::orderFree);
  losesZeroSign = facts.is(Fact::orderFree) || addsTerm || facts.accuracy == Accuracy::matrix ||
                  ((isTensorFlow || isTosa) && chooses) || hasFastMath(op, {"nsz"}) || isComplexFunction;
  if ((dialect == "tfl" && computes) || isComplexFunction) {
    range = Range::specials;
  } else if (facts.flow == Flow::contraction || facts.accuracy == Accuracy::matrix || isInChainOfProducts(op) ||
             hasFastMath(op, {"reassoc", "arcp", "contract", "afn"})) {
    range = Range::extremes;
  } else if (facts.is(Fact::sum) || (facts.is(Fact::orderFree) && mayOverflow(op))) {
    range = Range::hugeTerms;
  }
}

}  // namespace assay
