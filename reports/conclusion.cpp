#include "reports/conclusion.h"

#include "interpreter/value/literal.h"
#include "interpreter/value/objects.h"
#include "reports/conversion_text.h"
#include "reports/errors.h"
#include "reports/finding.h"

namespace assay::reports {
namespace {

constexpr size_t kBranchesShown = 8;
constexpr size_t kSidesShown = 4;
constexpr int64_t kElementsShown = 64;
constexpr const char* kDrift = "; no op is wrong alone, so quantized values may just have drifted";
constexpr const char* kNeedsSpecial =
    "  note: this needs a special input or a zero's sign; --floats finite tries ordinary finite inputs only\n";

std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string shown(const Tensor& value) {
  return value.size() > kElementsShown ? concat(value, " (--repro writes it out)") : literalText(value);
}

// A backend runs the one program that there is.
std::string placeText(const Conclusion& conclusion, bool isInAfter, int line) {
  return concat(" (", conclusion.isOfBackend ? "" : isInAfter ? "AFTER " : "BEFORE ", "line ", line, ")");
}

std::string missedText(const Conclusion& conclusion) {
  const std::vector<MissedBranch>& missed = conclusion.coverage.missed;
  if (missed.empty()) return conclusion.coverage.hasBranches ? "; every branch was reached" : "";
  std::string text = "; never reached: ";
  for (size_t i = 0; i < missed.size() && i < kBranchesShown; ++i) {
    const MissedBranch& branch = missed[i];
    text += concat(i == 0 ? "" : ", ", branch.op.empty() ? "@" + branch.function : "a region of " + branch.op,
                   placeText(conclusion, branch.isInAfter, branch.line));
  }
  return missed.size() > kBranchesShown ? concat(text, " and ", missed.size() - kBranchesShown, " more") : text;
}

std::string unseenText(const Conclusion& conclusion) {
  const std::vector<UnseenSide>& unseen = conclusion.coverage.unseenSides;
  std::string text;
  for (size_t i = 0; i < unseen.size() && i < kSidesShown; ++i) {
    const auto& [isInAfter, op, line, operand, side, other, bend] = unseen[i];
    const char* relation = side == Side::below ? " < " : side == Side::above ? " > " : " = ";
    text +=
        concat(i == 0 ? "; never seen: " : ", ", "operand ", operand, relation,
               other ? concat("operand ", *other) : concat(bend), " in ", op, placeText(conclusion, isInAfter, line));
  }
  return unseen.size() > kSidesShown ? concat(text, " and ", unseen.size() - kSidesShown, " more") : text;
}

std::string openText(const std::vector<Observable>& open) {
  if (open.empty()) return "";
  return concat("; not compared: the unspecified elements of ", observableText(open[0]),
                open.size() > 1 ? concat(" and ", open.size() - 1, " more") : "");
}

std::string unfinishedText(int count) {
  return count == 0 ? "" : concat("; not compared: ", counted(count, "outsized input"), " that took too long");
}

std::string equivalenceText(const Conclusion& conclusion) {
  const Coverage& coverage = conclusion.coverage;
  if (coverage.compared == 0) return "equivalent on 1 input, on which both raise an error" + missedText(conclusion);
  std::string parts;
  for (const auto& [number, what] : {std::pair(coverage.withinRounding, " within rounding"),
                                     {coverage.withinQuantization, " within quantization noise"},
                                     {coverage.unspecified, " equal but for unspecified elements"},
                                     {coverage.special, " equal but for special values"},
                                     {coverage.clipped, " partly outside the quantized range"},
                                     {coverage.unstable, " partly too sensitive to rounding to compare"}}) {
    if (number > 0) parts += concat(parts.empty() ? " (" : ", ", number, what);
  }
  return concat(conclusion.example ? "equivalent for finite numbers on " : "equivalent on ",
                counted(coverage.compared, "input"), parts, parts.empty() ? "" : ")", openText(coverage.open),
                unfinishedText(coverage.unfinished), missedText(conclusion), unseenText(conclusion));
}

std::string differenceText(const Example& example) { return findingText(example.finding, example.isOfBackend); }

std::string failureText(const Example& example) {
  const Finding& finding = example.finding;
  if (finding.kind == FindingKind::changedSignature) return findingText(finding);
  return concat(finding.needsSpecial ? "differs through NaN, infinity, -0 or overflow" : kindName(finding.kind), ": ",
                differenceText(example));
}

// Of all elements that are not equal, whether rounding explains them or not.
std::optional<ValueMismatch> mismatchIn(const Example& example) {
  const std::optional<Observable>& value = example.finding.value;
  if (!example.before || !example.after || value != Observable{.position = value ? value->position : 0})
    return std::nullopt;
  const std::optional<Mismatch> mismatch = compareTensors(example.after, example.before, {});
  return mismatch && mismatch->differing > 0 ? std::optional(valueMismatch(value->position, *mismatch)) : std::nullopt;
}

std::string searchText(const Divergence& search) {
  if (!search.wasSearched) return "the function is not a straight line of ops";
  return concat(counted(search.agreeing, "op"), " agree", search.agreeing == 1 ? "s" : "", " alone",
                search.untried > 0 ? concat(" and ", search.untried, " could not be tried") : "",
                search.ranOutOfTime ? ", when the time ran out (--timeout)" : ", and no prefix is wrong");
}

}  // namespace

Conclusion inconclusive(Doubt doubt) { return {.status = Status::inconclusive, .doubt = doubt}; }

Conclusion stoppedBy(const Error& error) { return {.status = statusOf(error.kind), .error = error}; }

Conclusion illFormed(const Error& fault) {
  return {.status = Status::fail,
          .example = Example{{.kind = FindingKind::illFormed,
                              .location = fault.location,
                              .op = fault.op,
                              .message = fault.message,
                              .notes = fault.notes}}};
}

std::string reasonOf(const Conclusion& conclusion) {
  const std::optional<Example>& example = conclusion.example;
  const char* before = conclusion.isOfBackend ? "the program" : "BEFORE";
  switch (conclusion.doubt) {
    case Doubt::noCounterpart:
      return "AFTER has no function of this name";
    case Doubt::changedSignature:
      return failureText(*example);
    case Doubt::unstable:
      return "rounding alone can make them differ: " + differenceText(*example);
    case Doubt::mostlyClipped:
      return "most inputs lie outside the range that AFTER was quantized for: " + differenceText(*example);
    case Doubt::unspecified:
      return observableText(*conclusion.uncompared) + " is unspecified in " + before + ", and so was not compared";
    case Doubt::specialOnly:
      return observableText(*conclusion.uncompared) + " depends on special values, and so was not compared";
    case Doubt::onlyNaN:
      return observableText(*conclusion.uncompared) + " is NaN on both sides on nearly every input";
    case Doubt::unseenObject:
      return observableText(*conclusion.uncompared) + " is an object whose contents cannot be compared";
    case Doubt::newRead:
      return concat("AFTER reads the buffer of argument ", conclusion.uncompared->position,
                    " and BEFORE does not, so a caller may have left it unwritten or freed it");
    case Doubt::tooFewInputs:
      return concat("only ", counted(conclusion.coverage.compared, "input"), " could be compared");
    case Doubt::givenInputRaises:
      return concat(before, " does not run: ", conclusion.error->summary());
    case Doubt::noInput:
      return concat("no input was found on which ", before, " runs: ", conclusion.error->summary());
    case Doubt::loweredOp:
      return concat("the unknown op ", conclusion.loweredOp, " may have been lowered; ", failureText(*example));
    case Doubt::drift:
      return failureText(*example) + kDrift;
    case Doubt::layer:
    case Doubt::none:
      break;
  }
  if (conclusion.conversion && !conclusion.conversion->isAside)
    return conversionReason(*conclusion.conversion, conclusion.status);
  if (conclusion.error) return firstLine(conclusion.error->summary());
  if (conclusion.status == Status::fail) return failureText(*example);
  if (conclusion.evidence != Evidence::sampled)
    return concat("equivalent on all ", conclusion.evidence == Evidence::proved ? "" : "finite ", "inputs; proved");
  return equivalenceText(conclusion) + "; sampled";
}

std::string exampleText(const Example& example) {
  std::string text;
  for (size_t i = 0; i < example.inputs.size(); ++i)
    text += concat("  input ", i, ": ", shown(dereferenced(example.inputs[i])), "\n");
  if (example.before) text += concat(example.isOfBackend ? "  oracle:  " : "  before:  ", shown(example.before), "\n");
  if (example.after) text += concat(example.isOfBackend ? "  backend: " : "  after:   ", shown(example.after), "\n");
  if (example.finding.needsSpecial) text += kNeedsSpecial;
  return text + notesText(example.finding.notes);
}

void recordConclusion(const Conclusion& conclusion, CaseResult& result) {
  if (conclusion.error && conclusion.doubt == Doubt::none) {
    // The error may lie in AFTER, whose lines are not those of the case's file.
    const int line = result.line;
    recordError(*conclusion.error, result);
    result.line = line;
  }
  result.status = conclusion.status;
  result.reason = reasonOf(conclusion);
  if (conclusion.status == Status::pass)
    result.evidence = conclusion.evidence == Evidence::sampled ? "sampled" : "proved";
  for (const auto& [op, types] : conclusion.ops) result.ops[op].insert(types.begin(), types.end());
  if (const std::optional<Example>& example = conclusion.example) {
    if (conclusion.status == Status::pass)
      result.detail += concat("  note: with special values, ", differenceText(*example), "\n");
    result.detail += exampleText(*example);
    if (conclusion.status == Status::fail) {
      result.setFinding(example->finding);
      result.op = example->finding.op;
      result.mismatch = mismatchIn(*example);
    }
  }
  if (conclusion.conversion) recordConversion(*conclusion.conversion, result);
  if (conclusion.divergence) recordDivergence(*conclusion.divergence, result);
}

void recordDivergence(const Divergence& divergence, CaseResult& result) {
  if (!divergence.fault) {
    result.detail += concat(divergence.location, ": note: no op was found to diverge: ", searchText(divergence), "\n");
    return;
  }
  const Finding& fault = *divergence.fault;
  result.op = divergence.op;
  result.line = divergence.location.line;
  result.detail +=
      concat(divergence.location, ": note: the first op that diverges is ", result.op, "; it is wrong ",
             divergence.isAlone ? "alone, on the oracle's inputs: " : "after the ops before it: ",
             fault.value ? findingText(fault, true) : firstLine(fault.message), "\n", notesText(fault.notes));
}

void recordDrift(CaseResult& result) {
  result.status = Status::inconclusive;
  result.reason += kDrift;
}

}  // namespace assay::reports
