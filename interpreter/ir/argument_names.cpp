#include "interpreter/ir/argument_names.h"

#include "interpreter/ir/bridge.h"

namespace assay::ir {
namespace {

// Of a string, or of a list of one.
llvm::StringRef textIn(mlir::Attribute attribute) {
  if (const auto list = mlir::dyn_cast_if_present<mlir::ArrayAttr>(attribute); list && list.size() == 1)
    attribute = list[0];
  const auto text = mlir::dyn_cast_if_present<mlir::StringAttr>(attribute);
  return text ? text.getValue() : "";
}

}  // namespace

std::vector<std::vector<std::string>> argumentNames(Function function) {
  const auto lists = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(unwrap(function.attribute("tf.entry_function")));
  llvm::SmallVector<llvm::StringRef> tensors;
  textIn(lists ? lists.get("inputs") : nullptr).split(tensors, ',');
  std::vector<std::vector<std::string>> names(function.argumentTypes().size());
  const auto arguments = unwrap(function)->getRegion(0).getArguments();
  for (size_t i = 0; i < names.size(); ++i) {
    const auto add = [&](llvm::StringRef name) {
      if (!name.empty()) names[i].push_back(name.str());
    };
    for (const char* key : {"tf_saved_model.index_path", "tf._user_specified_name", "jax.arg_info"})
      add(textIn(unwrap(function.argumentAttribute(i, key))));
    if (tensors.size() == names.size()) {
      add(tensors[i]);
      if (tensors[i].consume_back(":0")) add(tensors[i]);
    }
    if (const auto named = i < arguments.size() ? mlir::dyn_cast<mlir::NameLoc>(arguments[i].getLoc()) : nullptr)
      add(named.getName().getValue());
  }
  return names;
}

}  // namespace assay::ir
