// The cases that are known not to pass: a line of `status id  # reason` for each, sorted by id.
#pragma once

#include <functional>
#include <stdexcept>

#include "reports/result.h"

namespace assay::reports {

struct BaselineError : std::runtime_error {
  BaselineError(int line, const std::string& message) : std::runtime_error(message), line(line) {}
  int line;
};

struct Change {
  std::string id;
  Status expected;
  const CaseResult* result;  // none if the case has vanished
};

class Baseline {
 public:
  static Baseline parse(std::string_view text);
  std::string text() const;

  // Notes in each case what was expected of it. A listed case that the report lacks has vanished if it is in scope.
  std::vector<Change> compare(Report& report, const std::function<bool(const std::string& id)>& inScope) const;

  // Entries that do not change keep their reasons and comments.
  void apply(const std::vector<Change>& changes);

 private:
  struct Entry {
    Status status;
    std::string reason;
    std::string comments;  // the lines above it
  };

  std::string heading_;  // the comments before the first blank line
  std::map<std::string, Entry> entries_;
  std::string ending_;  // the comments after the last entry
};

}  // namespace assay::reports
