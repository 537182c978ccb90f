// The attributes and types of vhlo, StableHLO and CHLO, by the codes that their bytecode gives them.
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/Builders.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/records.h"
#include "interpreter/read/vhlo/fields.h"

namespace assay::ir {
namespace {

constexpr Record kAlias{"output_operand_alias<", "output_tuple_indices[] operand_index operand_tuple_indices[]"};
constexpr Record kRaggedAxes{"ragged_dot<",
                             "lhs_batching_dimensions[] rhs_batching_dimensions[] lhs_contracting_dimensions[] "
                             "rhs_contracting_dimensions[] lhs_ragged_dimensions[] rhs_group_dimensions[]",
                             "chlo"};

struct Enumeration {
  llvm::StringRef kind;
  llvm::StringRef cases;  // in the order of their numbers
};

constexpr Enumeration kDirection{"comparison_direction", "EQ NE GE GT LE LT"};
constexpr Enumeration kComparison{"comparison_type", "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED"};
constexpr Enumeration kFft{"fft_type", "FFT IFFT RFFT IRFFT"};
constexpr Enumeration kPrecision{"precision", "DEFAULT HIGH HIGHEST"};
constexpr Enumeration kGenerator{"rng_algorithm", "DEFAULT THREE_FRY PHILOX"};
constexpr Enumeration kDistribution{"rng_distribution", " UNIFORM NORMAL"};
constexpr Enumeration kTranspose{"transpose", "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT"};
constexpr Enumeration kAccuracyMode{"result_accuracy_mode", "DEFAULT HIGHEST TOLERANCE"};

// The types of vhlo that have no fields, by their codes.
constexpr auto kPlainTypes =
    std::to_array<std::pair<uint64_t, std::string_view>>({{0, "i1"},          {2, "bf16"},        {3, "f16"},
                                                          {4, "f32"},         {5, "f64"},         {6, "f8E4M3FN"},
                                                          {7, "f8E5M2"},      {9, "index"},       {10, "i4"},
                                                          {11, "i8"},         {12, "i16"},        {13, "i32"},
                                                          {14, "i64"},        {15, "ui4"},        {16, "ui8"},
                                                          {17, "ui16"},       {18, "ui32"},       {19, "ui64"},
                                                          {27, "f8E4M3FNUZ"}, {28, "f8E5M2FNUZ"}, {29, "f8E4M3B11FNUZ"},
                                                          {31, "i2"},         {32, "ui2"},        {33, "none"},
                                                          {34, "tf32"},       {35, "f8E4M3"},     {36, "f8E3M4"},
                                                          {37, "f4E2M1FN"},   {38, "f6E2M3FN"},   {39, "f6E3M2FN"},
                                                          {40, "f8E8M0FNU"}});

[[noreturn]] void refuseCode(std::string_view what, uint64_t code) {
  unsupported("the ", what, " with the code ", code, " is not supported");
}

llvm::StringRef caseOf(Fields& fields, const Enumeration& names) {
  const uint64_t number = fields.number();
  for (uint64_t position = 0; const llvm::StringRef name : llvm::split(names.cases, ' ')) {
    if (position++ == number && !name.empty()) return name;
  }
  refuseCode(names.kind, number);
}

mlir::Attribute enumerated(Fields& fields, const Enumeration& names, llvm::StringRef dialect = "stablehlo") {
  return enumeration(fields.context(), names.kind, caseOf(fields, names), dialect);
}

mlir::Attribute record(Fields& fields, const Record& record) {
  mlir::Builder builder(fields.context());
  mlir::NamedAttrList values;
  for (llvm::StringRef name : llvm::split(record.fields, ' ')) {
    if (name.consume_back("[]")) {
      values.append(name, builder.getDenseI64ArrayAttr(fields.integers()));
    } else if (name.ends_with("_type")) {
      values.append(name, mlir::TypeAttr::get(fields.type()));
    } else if (name.starts_with("allow_")) {
      values.append(name, builder.getBoolAttr(fields.boolean()));
    } else {
      values.append(name, builder.getI64IntegerAttr(fields.integer()));
    }
  }
  return takeRecord(values, record, fields.context());
}

mlir::Attribute bounds(Fields& fields) {
  const std::vector<std::string> sizes = fields.list([](Fields& list) {
    const int64_t size = list.integer();
    return mlir::ShapedType::isDynamic(size) ? "?" : concat(size);
  });
  return opaqueAttribute(fields.context(), "stablehlo", "bounds<" + llvm::join(sizes, ", ") + ">");
}

mlir::Attribute accuracyMode(Fields& fields) {
  return opaqueAttribute(fields.context(), "stablehlo",
                         concat(kAccuracyMode.kind, "<", caseOf(fields, kAccuracyMode), ">"));
}

mlir::Attribute accuracy(Fields& fields) {
  std::string text = "result_accuracy<";
  for (const char* name : {"atol", "rtol"}) {
    const double tolerance = fields.f64();
    llvm::raw_string_ostream stream(text += concat(name, " = "));
    mlir::Builder(fields.context()).getF64FloatAttr(tolerance).print(stream, /*elideType=*/true);
    text += ", ";
  }
  text += concat("ulps = ", fields.integer());
  const auto mode = mlir::dyn_cast<mlir::OpaqueAttr>(fields.attribute());
  verify(mode && mode.getAttrData().starts_with(kAccuracyMode.kind), "an accuracy has no mode");
  return opaqueAttribute(fields.context(), "stablehlo", concat(text, ", mode = ", printed(mode), ">"));
}

mlir::Type elementType(Fields& fields) {
  const mlir::Type type = fields.type();
  verify(mlir::TensorType::isValidElementType(type), "a tensor cannot hold such elements");
  return type;
}

mlir::Type rankedTensor(Fields& fields, mlir::Attribute encoding) {
  const Shape shape = fields.integers();
  for (const int64_t size : shape) verify(size >= 0 || mlir::ShapedType::isDynamic(size), "a size is negative");
  return mlir::RankedTensorType::get(shape, elementType(fields), encoding);
}

mlir::Type quantized(Fields& fields, bool isPerAxis) {
  mlir::MLIRContext* context = fields.context();
  context->getOrLoadDialect("quant");
  const auto report = [&] { return mlir::emitError(mlir::UnknownLoc::get(context)); };
  const auto flags = static_cast<unsigned>(fields.number());
  const mlir::Type storage = fields.type();
  const mlir::Type expressed = fields.type();
  if (!isPerAxis) {
    const double scale = fields.f64();
    const std::array zeroAndRange{fields.integer(), fields.integer(), fields.integer()};
    return mlir::quant::UniformQuantizedType::getChecked(report, flags, storage, expressed, scale, zeroAndRange[0],
                                                         zeroAndRange[1], zeroAndRange[2]);
  }
  const auto axis = static_cast<int32_t>(fields.number());
  const std::array range{fields.integer(), fields.integer()};
  const std::vector<double> scales = fields.list(&Fields::f64);
  return mlir::quant::UniformQuantizedPerAxisType::getChecked(report, flags, storage, expressed, scales,
                                                              fields.integers(), axis, range[0], range[1]);
}

// Booleans take a bit each, or from some writers a byte. One byte may also stand for all.
mlir::Attribute booleans(mlir::ShapedType type, llvm::ArrayRef<char> bytes) {
  const int64_t count = type.getNumElements();
  if (bytes.size() == 1 && (count == 1 || count > 8)) return mlir::DenseElementsAttr::get(type, bytes[0] != 0);
  const bool isPacked = std::ssize(bytes) != count;
  verify(!isPacked || std::ssize(bytes) == (count + 7) / 8 || bytes.size() == 1, "a constant has the wrong size");
  llvm::SmallVector<bool> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = (isPacked ? bytes[i / 8] >> (i % 8) & 1 : bytes[i]) != 0;
  return mlir::DenseElementsAttr::get(type, values);
}

mlir::Attribute elements(Fields& fields) {
  const auto type = mlir::dyn_cast<mlir::RankedTensorType>(fields.type());
  verify(type && type.hasStaticShape() &&
             mlir::isa<mlir::IntegerType, mlir::IndexType, mlir::FloatType, mlir::ComplexType>(type.getElementType()),
         "a constant must be a tensor of numbers with a static shape");
  checkedMultiply(elementCount(type.getShape().vec()), dtype::c128.bits());  // as MLIR will, unchecked
  const llvm::ArrayRef<char> bytes = fields.bytes();
  if (type.getElementType().isInteger(1)) return booleans(type, bytes);
  bool isSplat = false;
  verify(mlir::DenseElementsAttr::isValidRawBuffer(type, bytes, isSplat), "a constant has the wrong size");
  return mlir::DenseElementsAttr::getFromRawBuffer(type, bytes);
}

mlir::Attribute number(Fields& fields) {
  const mlir::Type type = fields.type();
  if (auto real = mlir::dyn_cast<mlir::FloatType>(type))
    return mlir::FloatAttr::get(type, fields.real(real.getFloatSemantics()));
  verify(type.isIntOrIndex(), "a number has a type that is no number's");
  return mlir::IntegerAttr::get(type, fields.bits(type.isIndex() ? 64 : type.getIntOrFloatBitWidth()));
}

mlir::Attribute dictionary(Fields& fields) {
  mlir::NamedAttrList entries(fields.list([](Fields& entry) {
    const auto name = mlir::dyn_cast<mlir::StringAttr>(entry.attribute());
    verify(name && !name.empty(), "an entry of a dictionary has no name");
    return mlir::NamedAttribute(name, entry.attribute());
  }));
  verify(!entries.findDuplicate(), "a dictionary has a name twice");
  return entries.getDictionary(fields.context());
}

}  // namespace

mlir::Type vhloType(Fields& fields) {
  mlir::MLIRContext* context = fields.context();
  const uint64_t code = fields.number();
  for (const auto& [plain, name] : kPlainTypes) {
    if (plain == code) return mlir::parseType(name, context);
  }
  switch (code) {
    case 1: {
      const mlir::Type part = fields.type();
      verify(mlir::isa<mlir::FloatType>(part), "the parts of a complex number must be floats");
      return mlir::ComplexType::get(part);
    }
    case 8: {
      const std::vector<mlir::Type> arguments = fields.list(&Fields::type);
      return mlir::FunctionType::get(context, arguments, fields.list(&Fields::type));
    }
    case 20:
      return rankedTensor(fields, nullptr);
    case 21:
      return rankedTensor(fields, fields.attribute());
    case 22:
      return opaqueType(context, "stablehlo", "token");
    case 23:
      return mlir::TupleType::get(context, fields.list(&Fields::type));
    case 24:
      return quantized(fields, /*isPerAxis=*/false);
    case 25:
      return mlir::UnrankedTensorType::get(elementType(fields));
    case 30:
      return quantized(fields, /*isPerAxis=*/true);
    case 42:
      return opaqueType(context, "stablehlo", "future", fields.list(&Fields::type));
    default:
      refuseCode("type of vhlo", code);
  }
}

mlir::Attribute vhloAttribute(Fields& fields) {
  mlir::Builder builder(fields.context());
  switch (const uint64_t code = fields.number()) {
    case 1:
      return builder.getArrayAttr(fields.list(&Fields::attribute));
    case 2:
      return builder.getBoolAttr(fields.number() != 0);
    case 3:
      return enumerated(fields, kDirection);
    case 4:
      return enumerated(fields, kComparison);
    case 5:
      return builder.getI32IntegerAttr(static_cast<int32_t>(fields.number()));  // a custom call's api_version
    case 6:
      return dictionary(fields);
    case 7:
      return enumerated(fields, kFft);
    case 8:
    case 9:
      return number(fields);
    case 10:
      return record(fields, kAlias);
    case 11:
      return enumerated(fields, kPrecision);
    case 12:
      return enumerated(fields, kGenerator);
    case 13:
      return enumerated(fields, kDistribution);
    case 14:
      return builder.getStringAttr(fields.string());
    case 15:
      return elements(fields);
    case 16:
      return enumerated(fields, kTranspose);
    case 17:
      return mlir::TypeAttr::get(fields.type());
    case 18:
      return bounds(fields);
    case 19:
      return accuracyMode(fields);
    case 20:
      return accuracy(fields);
    default:
      refuseCode("attribute of vhlo", code);
  }
}

mlir::Type stablehloType(Fields& fields) {
  switch (const uint64_t code = fields.number()) {
    case 0:
      return opaqueType(fields.context(), "stablehlo", "token");
    case 1:
      return opaqueType(fields.context(), "stablehlo", "future", fields.list(&Fields::type));
    default:
      refuseCode("type of StableHLO", code);
  }
}

mlir::Attribute stablehloAttribute(Fields& fields) {
  switch (const uint64_t code = fields.number()) {
    case 1:
      return record(fields, kChannel);
    case 2:
      return enumerated(fields, kDirection);
    case 3:
      return enumerated(fields, kComparison);
    case 4:
      return record(fields, kConvolutionAxes);
    case 5:
      return record(fields, kDotAxes);
    case 6:
      return enumerated(fields, kFft);
    case 7:
      return record(fields, kGatherAxes);
    case 8:
      return enumerated(fields, kPrecision);
    case 9:
      return enumerated(fields, kGenerator);
    case 10:
      return enumerated(fields, kDistribution);
    case 11:
      return record(fields, kScatterAxes);
    case 12:
      return enumerated(fields, kTranspose);
    case 13:
      return bounds(fields);
    case 14:
      return record(fields, kAlias);
    case 15:
      return record(fields, kDotAlgorithm);
    case 16:
      return accuracyMode(fields);
    case 17:
      return accuracy(fields);
    default:
      refuseCode("attribute of StableHLO", code);
  }
}

mlir::Attribute chloAttribute(Fields& fields) {
  switch (const uint64_t code = fields.number()) {
    case 0:
      return enumerated(fields, kDirection, "chlo");
    case 1:
      return enumerated(fields, kComparison, "chlo");
    case 2:
      return record(fields, kRaggedAxes);
    case 3:
      return enumerated(fields, kPrecision, "chlo");
    default:
      refuseCode("attribute of CHLO", code);
  }
}

}  // namespace assay::ir
