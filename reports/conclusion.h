// What came of comparing two functions, or a function's runs on two engines, and the words for it.
#pragma once

#include "interpreter/value/tensor.h"
#include "reports/result.h"

namespace assay::reports {

// Why a comparison is inconclusive.
enum class Doubt : uint8_t {
  none,
  noCounterpart,
  changedSignature,
  // Too few inputs compared a value, because
  unstable,       // rounding alone can explain the example
  mostlyClipped,  // they lie outside the range that AFTER was quantized for
  unspecified,    // BEFORE leaves it open
  specialOnly,    // it depends on special values for which nothing is promised
  onlyNaN,
  unseenObject,  // it is one such as a dataset

  newRead,  // of an argument that a caller of BEFORE need not have filled
  tooFewInputs,
  givenInputRaises,
  noInput,
  loweredOp,  // an unknown op is gone, so the example may mean nothing
  layer,      // of a conversion, whose fault says why
  drift,      // of quantized values, where no op is wrong alone
};

enum class Evidence : uint8_t { sampled, provedForFinite, proved };

// A difference, and the input that shows it.
struct Example {
  Finding finding;
  Tensors inputs;
  // The value that differs, if one does.
  Tensor before;
  Tensor after;
  bool isOfBackend = false;  // BEFORE is the oracle, and AFTER a backend
};

// A block that no input entered.
struct MissedBranch {
  bool isInAfter = false;
  std::string function;  // whose body it is, or else
  std::string op;        // in whose region it lies
  int line = 0;
};

enum class Side : uint8_t { below, on, above };

// A side of a comparison or a clamp that no input was on.
struct UnseenSide {
  bool isInAfter = false;
  std::string op;
  int line = 0;
  int operand = 0;
  Side side = Side::on;
  std::optional<int> other;  // the operand that it is held against, or else
  double bend = 0;

  auto operator<=>(const UnseenSide&) const = default;
};

// Counts of distinct inputs.
struct Coverage {
  int compared = 0;
  int withinRounding = 0;
  int withinQuantization = 0;
  // Those on which some elements could not be compared.
  int unspecified = 0;
  int special = 0;
  int clipped = 0;
  int unstable = 0;
  int unfinished = 0;  // outsized ones on which AFTER met a limit; they are not among those compared

  std::vector<Observable> open;  // values with elements that BEFORE never promised, and that differed
  bool hasBranches = false;
  std::vector<MissedBranch> missed;
  std::vector<UnseenSide> unseenSides;
};

// The search for the first op at which an engine parts from the oracle.
struct Divergence {
  Location location;  // of the op, or of the function if none was found
  std::string op;
  std::optional<Finding> fault;  // of that op
  bool isAlone = false;          // it is wrong by itself, not just after the ops before it

  bool wasSearched = true;  // the function is a straight line of ops
  bool ranOutOfTime = false;
  size_t agreeing = 0;
  size_t untried = 0;
};

struct Conclusion {
  Status status = Status::pass;
  Doubt doubt = Doubt::none;
  // Of a pass, it is one that needs special values.
  std::optional<Example> example;
  // What stopped the comparison; or with a doubt, what BEFORE raises.
  std::optional<Error> error;
  std::optional<Observable> uncompared;
  std::string loweredOp;
  std::optional<Divergence> divergence;
  std::optional<Conversion> conversion;
  Coverage coverage;
  Evidence evidence = Evidence::sampled;  // of a pass
  bool isOfBackend = false;
  decltype(CaseResult::ops) ops;
};

Conclusion inconclusive(Doubt doubt);
Conclusion stoppedBy(const Error& error);
// AFTER has this fault, whatever the input.
Conclusion illFormed(const Error& fault);

// One line.
std::string reasonOf(const Conclusion& conclusion);
// The inputs, and the value that differs on both sides; each line is indented and ended.
std::string exampleText(const Example& example);

void recordConclusion(const Conclusion& conclusion, CaseResult& result);
// Adds the op and a note to the result of a case that has failed on a backend.
void recordDivergence(const Divergence& divergence, CaseResult& result);
// Makes such a result inconclusive.
void recordDrift(CaseResult& result);

}  // namespace assay::reports
