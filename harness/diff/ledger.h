// Counts, for each element of each value, the inputs on which it was compared and those on which it could not be.
#pragma once

#include <functional>
#include <map>

#include "harness/diff/trial.h"
#include "reports/conclusion.h"

namespace assay {

class Ledger {
 public:
  // A value that too few inputs have compared.
  struct Gap {
    reports::Doubt doubt;
    Observable value;
  };

  // The trial must have been compared.
  void add(const Trial& trial);

  // With `isGiven` there are no other inputs to wait for, so one comparison is enough.
  // NaN is no evidence, except in a value of which `isNaNDue` says so.
  std::optional<Gap> gap(bool isGiven, const std::function<bool(const Observable&)>& isNaNDue) const;
  // The values with elements that BEFORE left open on every input, unless AFTER always gave the same there.
  std::vector<Observable> alwaysOpen() const;

 private:
  // Of inputs, for one element.
  struct Counts {
    int64_t compared = 0;
    int64_t clipped = 0;
    int64_t unstable = 0;
    int64_t free = 0;  // where it differed, and was no mere filler
  };

  struct Account {
    void add(const Tensor& value, const std::vector<Agreement>& agreements);
    bool isFiller(const Tensor& value, int64_t at);
    reports::Doubt doubt(bool isGiven) const;

    int inputs = 0;
    int comparing = 0;  // inputs that compared a number in it
    // Inputs that compared none, and why.
    int open = 0;
    int excused = 0;
    int onlyNaN = 0;
    int partlyOpen = 0;
    bool differsWhereOpen = false;
    Tensor first;
    Tensor filler;            // the first open element, once it is pooled
    bool isPooled = false;    // its elements are not the same from one input to the next, and share one count
    int64_t allCompared = 0;  // inputs that compared every element, and are not among the counts
    std::vector<Counts> counts;
  };

  std::map<Observable, Account> accounts_;
};

}  // namespace assay
