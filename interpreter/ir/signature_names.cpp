#include "interpreter/ir/signature_names.h"

#include <re2/re2.h>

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

// A leaf of a tree, as in params['w'] or state.step, also goes by its key. A tensor `x:0` also goes by its node.
void add(llvm::StringRef name, std::vector<std::string>& names) {
  if (name.empty()) return;
  static const RE2 kShort(R"(\w+.*\['([^']+)'\]|\w+(?:\[.*\])?(?:\.\w+)*\.([A-Za-z_]\w*)|(.+):0)", RE2::Latin1);
  names.push_back(name.str());
  if (std::array<std::string, 3> parts; RE2::FullMatch(names.back(), kShort, &parts[0], &parts[1], &parts[2]))
    names.push_back(parts[0] + parts[1] + parts[2]);
}

// `list` is "inputs" or "outputs".
void addTensorNames(Function function, llvm::StringRef list, Names& names) {
  const auto lists = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(unwrap(function.attribute("tf.entry_function")));
  llvm::SmallVector<llvm::StringRef> tensors;
  textIn(lists ? lists.get(list) : nullptr).split(tensors, ',');
  for (size_t i = 0; i < names.size() && tensors.size() == names.size(); ++i) add(tensors[i], names[i]);
}

}  // namespace

Names argumentNames(Function function) {
  Names names(function.argumentTypes().size());
  for (size_t i = 0; i < names.size(); ++i) {
    for (const char* key : {"tf_saved_model.index_path", "tf._user_specified_name", "jax.arg_info"})
      add(textIn(unwrap(function.argumentAttribute(i, key))), names[i]);
  }
  addTensorNames(function, "inputs", names);
  const auto arguments = unwrap(function)->getRegion(0).getArguments();
  for (size_t i = 0; i < names.size(); ++i) {
    if (const auto named = i < arguments.size() ? mlir::dyn_cast<mlir::NameLoc>(arguments[i].getLoc()) : nullptr)
      add(named.getName().getValue(), names[i]);
    if (const std::string generic = concat("arg", i); !llvm::is_contained(names[i], generic))
      names[i].push_back(generic);
  }
  return names;
}

// JAX names a lone result "result" and a member of a tuple "result[N]", which say no more than the position does.
Names resultNames(Function function) {
  Names names(function.resultTypes().size());
  for (size_t i = 0; i < names.size(); ++i) {
    add(textIn(unwrap(function.resultAttribute(i, "tf_saved_model.index_path"))), names[i]);
    const llvm::StringRef path = textIn(unwrap(function.resultAttribute(i, "jax.result_info")));
    if (path != "result" && path != concat("result[", i, "]")) add(path, names[i]);
  }
  addTensorNames(function, "outputs", names);
  return names;
}

}  // namespace assay::ir
