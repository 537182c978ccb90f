// What a checker found wrong, as data. reports/finding.h puts it into words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interpreter/value/error.h"
#include "interpreter/value/shape.h"

namespace assay {

enum class FindingKind : uint8_t {
  // Of a value.
  wrongValue,
  wrongShape,
  missingValue,
  unspecifiedValue,  // where a specified one is due
  differentCalls,    // of an uninterpreted op
  changedSignature,

  // Of a run.
  unexpectedError,
  missingError,
  wrongError,  // the run raises, as it should, but in other words
  undefinedBehavior,
  falseDeclaredType,
  illFormed,
  failedCheck,

  // Of a tool or an engine.
  failedRunLine,
  passFailure,
  crash,
  hang,  // or any other limit
  test,  // the user's command says that the bug shows
};

// Names a value that a run lets its caller see. Two programs that should agree use the same names.
struct Observable {
  enum class Kind : uint8_t {
    result,     // at `position`
    input,      // the final value of the variable at `position`
    resource,   // the final value of the variable or table called `name`
    callCount,  // of the uninterpreted op `name`
    operand,    // at `position`, in a call of that op

    // What the run prints: its lines without their numbers, and the numbers on the line at `position`, from 1.
    printedText,
    printedFloats,
    printedIntegers,

    // In a signature, like `result`.
    argument,
    argumentCount,
    resultCount,
  };

  // A step into a tuple, list, optional or table.
  struct Part {
    enum class Kind : uint8_t { size, member, item, component, entry };

    bool operator==(const Part&) const = default;
    auto operator<=>(const Part&) const = default;

    Kind kind = Kind::size;
    size_t position = 0;
    std::string key;  // of an entry, as a literal
  };

  bool operator==(const Observable&) const = default;
  auto operator<=>(const Observable&) const = default;

  Kind kind = Kind::result;
  size_t position = 0;
  std::string name;
  std::optional<size_t> call;  // which, if there are several
  std::vector<Part> parts;     // the outermost first
};

// Two elements that differ, as literals. If `differing` is 0 they are two types, or two counts.
struct Difference {
  std::string got;
  std::string want;
  Ints index;
  int64_t differing = 0;
  int64_t total = 0;
};

struct Finding {
  FindingKind kind = FindingKind::wrongValue;
  Location location;
  std::string op;  // at fault, if that is known
  std::optional<Observable> value;
  std::optional<Difference> difference;
  std::string message;        // in the words of the error or the tool that it comes from; for readers, never for logic
  Cause cause{};              // of that error
  bool needsSpecial = false;  // it shows only through NaN, an infinity, -0 or overflow
  std::vector<Note> notes;    // such as the line of Python that the op or the value comes from
};

// What an error amounts to where none was due. That something is unsupported is no finding.
std::optional<Finding> findingOf(const Error& error);

}  // namespace assay
