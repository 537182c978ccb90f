#include "reports/finding.h"

#include <array>

namespace assay::reports {
namespace {

std::string rootText(const Observable& value) {
  switch (value.kind) {
    case Observable::Kind::result:
      return concat("result ", value.position);
    case Observable::Kind::input:
      return concat("the final value of input ", value.position);
    case Observable::Kind::resource:
      return "the final value of " + value.name;
    case Observable::Kind::callCount:
      return "the number of calls of " + value.name;
    case Observable::Kind::printedText:
      return "the list of printed lines";
    case Observable::Kind::printedFloats:
      return concat("the list of floats on printed line ", value.position);
    case Observable::Kind::printedIntegers:
      return concat("the list of integers on printed line ", value.position);
    case Observable::Kind::argument:
      return concat("input ", value.position);
    case Observable::Kind::argumentCount:
      return "input";
    case Observable::Kind::resultCount:
      return "result";
    case Observable::Kind::operand:
      break;
  }
  return concat("operand ", value.position, " of ", value.call ? concat("call ", *value.call, " of ") : "", value.name);
}

std::string partText(const Observable::Part& part) {
  switch (part.kind) {
    case Observable::Part::Kind::size:
      return "the size";
    case Observable::Part::Kind::member:
      return concat("member ", part.position);
    case Observable::Part::Kind::item:
      return concat("item ", part.position);
    case Observable::Part::Kind::component:
      return concat("component ", part.position);
    case Observable::Part::Kind::entry:
      break;
  }
  return "the entry " + part.key;
}

std::string differenceText(const Difference& difference, bool isOfBackend = false) {
  std::string text = concat("is ", difference.got, isOfBackend ? ", should be " : ", was ", difference.want);
  if (!difference.index.empty()) text = concat("at ", difference.index, " ", text);
  if (difference.differing > 1)
    text += concat(" (", difference.differing, " of ", difference.total, " elements differ)");
  return text;
}

std::string signatureText(const Observable& value, const Difference& difference) {
  if (value.kind != Observable::Kind::argumentCount && value.kind != Observable::Kind::resultCount)
    return concat(rootText(value), " ", differenceText(difference));
  return concat("AFTER has ", difference.got, " ", rootText(value), difference.got == "1" ? "" : "s", ", BEFORE has ",
                difference.want);
}

}  // namespace

std::string_view kindName(FindingKind kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"wrong value", "wrong shape", "missing value", "new unspecified value", "different calls", "changed signature",
       "new error", "missing error", "wrong error", "undefined behavior", "false declared type", "ill-formed op",
       "failed check", "failed RUN line", "pass failure", "crash", "hang", "test"});
  static_assert(kNames.size() == static_cast<size_t>(FindingKind::test) + 1);
  return kNames[static_cast<size_t>(kind)];
}

std::string headline(const Finding& finding) {
  return concat(kindName(finding.kind), finding.needsSpecial ? " through special values" : "",
                finding.op.empty() ? "" : " in ", finding.op);
}

std::string observableText(const Observable& value) {
  std::string text = rootText(value);
  for (const Observable::Part& part : value.parts) text = concat(partText(part), " of ", text);
  return text;
}

std::string findingText(const Finding& finding, bool isOfBackend) {
  if (finding.kind == FindingKind::changedSignature)
    return "the signature changed: " + signatureText(*finding.value, *finding.difference);
  if (finding.value) {
    const std::string value = observableText(*finding.value);
    if (finding.difference) return concat(value, " ", differenceText(*finding.difference, isOfBackend));
    if (finding.kind == FindingKind::missingValue) return value + (isOfBackend ? " is missing" : " is gone");
    return finding.kind == FindingKind::unspecifiedValue ? value + " is no longer specified" : value;
  }
  if (finding.kind == FindingKind::test) return "the command exits with 0";
  return concat(finding.location.file.empty() ? "" : concat(finding.location, ": "),
                finding.op.empty() ? "" : concat("'", finding.op, "': "), finding.message);
}

std::string notesText(const std::vector<Note>& notes) {
  std::string text;
  for (const Note& note : notes) text += concat(note.location, ": note: ", note.text, "\n");
  return text;
}

}  // namespace assay::reports
