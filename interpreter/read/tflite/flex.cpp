// A Flex op is one of TensorFlow's. Its options are a FlexBuffer of the op's name and its NodeDef, a protocol buffer.
#include <flatbuffers/flexbuffers.h>
#include <mlir/AsmParser/AsmParser.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/tflite/options.h"
#include "interpreter/value/protobuf.h"

namespace assay::ir::tflite {
namespace {

using protobuf::Message;

// The fields of an AttrValue, and of the list that one may hold.
enum Field : uint8_t { list = 1, string, integer, real, boolean, dataType, shape };

// By TensorFlow's numbers, from 1.
constexpr std::array kDataTypes{"float",  "double",    "int32",   "uint8",   "int16",  "int8",
                                "string", "complex64", "int64",   "bool",    "qint8",  "quint8",
                                "qint32", "bfloat16",  "qint16",  "quint16", "uint16", "complex128",
                                "half",   "resource",  "variant", "uint32",  "uint64"};

mlir::Attribute shapeOf(const Message& proto, mlir::MLIRContext* context) {
  if (proto.integer(3) != 0) return opaqueAttribute(context, "tf_type", "shape<*>");
  llvm::SmallVector<std::string> sizes;
  for (const std::string_view dimension : proto.strings(2)) {
    const int64_t size = Message(dimension).integer(1);
    sizes.push_back(size < 0 ? "?" : std::to_string(size));
  }
  return opaqueAttribute(context, "tf_type", "shape<" + llvm::join(sizes, "x") + ">");
}

// Null if it is of no kind that we know.
mlir::Attribute numberOf(uint64_t field, int64_t number, mlir::Builder& builder) {
  if (field == integer) return builder.getI64IntegerAttr(number);
  if (field == boolean) return builder.getBoolAttr(number != 0);
  if (field != dataType || number < 1 || number > std::ssize(kDataTypes)) return nullptr;
  return mlir::TypeAttr::get(
      mlir::parseType(tensorFlowElementType(kDataTypes[number - 1])->name(), builder.getContext()));
}

// What each field holds, packed or not. A tensor or a function is null.
llvm::SmallVector<mlir::Attribute> valuesOf(const Message& proto, bool isInList, mlir::Builder& builder) {
  llvm::SmallVector<mlir::Attribute> values;
  for (const auto& [field, payload] : proto.fields()) {
    if (field > shape || (field == list && isInList)) return {nullptr};
    if (field == list) {
      const llvm::SmallVector<mlir::Attribute> items = valuesOf(Message(payload), true, builder);
      values.push_back(llvm::is_contained(items, nullptr) ? nullptr : builder.getArrayAttr(items));
    } else if (field == string) {
      values.push_back(builder.getStringAttr(llvm::StringRef(payload)));
    } else if (field == shape) {
      values.push_back(shapeOf(Message(payload), builder.getContext()));
    } else if (field == real) {
      for (const float number : protobuf::floatsIn(payload)) values.push_back(builder.getF32FloatAttr(number));
    } else {
      for (const int64_t number : protobuf::integersIn(payload)) values.push_back(numberOf(field, number, builder));
    }
  }
  return values;
}

}  // namespace

bool becomeFlexOp(std::string_view options, mlir::OperationState& op) try {
  // FlexBuffers' verifier wants the alignment that the file need not give it.
  const std::vector<uint8_t> bytes(options.begin(), options.end());
  std::vector<uint8_t> seen;
  verify(flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &seen), "the options of a Flex op are damaged");
  const flexbuffers::Vector parts = flexbuffers::GetRoot(bytes).AsVector();
  const std::string name = parts[0].AsString().str();
  const std::string node = parts[1].AsString().str();
  verify(!name.empty() && llvm::all_of(name, llvm::isPrint), "the options of a Flex op do not name it");

  mlir::Builder builder(op.getContext());
  mlir::NamedAttrList attributes;
  for (const std::string_view pair : Message(node).strings(5)) {
    const Message entry(pair);
    const std::string_view attribute = entry.string(1);
    if (attribute.empty() || attribute.starts_with('_')) continue;  // TensorFlow's notes to itself
    const llvm::SmallVector<mlir::Attribute> values = valuesOf(Message(entry.string(2)), false, builder);
    if (values.size() != 1 || !values[0]) return false;
    attributes.set(attribute, values[0]);
  }
  op.name = mlir::OperationName("tf." + name, op.getContext());
  op.addAttributes(attributes);
  return true;
} catch (const Error& error) {
  if (error.kind != ErrorKind::runtime) throw;
  invalid("the NodeDef of a Flex op is damaged");
}

}  // namespace assay::ir::tflite
