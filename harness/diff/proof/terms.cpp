#include "harness/diff/proof/terms.h"

#include <algorithm>

#include "interpreter/math/scalar.h"

namespace assay::proof {
namespace {

constexpr size_t kMostTerms = 50'000;

}  // namespace

Term Terms::input(ElementType type, InputElement element) {
  return intern({.kind = Node::Kind::input, .type = type, .input = element},
                {static_cast<int64_t>(element.argument), element.position});
}

Term Terms::constant(ElementType type, uint64_t pattern, Mark mark) {
  return intern({.kind = Node::Kind::constant, .type = type, .pattern = pattern, .mark = mark},
                {static_cast<int64_t>(pattern), static_cast<int64_t>(mark)});
}

Term Terms::application(Step& step, size_t result, std::vector<Term> operands) {
  const ElementType type = step.results.types[result]->element;
  return intern(
      {.kind = Node::Kind::application, .type = type, .operands = std::move(operands), .step = &step, .result = result},
      {numberOf(step), static_cast<int64_t>(result)});
}

Term Terms::choice(Term condition, Term onTrue, Term onFalse) {
  if (condition == truth(true)) return onTrue;
  if (condition == truth(false)) return onFalse;
  return intern({Node::Kind::choice, nodes_[onTrue].type, {condition, onTrue, onFalse}}, {});
}

Term Terms::atMost(Term x, int64_t bound) {
  const ElementType type = nodes_[x].type;
  if (bound < type.lowestInteger()) return truth(false);
  if (std::cmp_greater_equal(bound, type.highestInteger())) return truth(true);
  return intern({Node::Kind::atMost, dtype::i1, {x, constant(type, math::zeroExtended(bound, type.bits()))}}, {});
}

Term Terms::combination(Operation operation, Term x, Term y) {
  const auto [first, second] = std::minmax(x, y);
  return intern(
      {.kind = Node::Kind::combination, .type = nodes_[x].type, .operands = {first, second}, .operation = operation},
      {static_cast<int64_t>(operation)});
}

std::vector<Term> Terms::reachedFrom(std::span<const Term> roots) const {
  std::vector<bool> isReached(nodes_.size());
  for (const Term root : roots) isReached[root] = true;
  std::vector<Term> reached;
  for (auto term = static_cast<Term>(nodes_.size()); term-- > 0;) {
    if (!isReached[term]) continue;
    reached.push_back(term);
    for (const Term operand : nodes_[term].operands) isReached[operand] = true;
  }
  std::ranges::reverse(reached);
  return reached;
}

Term Terms::intern(Node node, Ints identity) {
  if (std::ranges::count(types_, node.type) == 0) types_.push_back(node.type);
  identity.insert(identity.begin(),
                  {static_cast<int64_t>(node.kind), std::ranges::find(types_, node.type) - types_.begin()});
  identity.insert(identity.end(), node.operands.begin(), node.operands.end());
  const auto [entry, isNew] = known_.try_emplace(std::move(identity), nodes_.size());
  if (isNew) nodes_.push_back(std::move(node));
  if (nodes_.size() > kMostTerms) unsupported("too many terms");
  return entry->second;
}

int64_t Terms::numberOf(const Step& step) {
  if (const auto found = steps_.find(&step); found != steps_.end()) return found->second;
  std::string text(step.op.name());
  for (const ir::Attribute& attribute : step.op.attributes())
    text += concat("\n", attribute.name(), "=", attribute.text());
  for (const Type* type : step.results.types) text += concat("\n", type->element);
  return steps_[&step] = ops_.try_emplace(std::move(text), ops_.size()).first->second;
}

}  // namespace assay::proof
