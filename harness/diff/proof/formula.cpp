#include "harness/diff/proof/formula.h"

#include <algorithm>

#include "harness/diff/proof/encodings.h"
#include "harness/diff/proof/solver.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/marks.h"

namespace assay::proof {
namespace {

Word wordFor(ElementType type, std::string text = "") { return {std::move(text), type.bits(), type.is(kSigned)}; }

std::string anyOf(std::span<const Truth> truths) {
  std::string text = "(or false";
  for (const Truth& truth : truths) text += truth.isNever() ? "" : " " + truth.text;
  return text + ")";
}

// Nothing if it has no encoding.
std::optional<Truth> meets(const Hazard& hazard, const Formula& formula, Truth Formula::Element::* fails) {
  const Formula::Element* guard = formula.find(hazard.guard);
  const Formula::Element* element = formula.find(hazard.term);
  if (guard == nullptr || element == nullptr) return std::nullopt;
  return guard->value.bit(0) && (hazard.kind == Hazard::Kind::application ? element->*fails
                                 : hazard.kind == Hazard::Kind::steering  ? element->isPoison
                                                                          : element->value.bit(0));
}

}  // namespace

Formula::Formula(const Terms& terms, std::span<const Term> roots) : terms_(terms) {
  for (const Term term : terms.reachedFrom(roots)) {
    const Node& node = terms[term];
    const std::string name = concat("v", term);
    if (node.kind == Node::Kind::input) {
      inputs_.push_back(term);
      declarations_ += concat("(declare-const ", name, " (_ BitVec ", node.type.bits(), "))\n");
      elements_[term] = {wordFor(node.type, name)};
      continue;
    }
    std::optional<Element> element = encode(node);
    if (!element) continue;
    if (node.kind != Node::Kind::constant) {
      bindings_.push_back(concat("(", name, " ", element->value.text, ")"));
      element->value = wordFor(node.type, name);
      if (!element->isPoison.isNever()) {
        bindings_.back() += concat("(p", term, " ", element->isPoison.text, ")");
        element->isPoison = {concat("p", term)};
      }
    }
    elements_[term] = std::move(*element);
  }
}

const Formula::Element* Formula::find(Term term) const {
  const auto found = elements_.find(term);
  return found == elements_.end() ? nullptr : &found->second;
}

std::optional<Formula::Element> Formula::encode(const Node& node) const {
  if (std::ranges::any_of(node.operands, [&](Term operand) { return find(operand) == nullptr; })) return std::nullopt;
  if (node.kind == Node::Kind::application) return apply(node);
  if (node.kind == Node::Kind::constant) {
    if (node.mark != Mark::defined && node.mark != Mark::poison) return std::nullopt;
    return Element{wordFor(node.type).like(static_cast<int64_t>(node.pattern)),
                   node.mark == Mark::poison ? Truth{"true"} : Truth()};
  }
  const Element& first = *find(node.operands[0]);
  const Element& second = *find(node.operands[1]);
  if (node.kind == Node::Kind::atMost) return Element{wordOf(first.value <= second.value), first.isPoison};
  if (node.kind == Node::Kind::combination) {
    if (!(first.isPoison || second.isPoison).isNever()) return std::nullopt;
    return Element{combinedWords(node.operation, node.type, first.value, second.value)};
  }
  const Element& third = *find(node.operands[2]);
  const Truth holds = first.value.bit(0);
  return Element{choose(holds, second.value, third.value),
                 first.isPoison || choose(holds, second.isPoison, third.isPoison)};
}

std::optional<Formula::Element> Formula::apply(const Node& node) const {
  const ir::Op op = node.step->op;
  const auto encoding = encodings().find(op.name());
  const auto isUnderstood = [&](const ir::Attribute& attribute) {
    return isEncoded(attribute) || builtinOps().isIrrelevant(op.dialect(), attribute);
  };
  if (encoding == encodings().end() || !std::ranges::all_of(op.attributes(), isUnderstood)) return std::nullopt;
  const OpFacts facts = factsOf(builtinOps(), op);
  // A select copies the bits of a float.
  const TypeSet types = kBoolean | kInteger | (facts.flow == Flow::select ? kReal : 0);
  std::array<Element, 3> operands;
  Truth isPoison;
  Truth dividesByPoison;
  for (size_t i = 0; i < node.operands.size(); ++i) {
    if (!terms_[node.operands[i]].type.is(types)) return std::nullopt;
    operands.at(i) = *find(node.operands[i]);
    isPoison = isPoison || operands[i].isPoison;
    if (facts.divisors.contains(i, node.operands.size())) dividesByPoison = dividesByPoison || operands[i].isPoison;
  }
  if (!node.type.is(types)) return std::nullopt;
  const auto& [x, y, z] = operands;
  if (facts.flow == Flow::select) isPoison = x.isPoison || choose(x.value.bit(0), y.isPoison, z.isPoison);
  const Meaning meaning = encoding->second({op, x.value, y.value, z.value, node.result, node.type});
  const Truth mustFail = meaning.fails || dividesByPoison || (meaning.overflows && !x.isPoison);
  const Truth mayOverflow = meaning.overflows.isNever() ? Truth() : x.isPoison && y.value == y.value.like(-1);
  return Element{meaning.value, isPoison || meaning.isPoison, mustFail, mustFail || mayOverflow};
}

std::string Formula::assertion(std::span<const Truth> goals, std::span<const Truth> excuses) const {
  std::string text;
  for (const std::string& binding : bindings_) text += concat("(let (", binding, ")\n");
  return concat(text, "(and ", anyOf(goals), " (not ", anyOf(excuses), "))", std::string(bindings_.size(), ')'));
}

std::string Formula::script(const std::string& assertion) const {
  std::string text = concat("(set-logic QF_BV)\n", declarations_, "(assert ", assertion, ")\n");
  // Once their operands are sorted, sums and products that differ in order alone are the same.
  text += "(check-sat-using (then (using-params simplify :bv_sort_ac true) qfbv))\n";
  for (const Term input : inputs_) text += concat("(eval v", input, " :completion true)\n");
  return text;
}

std::optional<Assignments> solve(const Claim& claim, const Terms& terms, const RunOptions& options) {
  std::vector<Term> roots = claim.roots();
  for (const Hazard& hazard : claim.assumed) roots.insert(roots.end(), {hazard.term, hazard.guard});
  const Formula formula(terms, roots);
  std::vector<Truth> goals;
  for (const auto& [before, after] : claim.results) {
    const Formula::Element* was = formula.find(before);
    const Formula::Element* is = formula.find(after);
    if (was == nullptr || is == nullptr) return std::nullopt;
    goals.push_back(!was->isPoison && (is->isPoison || was->value != is->value));
  }
  for (const Hazard& hazard : claim.due) {
    const std::optional<Truth> met = meets(hazard, formula, &Formula::Element::mayFail);
    if (!met) return std::nullopt;
    goals.push_back(*met);
  }
  if (std::ranges::all_of(goals, &Truth::isNever)) return Assignments();
  std::vector<Truth> excuses;
  for (const Hazard& hazard : claim.assumed)
    excuses.push_back(meets(hazard, formula, &Formula::Element::mustFail).value_or(Truth()));

  const Answer answer = askSolver(formula.script(formula.assertion(goals, excuses)), options);
  if (answer.kind == Answer::Kind::unsatisfiable) return Assignments();
  if (answer.kind == Answer::Kind::unknown || answer.values.size() != formula.inputs().size()) return std::nullopt;
  Assignment assignment;
  for (size_t i = 0; i < answer.values.size(); ++i)
    assignment.emplace_back(terms[formula.inputs()[i]].input, answer.values[i]);
  return Assignments{assignment};
}

}  // namespace assay::proof
