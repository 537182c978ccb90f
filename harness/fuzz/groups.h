// Sorts failures into groups that look like one bug each.
#pragma once

#include "harness/fuzz/traced.h"
#include "harness/reduce/failure.h"

namespace assay::fuzz {

struct Group {
  // One line.
  std::string signature() const;

  Failure failure;  // of the reduced program
  Marks ops;        // of that program; none where an error's message tells the bug
  std::string file;
  std::vector<uint64_t> seeds;
};

class Groups {
 public:
  // Gives a program's failure, if it has one.
  using Ask = std::function<std::optional<Failure>(const std::string& program)>;

  // The group with this error's message, or whose ops in the program fail in this way without its other ops.
  Group* find(const Traced& program, const Failure& failure, const Ask& ask);
  // The group of a reduced program. A new one has no seeds yet.
  Group& add(const Traced& reduced, const Failure& failure);

  // The largest first.
  std::vector<Group> sorted() const;

 private:
  std::vector<Group> groups_;
};

}  // namespace assay::fuzz
