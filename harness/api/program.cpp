// The API's views of a module: Program and Op.
#include "harness/api/instances.h"
#include "harness/engines/models.h"
#include "harness/inputs/entry.h"
#include "interpreter/ir/origin.h"
#include "interpreter/rewrite/slice.h"

namespace assay::v1 {

Program::Program(std::shared_ptr<State> state) : state_(std::move(state)) {}

Program Program::load(const std::string& path) {
  return Program(guardedDeep([&] { return std::make_shared<State>(openProgram(path)); }));
}

Program Program::parse(std::string_view text, const std::string& name) {
  return Program(guardedDeep([&] { return std::make_shared<State>(ir::sourceOf(name, std::string(text))); }));
}

std::vector<std::string> Program::functions() const {
  return state_->with([](Instance& instance) {
    std::vector<std::string> names;
    for (const ir::Function function : instance.module.functions()) names.emplace_back(function.symbol());
    return names;
  });
}

std::vector<Type> Program::inputTypes(std::string_view function) const {
  return state_->with([&](Instance& instance) { return wrapAll(assay::inputTypes(instance.entry(function))); });
}

std::vector<Type> Program::resultTypes(std::string_view function) const {
  return state_->with([&](Instance& instance) { return wrapAll(instance.entry(function).resultTypes()); });
}

std::string Program::text(std::string_view function) const {
  return state_->with([&](Instance& instance) { return ir::standaloneText(instance.entry(function)); });
}

std::string Op::name() const { return std::string(ir::Op(op_).name()); }

Location Op::location() const { return wrap(ir::Op(op_).location()); }

Location Op::origin() const {
  return guarded([&] { return originAmong(ir::originNotes(ir::Op(op_)), location().file); });
}

std::string Op::tensorName() const {
  return guarded([&] { return ir::tensorName(ir::Op(op_)); });
}

std::vector<Type> Op::resultTypes() const {
  return guarded([&] {
    std::vector<const assay::Type*> types;
    for (const ir::Value result : ir::Op(op_).results()) types.push_back(&result.type());
    return wrapAll(types);
  });
}

template <class T>
std::optional<T> Op::attribute(std::string_view name, std::string_view entry) const {
  return guarded([&]() -> std::optional<T> {
    ir::Attribute found = ir::Op(op_).attribute(name);
    if (found && !entry.empty()) found = found.field(entry);
    if (!found) return std::nullopt;
    if constexpr (std::same_as<T, Tensor>) {
      return Access::wrap(found.as<assay::Tensor>());
    } else {
      return found.as<T>();
    }
  });
}

template std::optional<bool> Op::attribute(std::string_view, std::string_view) const;
template std::optional<int64_t> Op::attribute(std::string_view, std::string_view) const;
template std::optional<double> Op::attribute(std::string_view, std::string_view) const;
template std::optional<std::string> Op::attribute(std::string_view, std::string_view) const;
template std::optional<std::vector<int64_t>> Op::attribute(std::string_view, std::string_view) const;
template std::optional<std::vector<double>> Op::attribute(std::string_view, std::string_view) const;
template std::optional<std::vector<std::string>> Op::attribute(std::string_view, std::string_view) const;
template std::optional<Tensor> Op::attribute(std::string_view, std::string_view) const;

std::optional<std::string> Op::attributeText(std::string_view name) const {
  return guarded([&] {
    const ir::Attribute found = ir::Op(op_).attribute(name);
    return found ? std::optional(found.text()) : std::nullopt;
  });
}

}  // namespace assay::v1
