#include "interpreter/exec/op_view.h"

#include <algorithm>

#include "interpreter/exec/code.h"
#include "interpreter/exec/program.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

[[noreturn]] void refuseCallee(ir::Op caller, const std::string& callee) {
  while (caller.name() != "builtin.module") caller = caller.parent();
  std::vector<std::string> names;
  for (const ir::Op op : caller.regions()[0].blocks()[0].ops()) {
    const ir::Attribute name = op.attribute("sym_name");
    if (name && name.kind() == ir::Attribute::Kind::string) names.push_back("@" + name.as<std::string>());
  }
  invalid("the module has no function @", callee, suggestion("@" + callee, names));
}

}  // namespace

OpView::OpView(Program& program, Step& step)
    : program_(program), step_(step), attributes_(step.op.attributes()), read_(attributes_.size()) {}

ir::Op OpView::op() const { return step_.op; }

size_t OpView::operandCount() const { return step_.operands.size(); }

size_t OpView::resultCount() const { return step_.results.types.size(); }

const Type& OpView::operandType(size_t index) const {
  if (index >= operandCount()) invalid("has only ", counted(operandCount(), "operand"));
  return *step_.operandTypes[index];
}

const Type& OpView::resultType(size_t index) const {
  if (index >= resultCount()) invalid("has only ", counted(resultCount(), "result"));
  return *step_.results.types[index];
}

ir::Attribute OpView::find(std::string_view name) {
  const ir::Attribute found = ir::findAttribute(attributes_, name);
  // The same name as a property and as an attribute counts as read only where both agree.
  for (size_t i = 0; i < attributes_.size(); ++i) {
    if (attributes_[i].impl() == found.impl() && attributes_[i].name() == name) read_[i] = true;
  }
  return found;
}

size_t OpView::choice(std::string_view name, std::initializer_list<std::string_view> cases, std::string_view fallback) {
  const std::string value = fallback.empty() ? attr<std::string>(name) : attr(name, std::string(fallback));
  const auto* found = std::ranges::find(cases, value);
  if (found != cases.end()) return found - cases.begin();
  std::string listed;
  for (const std::string_view one : cases) listed += concat(listed.empty() ? "" : ", ", one);
  invalid("the attribute '", name, "' must be one of ", listed, ", got ", quoted(value));
}

void OpView::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) find(name);
}

Routine OpView::function(const ir::Attribute& symbol) const {
  const ir::Op callee = step_.op.lookup(symbol);
  if (!callee) refuseCallee(step_.op, symbol.as<std::string>());
  return function(ir::Function(callee));
}

Routine OpView::function(ir::Function callee) const { return program_.routine(callee); }

size_t OpView::regionCount() const { return step_.regions.size(); }

Routine OpView::region(size_t index) {
  if (index >= regionCount()) invalid("has only ", counted(regionCount(), "region"));
  verify(!step_.regions[index].blocks.empty(), "region ", index, " is empty");
  readRegions_ = true;
  return Routine(step_.regions[index]);
}

std::vector<ir::Attribute> OpView::unreadAttributes() const {
  std::vector<ir::Attribute> unread;
  for (size_t i = 0; i < attributes_.size(); ++i) {
    if (!read_[i]) unread.push_back(attributes_[i]);
  }
  return unread;
}

}  // namespace assay
