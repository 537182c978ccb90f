#include "interpreter/rewrite/build.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/objects.h"

namespace assay::ir {

mlir::Attribute buildLiteral(const Tensor& value, mlir::MLIRContext* context) {
  if (value.type().storage() != Storage::handle)
    return value.type().is(kOpaque) ? mlir::Attribute(mlir::UnitAttr::get(context)) : buildElements(value, context);
  const Object* object = value.size() == 1 ? value.elements<Handle>()[0].get() : nullptr;
  if (const auto* variable = dynamic_cast<const Variable*>(object); variable != nullptr && variable->value)
    return buildLiteral(variable->value, context);
  const auto* tuple = dynamic_cast<const Tuple*>(object);
  if (tuple == nullptr) unsupported("a case cannot hold ", describe(value));
  llvm::SmallVector<mlir::Attribute> members;
  for (const Tensor& member : tuple->members) members.push_back(buildLiteral(member, context));
  return mlir::ArrayAttr::get(context, members);
}

mlir::Attribute buildConstant(const Tensor& tensor, mlir::Type type) {
  const mlir::DenseElementsAttr elements = buildElements(tensor, type.getContext());
  if (tensor.rank() == 0 && type.isIntOrIndexOrFloat() && elements.getElementType() == type)
    return elements.getSplatValue<mlir::Attribute>();
  const auto vector = mlir::dyn_cast<mlir::VectorType>(type);
  if (vector && !vector.isScalable() && vector.getElementType() == elements.getElementType() &&
      vector.getNumElements() == elements.getNumElements())
    return mlir::DenseElementsAttr(elements).reshape(vector);
  const auto shaped = mlir::dyn_cast<mlir::TensorType>(type);
  if (!shaped || elements.getElementType() != shaped.getElementType())
    unsupported("no constant can be ", printed(type));
  return elements;
}

mlir::Attribute buildTensorFlowShape(std::span<const int64_t> shape, mlir::MLIRContext* context) {
  const auto extents = llvm::map_range(shape, [](int64_t extent) { return std::to_string(extent); });
  return opaqueAttribute(context, "tf_type", "shape<" + llvm::join(llvm::to_vector(extents), "x") + ">");
}

void removeOurAttributes(mlir::Operation* root) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](mlir::DictionaryAttr dictionary) {
    llvm::SmallVector<mlir::NamedAttribute> kept(dictionary.getValue());
    llvm::erase_if(kept, [](mlir::NamedAttribute entry) { return entry.getName().strref().starts_with("assay."); });
    return mlir::DictionaryAttr::get(dictionary.getContext(), kept);
  });
  replacer.recursivelyReplaceElementsIn(root);
  root->walk([](mlir::FunctionOpInterface function) {
    const auto saysNothing = [](mlir::ArrayAttr list) {
      return list && llvm::all_of(list, [](mlir::Attribute item) {
               return item == mlir::DictionaryAttr::get(item.getContext());
             });
    };
    if (saysNothing(function.getArgAttrsAttr())) function.removeArgAttrsAttr();
    if (saysNothing(function.getResAttrsAttr())) function.removeResAttrsAttr();
  });
}

}  // namespace assay::ir
