// Sorts failures into groups that look like one bug each.
#pragma once

#include <deque>

#include "harness/fuzz/campaign/traced.h"
#include "harness/reduce/failure.h"

namespace assay::fuzz {

struct Group {
  // Without a file or seeds.
  static Group of(const Traced& program, const Failure& failure, std::string pass);

  // One line, which tells it from the others.
  std::string signature() const;

  FindingKind kind = FindingKind::wrongValue;
  bool needsSpecial = false;
  std::string pass;     // the guilty one, where there are several
  std::string message;  // where an error's message tells the bug
  Marks ops;            // of the reduced program, where none does
  std::string detail;   // the first line on that program's failure
  std::string file;
  bool isKnown = false;  // its file was given, and not found
  std::vector<uint64_t> seeds;
};

class Groups {
 public:
  // Gives a program's failure in the pass of that name, if it has one.
  using Ask = std::function<std::optional<Failure>(const std::string& program, const std::string& pass)>;

  // The group with this error's message, or whose ops in the program fail in this way without its other ops. If they
  // do so in the group's pass too, that may be another: many passes run the same folders.
  Group* find(const Traced& program, const Failure& failure, const std::string& pass, const Ask& ask);
  // The one that it is, which may be an earlier one.
  Group& add(Group group);

  // Those with seeds, the largest first.
  std::vector<Group> sorted() const;

 private:
  std::deque<Group> groups_;
};

}  // namespace assay::fuzz
