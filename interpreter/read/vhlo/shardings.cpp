// Shardy's attributes, by the codes that its bytecode gives them.
#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/vhlo/fields.h"

namespace assay::ir {
namespace {

// Lists may name one long list many times over.
constexpr size_t kMostBytes = 1 << 20;

// An attribute within another is written without its kind.
std::string stripped(mlir::Attribute attribute, llvm::StringRef kind) {
  const auto opaque = mlir::dyn_cast<mlir::OpaqueAttr>(attribute);
  llvm::StringRef text = opaque ? opaque.getAttrData() : "";
  verify(text.consume_front(kind), "a sharding lacks its ", kind);
  return text.str();
}

std::string listOf(Fields& fields, llvm::StringRef kind) {
  std::string text;
  for (const mlir::Attribute item : fields.list(&Fields::attribute)) {
    text += (text.empty() ? "" : ", ") + stripped(item, kind);
    verify(text.size() < kMostBytes, "a sharding is longer than ", kMostBytes, " bytes");
  }
  return text;
}

std::string manualAxes(Fields& fields) {
  const std::vector<std::string> names =
      fields.list([](Fields& list) { return quoted(wrap(list.attribute(), "an axis").as<std::string>()); });
  return "manual_axes{" + llvm::join(names, ", ") + "}";
}

std::string meshAxis(Fields& fields) {
  const std::string name = quoted(fields.string());
  return concat("mesh_axis", name, "=", fields.integer());
}

std::string mesh(Fields& fields) {
  const std::string axes = listOf(fields, "mesh_axis");
  const Ints devices = fields.integers();
  return concat("mesh<[", axes, "]", devices.empty() ? "" : concat(", device_ids=", devices), ">");
}

std::string subAxis(Fields& fields) {
  const int64_t before = fields.integer();
  return concat("sub_axis_info(", before, ")", fields.integer());
}

std::string axis(Fields& fields) {
  const std::string name = quoted(fields.string());
  const mlir::Attribute part = fields.optionalAttribute();
  return concat("axis_ref", name, part ? ":" + stripped(part, "sub_axis_info") : "");
}

// The lowest bit of the priority says whether there is one.
std::string dimension(Fields& fields) {
  std::string axes = listOf(fields, "axis_ref");
  if (!fields.boolean()) axes += axes.empty() ? "?" : ", ?";
  const uint64_t priority = fields.number();
  return concat("dimension_sharding{", axes, "}", (priority & 1) != 0 ? concat("p", priority >> 1) : "");
}

std::string sharding(Fields& fields, bool hasUnreduced) {
  const mlir::Attribute mesh = fields.attribute();
  std::string text = "sharding<";
  if (mlir::isa<mlir::FlatSymbolRefAttr>(mesh)) {
    llvm::raw_string_ostream(text) << mesh;
  } else {
    text += "mesh" + stripped(mesh, "mesh");
  }
  text += ", [" + listOf(fields, "dimension_sharding") + "]";
  const auto appendAxes = [&](std::string_view role) {
    if (const std::string axes = listOf(fields, "axis_ref"); !axes.empty()) text += concat(", ", role, "={", axes, "}");
  };
  appendAxes("replicated");
  if (hasUnreduced) appendAxes("unreduced");
  return text + ">";
}

// They are called i to z, and then z_1 and so on.
std::string factor(int64_t index) {
  constexpr int64_t kLast = 'z' - 'i';
  return index >= 0 && index <= kLast ? std::string(1, static_cast<char>('i' + index)) : concat("z_", index - kLast);
}

std::string factors(Fields& fields, llvm::StringRef separator) {
  return llvm::join(fields.list([](Fields& list) { return factor(list.integer()); }), separator);
}

std::string rule(Fields& fields) {
  std::vector<std::string> sizes;
  for (const int64_t size : fields.integers()) sizes.push_back(concat(factor(std::ssize(sizes)), "=", size));
  std::string text = "op_sharding_rule<(" + listOf(fields, "tensor_mapping");
  text += ")->(" + listOf(fields, "tensor_mapping") + ")";
  if (!sizes.empty()) text += " {" + llvm::join(sizes, ", ") + "}";
  for (const char* role : {"reduction", "need_replication", "permutation", "blocked_propagation"}) {
    if (const std::string listed = factors(fields, ", "); !listed.empty()) text += concat(" ", role, "={", listed, "}");
  }
  return text + (fields.boolean() ? ", custom>" : ">");
}

std::string spelling(Fields& fields) {
  switch (const uint64_t code = fields.number()) {
    case 0:
      return manualAxes(fields);
    case 1:
      return meshAxis(fields);
    case 2:
      return mesh(fields);
    case 3:
      return subAxis(fields);
    case 4:
      return axis(fields);
    case 5:
      return dimension(fields);
    case 6:
      return sharding(fields, /*hasUnreduced=*/false);
    case 8:
      return "dim_mapping" + factors(fields, "");
    case 9:
      return "tensor_mapping[" + listOf(fields, "dim_mapping") + "]";
    case 10:
      return rule(fields);
    case 15:
      return sharding(fields, /*hasUnreduced=*/true);
    case 7:
    case 16:
      return "sharding_per_value<[" + listOf(fields, "sharding") + "]>";
    default:
      unsupported("the attribute of Shardy with the code ", code, " is not supported");
  }
}

}  // namespace

mlir::Attribute sdyAttribute(Fields& fields) { return opaqueAttribute(fields.context(), "sdy", spelling(fields)); }

}  // namespace assay::ir
