// A Flex op is one of TensorFlow's. Its options are a FlexBuffer of the op's name and its NodeDef, a protocol buffer.
#include <flatbuffers/flexbuffers.h>
#include <mlir/AsmParser/AsmParser.h>
#include <protozero/pbf_reader.hpp>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/tflite/options.h"

namespace assay::ir::tflite {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr pbf_wire_type kBytes = pbf_wire_type::length_delimited;
constexpr pbf_wire_type kVarint = pbf_wire_type::varint;

// The fields of an AttrValue, and of the list that one may hold.
enum Field : uint8_t { list = 1, string, integer, real, boolean, dataType, shape };

// By TensorFlow's numbers, from 1.
constexpr std::array kDataTypes{"float",  "double",    "int32",   "uint8",   "int16",  "int8",
                                "string", "complex64", "int64",   "bool",    "qint8",  "quint8",
                                "qint32", "bfloat16",  "qint16",  "quint16", "uint16", "complex128",
                                "half",   "resource",  "variant", "uint32",  "uint64"};

mlir::Attribute shapeOf(pbf_reader proto, mlir::MLIRContext* context) {
  llvm::SmallVector<std::string> sizes;
  while (proto.next()) {
    if (proto.tag_and_type() == tag_and_type(2, kBytes)) {
      pbf_reader dimension = proto.get_message();
      const int64_t size = dimension.next(1, kVarint) ? dimension.get_int64() : 0;
      sizes.push_back(size < 0 ? "?" : std::to_string(size));
    } else if (proto.tag_and_type() == tag_and_type(3, kVarint)) {
      if (proto.get_bool()) return opaqueAttribute(context, "tf_type", "shape<*>");
    } else {
      proto.skip();
    }
  }
  return opaqueAttribute(context, "tf_type", "shape<" + llvm::join(sizes, "x") + ">");
}

// Null if it is of no kind that we know.
mlir::Attribute numberOf(uint32_t field, int64_t number, mlir::Builder& builder) {
  if (field == integer) return builder.getI64IntegerAttr(number);
  if (field == boolean) return builder.getBoolAttr(number != 0);
  if (field != dataType || number < 1 || number > std::ssize(kDataTypes)) return nullptr;
  return mlir::TypeAttr::get(
      mlir::parseType(tensorFlowElementType(kDataTypes[number - 1])->name(), builder.getContext()));
}

// What each field holds, packed or not. A tensor or a function is null.
llvm::SmallVector<mlir::Attribute> valuesOf(pbf_reader proto, bool isInList, mlir::Builder& builder) {
  llvm::SmallVector<mlir::Attribute> values;
  while (proto.next()) {
    const uint32_t field = proto.tag();
    if (proto.wire_type() == kVarint) {
      values.push_back(numberOf(field, proto.get_int64(), builder));
    } else if (proto.tag_and_type() == tag_and_type(real, pbf_wire_type::fixed32)) {
      values.push_back(builder.getF32FloatAttr(proto.get_float()));
    } else if (proto.wire_type() != kBytes || field > shape || (field == list && isInList)) {
      return {nullptr};
    } else if (field == list) {
      const llvm::SmallVector<mlir::Attribute> items = valuesOf(proto.get_message(), true, builder);
      values.push_back(llvm::is_contained(items, nullptr) ? nullptr : builder.getArrayAttr(items));
    } else if (field == string) {
      values.push_back(builder.getStringAttr(proto.get_string()));
    } else if (field == shape) {
      values.push_back(shapeOf(proto.get_message(), builder.getContext()));
    } else if (field == real) {
      for (const float number : proto.get_packed_float()) values.push_back(builder.getF32FloatAttr(number));
    } else {
      for (const int64_t number : proto.get_packed_int64()) values.push_back(numberOf(field, number, builder));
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
  for (pbf_reader proto(node); proto.next(5, kBytes);) {
    const protozero::data_view entry = proto.get_view();
    pbf_reader key(entry);
    pbf_reader value(entry);
    if (!key.next(1, kBytes) || !value.next(2, kBytes)) return false;
    const std::string attribute = key.get_string();
    if (attribute.empty() || attribute.starts_with('_')) continue;  // TensorFlow's notes to itself
    const llvm::SmallVector<mlir::Attribute> values = valuesOf(value.get_message(), false, builder);
    if (values.size() != 1 || !values[0]) return false;
    attributes.set(attribute, values[0]);
  }
  op.name = mlir::OperationName("tf." + name, op.getContext());
  op.addAttributes(attributes);
  return true;
} catch (const protozero::exception&) {
  invalid("the NodeDef of a Flex op is damaged");
}

}  // namespace assay::ir::tflite
