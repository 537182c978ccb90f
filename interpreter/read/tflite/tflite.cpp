// Reads a TFLite model as the tfl ops that TensorFlow's importer gives for it.
#include <llvm/ADT/StringSet.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/reader.h"
#include "interpreter/read/tflite/subgraph.h"

namespace assay::ir {
namespace tflite {
namespace {

using Signatures = std::vector<const schema::Signature*>;

// The first subgraph is @main, unless there are several signatures to choose from.
std::string symbolOf(File& file, const schema::Subgraph& graph, size_t index, const Signatures& own, bool hasChoice) {
  if (index == 0 && (own.empty() || !hasChoice)) return "main";
  const std::string_view name = file.text(own.empty() ? graph.name() : own[0]->key());
  return name.empty() ? concat("fn_", index) : std::string(name);
}

// The names of its tensors, and those that the signatures give them.
void nameEntry(File& file, const schema::Subgraph& graph, const Signatures& own, mlir::func::FuncOp function) {
  mlir::Builder builder(function.getContext());
  mlir::NamedAttrList lists;
  for (const bool isInput : {true, false}) {
    const std::vector<int32_t> tensors = file.list(isInput ? graph.inputs() : graph.outputs());
    llvm::DenseMap<int64_t, llvm::SmallVector<llvm::StringRef, 1>> aliases;
    if (!own.empty()) {
      const auto entries = file.list(isInput ? own[0]->inputs() : own[0]->outputs());
      // One tensor may be several of the outputs.
      for (const schema::NamedTensor* named : llvm::reverse(entries))
        aliases[named->tensor()].push_back(file.text(named->name()));
    }
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SmallVector<mlir::DictionaryAttr> attributes;
    for (const int32_t tensor : tensors) {
      names.push_back(file.text(item(graph.tensors(), tensor, "tensor").name()));
      mlir::NamedAttrList path;
      if (auto& left = aliases[tensor]; !left.empty())
        path.append("tf_saved_model.index_path", builder.getStrArrayAttr(left.pop_back_val()));
      attributes.push_back(path.getDictionary(builder.getContext()));
    }
    isInput ? function.setAllArgAttrs(attributes) : function.setAllResultAttrs(attributes);
    if (!llvm::all_of(names, std::mem_fn(&llvm::StringRef::empty)))
      lists.append(isInput ? "inputs" : "outputs", builder.getStringAttr(llvm::join(names, ",")));
  }
  if (!lists.empty()) function->setAttr("tf.entry_function", lists.getDictionary(builder.getContext()));
  const auto keys =
      llvm::map_to_vector(own, [&](const auto* signature) { return llvm::StringRef(file.text(signature->key())); });
  if (!keys.empty()) function->setAttr("tf_saved_model.exported_names", builder.getStrArrayAttr(keys));
}

OwnedModule buildModule(File& file, mlir::MLIRContext* context) {
  for (const char* dialect : {"func", "stablehlo", "tf_type", "tfl"}) context->getOrLoadDialect(dialect);
  const std::vector<const schema::Subgraph*> graphs = file.list(file.model().subgraphs());
  verify(!graphs.empty(), "the TFLite model has no subgraph");
  const Signatures all = file.list(file.model().signatures());
  std::vector<Signatures> signatures(graphs.size());
  for (const schema::Signature* signature : all)
    signatures[checkedIndex(signature->subgraph(), graphs.size(), "subgraph")].push_back(signature);

  const mlir::Location nowhere = mlir::UnknownLoc::get(context);
  OwnedModule module = mlir::ModuleOp::create(nowhere);
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockEnd(module->getBody());
  Functions functions;
  llvm::StringSet<> symbols;
  for (const auto [index, graph] : llvm::enumerate(graphs)) {
    std::string symbol = symbolOf(file, *graph, index, signatures[index], all.size() > 1);
    const bool isEntry = index == 0 || !signatures[index].empty();
    while ((symbol == "main" && !isEntry) || !symbols.insert(symbol).second) symbol += concat("_", index);
    functions.push_back(mlir::func::FuncOp::create(builder, nowhere, symbol, subgraphType(file, *graph, context)));
    isEntry ? nameEntry(file, *graph, signatures[index], functions.back()) : functions.back().setPrivate();
  }
  for (const auto [graph, function] : llvm::zip(graphs, functions)) buildBody(file, *graph, function, functions);
  return module;
}

}  // namespace
}  // namespace tflite

bool isTflite(const Source& source) { return source.text.size() >= 8 && source.text.substr(4, 4) == "TFL3"; }

// The weights are views of the source, or of a copy if nothing owns it.
OwnedModule readTflite(const Source& source, QuietContext& quiet) {
  tflite::File file(source.owner ? source : sourceOf(source.file, std::string(source.text)));
  return tflite::buildModule(file, &quiet.context);
}

}  // namespace assay::ir
