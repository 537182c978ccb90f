#include "harness/fuzz/campaign/groups.h"

#include <algorithm>

#include "interpreter/ops/builtin.h"
#include "interpreter/value/cause.h"
#include "reports/finding.h"

namespace assay::fuzz {
namespace {

// "tf.Mul (float)". An op's kernels for one category mostly share their faults.
std::string roleOf(ir::Op op) {
  if (op.operands().empty() && op.results().empty()) return std::string(op.name());
  const ElementType type = (op.operands().empty() ? op.results() : op.operands())[0].type().element;
  for (const TypeSet category : {kBoolean, kInteger, kReal, kComplex}) {
    if (type.is(category))
      return concat(op.name(), " (", category == kInteger ? "integer" : categoryNames(category)[0], ")");
  }
  return std::string(op.name());
}

// Once the pass is known, the types of elements matter little, and so does the arithmetic inside a loop.
std::string outlineOf(ir::Op op) {
  const bool isIncidental = factsOf(op).flow == Flow::elementwise && op.parent().name() != "func.func";
  return isIncidental ? "" : std::string(op.name());
}

Marker markerFor(const std::string& pass) { return pass.empty() ? roleOf : outlineOf; }

// A crash says too little, and a wrong result or type nothing.
bool isToldByMessage(const Failure& failure) {
  const Finding& finding = failure.finding;
  return (finding.kind == FindingKind::passFailure || finding.kind == FindingKind::unexpectedError) &&
         finding.cause != Cause::crashed;
}

}  // namespace

Group Group::of(const Traced& program, const Failure& failure, std::string pass) {
  Group group{failure.finding.kind, failure.finding.needsSpecial, std::move(pass)};
  if (isToldByMessage(failure)) {
    group.message = failure.signature();
  } else {
    group.ops = program.marks(markerFor(group.pass));
    group.ops.erase("");
    group.detail = failure.text.substr(0, failure.text.find('\n'));
  }
  return group;
}

std::string Group::signature() const {
  std::string text = message.empty() ? reports::headline({.kind = kind, .needsSpecial = needsSpecial}) : message;
  for (const std::string& role : ops) text += concat(role == *ops.begin() ? " in " : ", ", role);
  return pass.empty() ? text : concat(pass, ": ", text);
}

Group* Groups::find(const Traced& program, const Failure& failure, const std::string& pass, const Ask& ask) {
  const Group own = Group::of(program, failure, pass);
  for (Group& group : groups_) {
    if (group.signature() == own.signature() && (!pass.empty() || !own.message.empty())) return &group;
  }
  for (Group& group : groups_) {
    if (group.kind != own.kind || group.needsSpecial != own.needsSpecial || group.ops.empty() ||
        !std::ranges::includes(own.ops, group.ops))
      continue;
    const std::optional<std::string> part = program.only([&](ir::Op op) {
      return std::ranges::any_of(marksOf(op, markerFor(pass)),
                                 [&](const std::string& role) { return group.ops.contains(role); });
    });
    const auto failsIn = [&](const std::string& name) {
      const std::optional<Failure> alone = ask(*part, name);
      return alone && alone->isLike(failure);
    };
    if (part && failsIn(group.pass) && (group.pass == pass || failsIn(pass))) return &group;
  }
  return nullptr;
}

Group& Groups::add(Group group) {
  const auto known = std::ranges::find(groups_, group.signature(), &Group::signature);
  return known != groups_.end() ? *known : groups_.emplace_back(std::move(group));
}

std::vector<Group> Groups::sorted() const {
  std::vector<Group> groups;
  std::ranges::copy_if(groups_, std::back_inserter(groups), [](const Group& group) { return !group.seeds.empty(); });
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.seeds.size(); });
  return groups;
}

}  // namespace assay::fuzz
