#include "interpreter/read/vhlo/dialects.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/vhlo/fields.h"
#include "interpreter/read/vhlo/properties.h"

namespace assay::ir {
namespace {

struct VersionedDialect : mlir::Dialect {
  explicit VersionedDialect(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<VersionedDialect>()) {
    allowUnknownOperations();
  }
  static llvm::StringLiteral getDialectNamespace() { return "vhlo"; }
};

class Encoding : public mlir::BytecodeDialectInterface {
 public:
  Encoding(mlir::Dialect* dialect, mlir::Attribute (*attribute)(Fields&), mlir::Type (*type)(Fields&))
      : BytecodeDialectInterface(dialect), attribute_(attribute), type_(type) {}

  mlir::Attribute readAttribute(mlir::DialectBytecodeReader& reader) const override {
    return Fields::decoded(reader, attribute_);
  }
  mlir::Type readType(mlir::DialectBytecodeReader& reader) const override {
    return type_ == nullptr ? BytecodeDialectInterface::readType(reader) : Fields::decoded(reader, type_);
  }

 private:
  mlir::Attribute (*attribute_)(Fields&);
  mlir::Type (*type_)(Fields&);
};

bool hasBytesLeft(mlir::DialectBytecodeReader& reader) {
  const mlir::ScopedDiagnosticHandler silence(reader.getContext(), [](mlir::Diagnostic&) { return mlir::success(); });
  bool byte = false;
  return succeeded(reader.readBool(byte));
}

mlir::LogicalResult readProperty(mlir::DialectBytecodeReader& reader, llvm::StringRef name, bool isOptional,
                                 mlir::Attribute& value) {
  if (!name.ends_with("SegmentSizes"))
    return isOptional ? reader.readOptionalAttribute(value) : reader.readAttribute(value);
  std::array<int32_t, 2> sizes{};
  if (failed(reader.readSparseArray<int32_t>(sizes))) return mlir::failure();
  value = mlir::DenseI32ArrayAttr::get(reader.getContext(), sizes);
  return mlir::success();
}

struct Properties : mlir::BytecodeOpInterface::FallbackModel<Properties> {
  static mlir::LogicalResult readProperties(mlir::DialectBytecodeReader& reader, mlir::OperationState& op) {
    const bool isVersioned = op.name.getDialectNamespace() == "vhlo";
    mlir::NamedAttrList properties;
    for (llvm::StringRef name : llvm::split(propertiesOf(op.name.getStringRef()).value_or(""), ' ')) {
      const bool isOptional = name.consume_back("?") && !isVersioned;
      mlir::Attribute value;
      if (!name.empty() && failed(readProperty(reader, name, isOptional, value))) return mlir::failure();
      if (value) properties.append(name, value);
    }
    // Only vhlo promises that an op's properties stay as they are.
    if (!isVersioned && hasBytesLeft(reader))
      return reader.emitError() << op.name << " has more properties than we know; save a portable artifact";
    op.propertiesAttr = properties.getDictionary(reader.getContext());
    return mlir::success();
  }

  // Nothing here writes bytecode.
  void writeProperties(mlir::Operation* /*op*/, mlir::DialectBytecodeWriter& /*writer*/) const {}
};

}  // namespace

void Fields::keepError() const {
  std::optional<Error>& error = ModuleData::of(context()).owner.lock()->error;
  if (!error) error = currentError();
}

void addEncodings(mlir::MLIRContext& context) {
  const auto add = [](mlir::Dialect* dialect, mlir::Attribute (*attribute)(Fields&), mlir::Type (*type)(Fields&)) {
    dialect->addInterface(std::make_unique<Encoding>(dialect, attribute, type));
  };
  add(context.getOrLoadDialect<VersionedDialect>(), vhloAttribute, vhloType);
  add(context.getOrLoadDialect("stablehlo"), stablehloAttribute, stablehloType);
  add(context.getOrLoadDialect("chlo"), chloAttribute, nullptr);
  add(context.getOrLoadDialect("sdy"), sdyAttribute, nullptr);
}

bool addProperties(llvm::StringRef op, mlir::MLIRContext& context) {
  if (!propertiesOf(op)) return false;
  mlir::OperationName(op, &context).attachInterface<Properties>();
  return true;
}

}  // namespace assay::ir
