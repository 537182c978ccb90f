// Reads a file of jax.export, a flatbuffer around a portable artifact. Its @main gets the arguments of the function
// that was exported.
#include <exported/exported_generated.h>
#include <llvm/Support/Endian.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Builders.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/flat_reader.h"
#include "interpreter/read/reader.h"
#include "interpreter/value/tensor.h"

namespace assay::ir {
namespace {

namespace schema = exported::schema;
using schema::Element;

constexpr int kNewestConvention = 10;
constexpr size_t kMostBytesBeforeRoot = 256;
constexpr const char* kDamaged = "this file of jax.export is cut short or corrupt";

// With several platforms the first argument chooses one. We choose the CPU, or else the first.
void choosePlatform(mlir::FunctionOpInterface main, const std::vector<const flatbuffers::String*>& platforms) {
  const auto type =
      main.getNumArguments() > 0 ? mlir::dyn_cast<mlir::RankedTensorType>(main.getArgument(0).getType()) : nullptr;
  verify(type && type.getRank() == 0 && type.getElementType().isInteger(), "@main lacks the index of the platform");
  const size_t cpu = std::ranges::find(platforms, "cpu", &flatbuffers::String::string_view) - platforms.begin();
  auto builder = mlir::OpBuilder::atBlockBegin(&main.front());
  mlir::OperationState constant(main.getLoc(), "stablehlo.constant");
  constant.addTypes(type);
  const llvm::APInt index = llvm::APInt(64, cpu % platforms.size()).zextOrTrunc(type.getElementTypeBitWidth());
  constant.addAttribute("value", mlir::DenseElementsAttr::get(type, index));
  main.getArgument(0).replaceAllUsesWith(builder.create(constant)->getResult(0));
  verify(succeeded(main.eraseArgument(0)), "@main cannot lose an argument");
}

// JAX lowers a tangent of integers as booleans, and a key as further axes of ui32.
mlir::Type typeOf(FlatReader& file, const schema::Array& array, mlir::MLIRContext* context) {
  const Element code = array.element() == Element::tangent ? Element::i1 : array.element();
  std::string_view name = schema::EnumNameElement(code);
  if (name.empty()) unsupported("JAX's element type ", static_cast<int>(code), " is not supported");
  if (code >= Element::fryKey) return mlir::UnrankedTensorType::get(mlir::parseType("ui32", context));
  if (code == Element::complex64) name = "complex<f32>";
  if (code == Element::complex128) name = "complex<f64>";
  Shape shape;
  for (const flatbuffers::String* size : file.list(array.shape())) {
    if (llvm::StringRef(file.text(size)).getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      shape.back() = mlir::ShapedType::kDynamic;
  }
  verify(std::ssize(shape) <= tensorLimits().rank, kDamaged);
  return mlir::RankedTensorType::get(shape, mlir::parseType(name, context));
}

std::vector<const schema::Array*> argumentsOf(FlatReader& file, const schema::Exported& root) {
  std::vector<const schema::Array*> arguments = file.list(root.arguments());
  if (!arguments.empty()) return arguments;
  const std::vector<const schema::Array*> arrays = file.list(root.arrays());
  for (const uint32_t index : file.list(root.argument_arrays())) {
    verify(index < arrays.size(), kDamaged);
    arguments.push_back(arrays[index]);
  }
  return arguments;
}

// Tokens, if there are any, come before the arrays.
void restoreUnused(FlatReader& file, const schema::Exported& root, mlir::FunctionOpInterface main) {
  const std::vector<const schema::Array*> arguments = argumentsOf(file, root);
  llvm::BitVector kept(arguments.size());
  for (const uint16_t index : file.list(root.kept_arguments())) {
    verify(index < arguments.size(), kDamaged);
    kept.set(index);
  }
  verify(kept.count() <= main.getNumArguments(), "@main has fewer arguments than the file says");
  unsigned position = main.getNumArguments() - kept.count();
  llvm::SmallVector<unsigned> positions;
  llvm::SmallVector<mlir::Type> types;
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    if (kept[index]) {
      ++position;
    } else {
      positions.push_back(position);
      types.push_back(typeOf(file, *argument, main.getContext()));
    }
  }
  const llvm::SmallVector<mlir::Location> locations(types.size(), mlir::UnknownLoc::get(main.getContext()));
  verify(succeeded(main.insertArguments(positions, types, {}, locations)), "@main cannot take more arguments");
}

}  // namespace

// The file has no identifier. Its root is written last and so comes first, mostly right after its list of fields.
bool isExported(const Source& source) {
  using llvm::support::endian::read32le;
  const std::string_view bytes = source.text;
  if (bytes.size() < 8) return false;
  const size_t root = read32le(bytes.data());
  if (root == 0 || root > kMostBytesBeforeRoot || root + 4 > bytes.size()) return false;
  const size_t fields = read32le(&bytes[root]);
  const bool followsFields = fields <= root && fields > schema::Exported::VT_KEPT_ARGUMENTS &&
                             llvm::support::endian::read16le(&bytes[root - fields]) == fields;
  return followsFields || bytes.find("ML\xEFR") != std::string_view::npos;
}

OwnedModule readExported(const Source& source, QuietContext& quiet) {
  FlatReader file(source.text);
  flatbuffers::Verifier parts = file.verifier();
  verify(schema::VerifyExportedBuffer(parts), kDamaged);
  const schema::Exported& root = *schema::GetExported(source.text.data());
  const Source artifact{source.file, FlatReader::view(root.artifact())};
  verify(artifact.isBytecode(), kDamaged);
  if (root.calling_convention() > kNewestConvention) {
    unsupported("this file of jax.export has calling convention ", root.calling_convention(), ", newer than ",
                kNewestConvention, ", the last that we know; jax_export_calling_convention_version chooses it");
  }

  OwnedModule module = readBytecode(artifact, quiet);
  auto main = mlir::dyn_cast_or_null<mlir::FunctionOpInterface>(unwrap(Op(module->getOperation()).lookup("main")));
  verify(main && Function(Op(main)).hasBody() && llvm::equal(main.getArgumentTypes(), main.front().getArgumentTypes()),
         "the module has no sound function @main");
  const mlir::ArrayAttr attributes = main.getArgAttrsAttr();
  verify(!attributes || attributes.size() == main.getNumArguments(), "@main has attributes for other arguments");
  if (const auto platforms = file.list(root.platforms()); platforms.size() > 1) choosePlatform(main, platforms);
  restoreUnused(file, root, main);
  return module;
}

}  // namespace assay::ir
