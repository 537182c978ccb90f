// Tells an element that is wrong from one that differs only by rounding. docs/design/floats.md gives the rule.
#pragma once

#include <array>
#include <functional>

#include "checkers/finding.h"
#include "interpreter/value/tensor.h"

namespace assay {

// Of one element, from the best to the worst. Of several, it is the worst of theirs.
enum class Agreement : uint8_t {
  identical,
  rounding,  // or a tolerance that the user has stated
  quantization,

  // It differs, and was not compared.
  open,      // BEFORE does not promise it
  excused,   // it depends on a special value for which nothing is promised
  clipped,   // it depends on a value outside the range that AFTER was quantized for
  unstable,  // rounding alone can move it that far, as when it flips a comparison

  // A finding.
  special,  // it depends on a special input, or is the other zero
  wrong,
};

enum class Party : uint8_t { before, after };

// How else a program was run on the same input.
enum class Variation : uint8_t {
  wide,      // with every float computed in f64; see ir::widened
  jittered,  // with every rounded value moved by a few units in its last place
  loose,     // BEFORE alone, with exact values moved too, and equal ones apart
  licensed,  // with other results where an op may give several
};

// What is allowed whatever the variations show.
struct Room {
  double rtol = 0;
  double atol = 0;
  bool signedZeros = true;
  bool exactIntegers = false;  // no rounding excuses an integer or a boolean

  // Set if AFTER is an engine, which has no variations.
  struct Engine {
    double inputSize = 0;    // of the numbers that may have cancelled in it
    int leastPrecision = 0;  // of the floats that the program computes, in bits
  };
  std::optional<Engine> engine;
};

struct Judgement {
  Agreement agreement = Agreement::identical;
  FindingKind kind = FindingKind::wrongValue;
  std::optional<Difference> difference;  // at the first element that agrees least
  double allowed = 0;                    // the error that rounding explains there
};

// Holds one value of AFTER against that of BEFORE. Each element that differs is wrong until something explains it.
class ResultJudge {
 public:
  // Neither tensor may hold handles. A quantized one stands for its real values.
  ResultJudge(const Tensor& before, const Tensor& after, const Room& room = {});

  // What a party gave in a variation. An absent tensor tells nothing.
  void note(Party party, Variation variation, const Tensor& value);

  // Each takes a test of an element's position in row-major order.
  using Test = std::function<bool(int64_t)>;
  // The noise in these elements is that of quantization, however large it is.
  void noteQuantized(const Test& depends);
  // Makes the elements that are findings, or unstable, no worse than `agreement`. With `rangeOnly`, it spares those
  // whose difference stays when nothing overflows or underflows.
  void lower(Agreement agreement, const Test& depends, bool rangeOnly = false);

  // Whether an element that is not yet explained stands at `agreement`.
  bool has(Agreement agreement) const;
  // Whether loose variations might explain one.
  bool wantsLoose() const;

  Judgement judgement() const;
  // One for each element, or one for all. None if the tensors are identical.
  const std::vector<Agreement>& agreements() const { return agreements_; }

 private:
  enum class Gap : uint8_t {
    distance,    // between finite floats
    zeroSign,    // of two zeros
    finiteness,  // a float is NaN or infinite
    exact,       // between integers, booleans or strings
    shape,
    type,
    promise,  // AFTER leaves more open than BEFORE
  };

  // An element that differs, and how far each kind of variation has moved it. Without a distance, 1 is far enough.
  struct Suspect {
    int64_t at = 0;
    Gap gap = Gap::distance;
    bool isQuantized = false;
    bool isLicensed = false;  // a licensed variation moves it
    Agreement ceiling = Agreement::wrong;
    double distance = 1;
    double size = 0;
    std::array<double, 2> error{};  // from the wide value, by party
    std::array<double, 2> jitter{};
    double loose = 0;
  };

  void findSuspects();
  std::optional<Suspect> suspectAt(int64_t at) const;
  double movement(const Suspect& suspect, Party party, Variation variation, const Tensor& value) const;
  // The room that rounding the result itself gives, that BEFORE's noise gives, and that both programs' noise gives.
  double leastRoom(const Suspect& suspect) const;
  double ownRoom(const Suspect& suspect) const;
  double fullRoom(const Suspect& suspect) const;
  // Loose variations also part ties, so that they explain no more than this of an engine.
  double mostLooseRoom(const Suspect& suspect) const;
  Agreement gradeDistance(const Suspect& suspect) const;
  Agreement grade(const Suspect& suspect) const;
  bool isExplained(const Suspect& suspect) const { return agreements_[suspect.at] <= Agreement::quantization; }
  void regrade();

  std::array<Tensor, 2> values_;  // by party; real where they were quantized
  Room room_;
  double unit_ = 0;   // the unit roundoff
  double tiny_ = 0;   // the smallest normal number
  double steps_ = 0;  // the room of a quantized result
  double typicalSize_ = 0;
  std::vector<Suspect> suspects_;  // in order, and only those that are not yet explained
  std::vector<Agreement> agreements_;
};

// The median size of the finite floats that are not zero; 0 if there are none.
double typicalSize(const Tensor& x);

}  // namespace assay
