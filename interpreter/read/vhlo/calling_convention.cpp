// Reads a file of jax.export, and gives its @main the arguments of the function that was exported.
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Builders.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/reader.h"
#include "interpreter/read/vhlo/exported.h"

namespace assay::ir {
namespace {

// With several platforms the first argument chooses one. We choose the CPU, or else the first.
void choosePlatform(mlir::FunctionOpInterface main, const std::vector<std::string_view>& platforms) {
  const auto type =
      main.getNumArguments() > 0 ? mlir::dyn_cast<mlir::RankedTensorType>(main.getArgument(0).getType()) : nullptr;
  verify(type && type.getRank() == 0 && type.getElementType().isInteger(), "@main lacks the index of the platform");
  const size_t cpu = std::ranges::find(platforms, "cpu") - platforms.begin();
  auto builder = mlir::OpBuilder::atBlockBegin(&main.front());
  mlir::OperationState constant(main.getLoc(), "stablehlo.constant");
  constant.addTypes(type);
  const llvm::APInt index = llvm::APInt(64, cpu % platforms.size()).zextOrTrunc(type.getElementTypeBitWidth());
  constant.addAttribute("value", mlir::DenseElementsAttr::get(type, index));
  main.getArgument(0).replaceAllUsesWith(builder.create(constant)->getResult(0));
  verify(succeeded(main.eraseArgument(0)), "@main cannot lose an argument");
}

mlir::Type typeOf(const Exported::Argument& argument, mlir::MLIRContext* context) {
  const mlir::Type element = mlir::parseType(argument.element, context);
  if (!argument.shape) return mlir::UnrankedTensorType::get(element);
  Shape shape = *argument.shape;
  std::ranges::replace(shape, kDynamic, mlir::ShapedType::kDynamic);
  return mlir::RankedTensorType::get(shape, element);
}

// Tokens, if there are any, come before the arrays.
void restoreUnused(mlir::FunctionOpInterface main, const std::vector<Exported::Argument>& arguments) {
  const int64_t kept = std::ranges::count_if(arguments, &Exported::Argument::isKept);
  verify(kept <= main.getNumArguments(), "@main has fewer arguments than the file says");
  auto position = static_cast<unsigned>(main.getNumArguments() - kept);
  llvm::SmallVector<unsigned> positions;
  llvm::SmallVector<mlir::Type> types;
  for (const Exported::Argument& argument : arguments) {
    if (argument.isKept) {
      ++position;
    } else {
      positions.push_back(position);
      types.push_back(typeOf(argument, main.getContext()));
    }
  }
  const llvm::SmallVector<mlir::Location> locations(types.size(), main.getLoc());
  verify(succeeded(main.insertArguments(positions, types, {}, locations)), "@main cannot take more arguments");
}

}  // namespace

OwnedModule readExported(const Source& source, QuietContext& quiet) try {
  const Exported exported(source.text);
  OwnedModule module = readBytecode({source.file, exported.artifact}, quiet);
  auto main = mlir::dyn_cast_or_null<mlir::FunctionOpInterface>(unwrap(Op(module->getOperation()).lookup("main")));
  verify(main && Function(Op(main)).hasBody() && llvm::equal(main.getArgumentTypes(), main.front().getArgumentTypes()),
         "the module has no sound function @main");
  const mlir::ArrayAttr attributes = main.getArgAttrsAttr();
  verify(!attributes || attributes.size() == main.getNumArguments(), "@main has attributes for other arguments");
  if (exported.platforms.size() > 1) choosePlatform(main, exported.platforms);
  restoreUnused(main, exported.arguments);
  return module;
} catch (Error& error) {
  error.location.file = source.file;
  throw;
}

}  // namespace assay::ir
