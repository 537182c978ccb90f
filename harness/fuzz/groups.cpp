#include "harness/fuzz/groups.h"

#include <algorithm>

#include "interpreter/value/cause.h"
#include "reports/finding.h"

namespace assay::fuzz {
namespace {

// "tf.Mul (float)". An op's kernels for one category mostly share their faults.
std::string roleOf(ir::Op op) {
  const ElementType type = (op.operands().empty() ? op.results() : op.operands())[0].type().element;
  for (const TypeSet category : {kBoolean, kInteger, kReal, kComplex}) {
    if (type.is(category))
      return concat(op.name(), " (", category == kInteger ? "integer" : categoryNames(category)[0], ")");
  }
  return std::string(op.name());
}

// A crash says too little, and a wrong result or type nothing.
bool isToldByMessage(const Failure& failure) {
  const Finding& finding = failure.finding;
  return (finding.kind == FindingKind::passFailure || finding.kind == FindingKind::unexpectedError) &&
         finding.cause != Cause::crashed;
}

bool hasSameMessage(const Failure& a, const Failure& b) {
  return isToldByMessage(a) && a.isLike(b) && a.finding.op == b.finding.op && a.fingerprint == b.fingerprint;
}

}  // namespace

std::string Group::signature() const {
  if (isToldByMessage(failure)) return failure.signature();
  std::string text = reports::headline({.kind = failure.finding.kind, .needsSpecial = failure.finding.needsSpecial});
  for (const std::string& role : ops) text += concat(role == *ops.begin() ? " in " : ", ", role);
  return text;
}

Group* Groups::find(const Traced& program, const Failure& failure, const Ask& ask) {
  const Marks present = program.marks(roleOf);
  for (Group& group : groups_) {
    if (hasSameMessage(failure, group.failure)) return &group;
    if (!group.failure.isLike(failure) || group.ops.empty() || !std::ranges::includes(present, group.ops)) continue;
    const std::optional<std::string> part = program.only([&](ir::Op op) {
      return std::ranges::any_of(marksOf(op, roleOf),
                                 [&](const std::string& role) { return group.ops.contains(role); });
    });
    const std::optional<Failure> alone = part ? ask(*part) : std::nullopt;
    if (alone && alone->isLike(failure)) return &group;
  }
  return nullptr;
}

Group& Groups::add(const Traced& reduced, const Failure& failure) {
  Group group{.failure = failure};
  if (!isToldByMessage(failure)) group.ops = reduced.marks(roleOf);
  const auto known = std::ranges::find_if(groups_, [&](const Group& other) {
    if (isToldByMessage(failure) || isToldByMessage(other.failure)) return hasSameMessage(failure, other.failure);
    return other.failure.isLike(failure) && other.ops == group.ops;
  });
  return known != groups_.end() ? *known : groups_.emplace_back(std::move(group));
}

std::vector<Group> Groups::sorted() const {
  std::vector<Group> groups = groups_;
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.seeds.size(); });
  return groups;
}

}  // namespace assay::fuzz
