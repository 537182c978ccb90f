// The API's views of a module: Program and Op.
#include "harness/api/boundary.h"
#include "harness/inputs/entry.h"
#include "interpreter/read/load.h"

namespace assay::v1 {
namespace {

template <class Read>
auto reading(const Program& program, const Read& read) {
  auto& state = Access::unwrap(program);
  const std::scoped_lock lock(state.mutex);
  return guardedDeep([&] { return read(*state.module); });
}

}  // namespace

// Freeing a module recurses on its regions.
Program::State::~State() {
  try {
    onLargeStack([&] { module.reset(); });
  } catch (const assay::Error&) {
    module.reset();
  }
}

Program::Program(std::shared_ptr<State> state) : state_(std::move(state)) {}

Program Program::load(const std::string& path) {
  return Program(guardedDeep([&] {
    auto state = std::make_shared<State>();
    state->module = ir::loadFile(path);
    return state;
  }));
}

Program Program::parse(std::string_view text, const std::string& name) {
  return Program(guardedDeep([&] {
    auto state = std::make_shared<State>();
    state->module = ir::load({name, text});
    return state;
  }));
}

std::vector<std::string> Program::functions() const {
  return reading(*this, [](const ir::Module& module) {
    std::vector<std::string> names;
    for (const ir::Function function : module.functions()) names.emplace_back(function.symbol());
    return names;
  });
}

std::vector<Type> Program::inputTypes(std::string_view function) const {
  return reading(*this,
                 [&](const ir::Module& module) { return wrapAll(assay::inputTypes(findEntry(module, function))); });
}

std::vector<Type> Program::resultTypes(std::string_view function) const {
  return reading(*this, [&](const ir::Module& module) { return wrapAll(findEntry(module, function).resultTypes()); });
}

std::string Op::name() const { return std::string(ir::Op(op_).name()); }

Location Op::location() const { return wrap(ir::Op(op_).location()); }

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
