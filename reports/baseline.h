// What is expected of each case: a line of `status id  | manner  # words` for each, sorted by id.
#pragma once

#include <functional>

#include "reports/result.h"

namespace assay::reports {

// Whether a run was asked to judge the case of this id.
using Scope = std::function<bool(const std::string& id)>;

struct Change {
  std::string id;
  Status expected;
  std::string expectedManner;
  const CaseResult* result;  // none if the case has vanished
  bool isListed = true;
};

class Baseline {
 public:
  // Reads every format that a release has written. `file` is for errors.
  static Baseline parse(std::string_view text, const std::string& file);
  std::string text() const;

  // Notes in the report what was expected of each case, and which have vanished.
  std::vector<Change> compare(Report& report, const Scope& inScope) const;

  // Expects the report's results from now on. Whatever the user wrote stays.
  void update(const Report& report, const Scope& inScope);

  // The first format lists no passing case, and no manner of failing.
  bool isComplete() const { return isComplete_; }
  bool expectsAPass() const;

 private:
  struct Entry {
    std::string id;
    Status status;
    std::string manner;    // empty or `*` for any
    std::string words;     // the user's, after it
    std::string comments;  // the lines above it

    bool admits(const CaseResult& result) const;
    std::string line() const;
  };

  struct Matching {
    std::vector<const Entry*> entries;  // for each case, if it has one
    std::vector<bool> isTaken;          // for each entry
    std::vector<std::string> ids;       // of the entries, as they are spelled today
  };

  Matching match(const Report& report) const;

  bool isComplete_ = true;
  std::string heading_;  // the comments before the first blank line
  std::vector<Entry> entries_;
  std::string ending_;  // the comments after the last entry
};

}  // namespace assay::reports
