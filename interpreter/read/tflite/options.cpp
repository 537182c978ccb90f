#include "interpreter/read/tflite/options.h"

#include <map>

#include <flatbuffers/reflection_generated.h>
#include <tflite/model_bfbs_generated.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/tflite/tensors.h"

namespace assay::ir::tflite {
namespace {

using reflection::Field;

const reflection::Schema& description() { return *reflection::GetSchema(schema::ModelBinarySchema::data()); }

// What the schema says of a table or a field; null if it has no such annotation.
const char* annotation(const auto& described, const char* key) {
  const auto* found = described.attributes() == nullptr ? nullptr : described.attributes()->LookupByKey(key);
  return found == nullptr ? nullptr : found->value()->c_str();
}

// An op's table of options, and which member of which union that is.
struct Layout {
  const reflection::Object* table = nullptr;
  bool isLater = false;
  int64_t member = 0;
};

const Layout& layoutOf(schema::Builtin code) {
  static const auto layouts = [] {
    std::map<std::string, Layout, std::less<>> all{{"", {}}};
    for (const reflection::Enum* kinds : *description().enums()) {
      if (!kinds->name()->string_view().ends_with("Options")) continue;
      const bool isLater = kinds->name()->string_view().ends_with("LaterOptions");
      for (const reflection::EnumVal* member : *kinds->values()) {
        if (member->value() == 0) continue;
        const reflection::Object* table = description().objects()->Get(member->union_type()->index());
        for (const llvm::StringRef op : llvm::split(annotation(*table, "of"), ' '))
          all[op.str()] = {table, isLater, member->value()};
      }
    }
    return all;
  }();
  const auto found = layouts.find(schema::EnumNameBuiltin(code));
  return (found == layouts.end() ? layouts.begin() : found)->second;
}

class OptionReader {
 public:
  // TFLite takes all options to be zero if they are absent.
  OptionReader(File& file, const flatbuffers::Table* table, const Functions& functions, mlir::OperationState& op)
      : file_(file), table_(table), functions_(functions), op_(op), builder_(op.getContext()) {}

  void read(const reflection::Object& layout) {
    std::vector<const Field*> fields(layout.fields()->size());
    for (const Field* field : *layout.fields()) fields[field->id()] = field;
    llvm::SmallVector<std::string> entries;
    for (const Field* field : fields) {
      const llvm::StringRef name = field->name()->string_view();
      if (annotation(*field, "implied") != nullptr) continue;
      if (annotation(*field, "region") != nullptr) {
        for (const int64_t subgraph : integers(*field)) addRegion(function(subgraph));
      } else if (annotation(*field, "entry") != nullptr) {
        const auto texts = llvm::map_to_vector(integers(*field), [](int64_t number) { return std::to_string(number); });
        entries.push_back(name.str() + " = " + (isList(*field) ? "[" + llvm::join(texts, ", ") + "]" : texts[0]));
      } else if (annotation(*field, "omissible") == nullptr || !integers(*field).empty()) {
        op_.addAttribute(name, isList(*field) ? list(*field) : single(*field));
      }
    }
    if (entries.empty()) return;
    const auto [name, kind] = llvm::StringRef(annotation(layout, "record")).split(' ');
    op_.addAttribute(name,
                     dialectAttribute(kind.str() + (kind == "conv" ? "<raw " : "<") + llvm::join(entries, ", ") + ">"));
  }

 private:
  static bool isList(const Field& field) { return field.type()->base_type() == reflection::Vector; }

  template <class T>
  const T* pointer(const Field& field) const {
    return table_ == nullptr ? nullptr : table_->GetPointer<const T*>(field.offset());
  }

  // The items of a list, or the one value.
  template <class T>
  std::vector<T> values(const Field& field) {
    if (isList(field)) return file_.list(pointer<flatbuffers::Vector<T>>(field));
    return {table_ == nullptr ? T{} : table_->GetField(field.offset(), static_cast<T>(field.default_integer()))};
  }

  Ints integers(const Field& field) {
    const auto widened = [](const auto& narrow) { return Ints(narrow.begin(), narrow.end()); };
    switch (isList(field) ? field.type()->element() : field.type()->base_type()) {
      case reflection::Long:
        return values<int64_t>(field);
      case reflection::Int:
      case reflection::UInt:
        return widened(values<int32_t>(field));
      default:
        return widened(values<uint8_t>(field));
    }
  }

  mlir::Attribute dialectAttribute(const std::string& body) {
    return opaqueAttribute(op_.getContext(), op_.name.getDialectNamespace(), body);
  }

  mlir::Attribute enumCase(const Field& field, int64_t value) {
    const reflection::Enum& cases = *description().enums()->Get(field.type()->index());
    const reflection::EnumVal* found = cases.values()->LookupByKey(value);
    if (found == nullptr) unsupported("the value ", value, " of the option ", field.name()->string_view());
    if (cases.name()->string_view().ends_with("Element"))
      return mlir::TypeAttr::get(storageType(static_cast<schema::Element>(value), op_.getContext()));
    const char* keyword = annotation(field, "keyword");
    if (keyword == nullptr) return builder_.getStringAttr(found->name()->string_view());
    return dialectAttribute(concat(keyword, " ", found->name()->string_view()));
  }

  mlir::Attribute single(const Field& field) {
    const reflection::BaseType type = field.type()->base_type();
    if (type == reflection::String) return builder_.getStringAttr(file_.text(pointer<flatbuffers::String>(field)));
    if (type == reflection::Float) return builder_.getF32FloatAttr(values<float>(field)[0]);
    const int64_t value = integers(field)[0];
    if (field.type()->index() >= 0) return enumCase(field, value);
    if (annotation(field, "callee") != nullptr) return mlir::SymbolRefAttr::get(function(value));
    if (annotation(field, "callee_name") != nullptr) return function(value).getSymNameAttr();
    if (type == reflection::Bool) return builder_.getBoolAttr(value != 0);
    return builder_.getIntegerAttr(builder_.getIntegerType(type == reflection::Long ? 64 : 32), value);
  }

  mlir::Attribute list(const Field& field) {
    const reflection::BaseType type = field.type()->element();
    if (type == reflection::Float) return builder_.getF32ArrayAttr(values<float>(field));
    const Ints items = integers(field);
    if (field.type()->index() >= 0)
      return builder_.getArrayAttr(llvm::map_to_vector(items, [&](int64_t item) { return enumCase(field, item); }));
    if (annotation(field, "pairs") != nullptr) {
      verify(items.size() % 2 == 0, "the option ", field.name()->string_view(), " must hold pairs, got ", items);
      return mlir::DenseIntElementsAttr::get(
          mlir::RankedTensorType::get({std::ssize(items) / 2, 2}, builder_.getI64Type()), llvm::ArrayRef(items));
    }
    if (type == reflection::Bool)
      return builder_.getDenseBoolArrayAttr(llvm::SmallVector<bool>(items.begin(), items.end()));
    if (type == reflection::Long) return builder_.getDenseI64ArrayAttr(items);
    return builder_.getI64ArrayAttr(items);
  }

  mlir::func::FuncOp function(int64_t subgraph) const {
    return functions_[checkedIndex(subgraph, functions_.size(), "subgraph")];
  }

  // The branches of a case take no arguments, and the file lists what they use as further operands.
  void addRegion(mlir::func::FuncOp callee) {
    file_.spend(sizeof(int32_t) * (callee.getNumArguments() + callee.getNumResults()));
    mlir::Block& block = op_.addRegion()->emplaceBlock();
    llvm::SmallVector<mlir::Value> arguments;
    if (op_.name.getStringRef() == "stablehlo.case" && !op_.operands.empty()) {
      arguments.assign(op_.operands.begin() + 1, op_.operands.end());
    } else {
      for (const mlir::Type type : callee.getArgumentTypes())
        arguments.push_back(block.addArgument(type, op_.location));
    }
    mlir::OpBuilder inside(op_.getContext());
    inside.setInsertionPointToEnd(&block);
    mlir::OperationState end(op_.location, op_.name.getDialectNamespace() == "tfl" ? "tfl.yield" : "stablehlo.return");
    end.addOperands(mlir::func::CallOp::create(inside, op_.location, callee, arguments).getResults());
    inside.create(end);
  }

  File& file_;
  const flatbuffers::Table* table_;
  const Functions& functions_;
  mlir::OperationState& op_;
  mlir::Builder builder_;
};

void addUnknownOptions(File& file, const flatbuffers::Table& table, size_t known, mlir::OperationState& op) {
  const auto end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table.GetVTable());
  file.spend(end);
  for (size_t field = known; (field + 3) * sizeof(flatbuffers::voffset_t) <= end; ++field) {
    if (table.CheckField((field + 2) * sizeof(flatbuffers::voffset_t)))
      return op.addAttribute(concat("unknown_option_", field), mlir::UnitAttr::get(op.getContext()));
  }
}

}  // namespace

void addOptions(File& file, schema::Builtin code, const schema::Operator& stored, const Functions& functions,
                mlir::OperationState& op) {
  const Layout& layout = layoutOf(code);
  const bool isLater = stored.later_options_type() != schema::LaterOptions::NONE;
  const int member = isLater ? static_cast<int>(stored.later_options_type()) : static_cast<int>(stored.options_type());
  const void* given = isLater ? stored.later_options() : stored.options();
  const auto* table = static_cast<const flatbuffers::Table*>(member == 0 ? nullptr : given);
  const bool isOwn = layout.table != nullptr && layout.isLater == isLater && layout.member == member;
  if (layout.table != nullptr) OptionReader(file, isOwn ? table : nullptr, functions, op).read(*layout.table);
  if (table != nullptr) addUnknownOptions(file, *table, isOwn ? layout.table->fields()->size() : 0, op);
}

}  // namespace assay::ir::tflite
