#include "interpreter/ops/tfr/values.h"

#include <llvm/ADT/StringExtras.h>

#include "interpreter/math/movement.h"
#include "interpreter/rewrite/lone_op.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/objects.h"

namespace assay::tfr {
namespace {

Tensor holding(ir::HeldAttribute attribute) {
  return Tensor::holding(dtype::object, std::make_shared<ir::HeldAttribute>(std::move(attribute)));
}

std::string scalarText(const Tensor& value) {
  const ElementType type = value.type();
  if (type == dtype::string) return quoted(scalarString(value));
  if (type == dtype::i1) return scalarBoolean(value) ? "true" : "false";
  if (type.is(kSigned)) return concat(elementAt<int64_t>(value, 0), " : ", type);
  const Tensor bits = value.retyped(ElementType::integer(type.bytes() * 8, /*isSigned=*/false));
  return concat("0x", llvm::utohexstr(elementAt<uint64_t>(bits, 0)), " : ", type);
}

}  // namespace

Tensor valueOf(const ir::Attribute& attribute) {
  using Kind = ir::Attribute::Kind;
  switch (attribute.kind()) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::real:
    case Kind::string:
    case Kind::elements:
      return attribute.as<Tensor>();
    case Kind::list: {
      Tensors members;
      for (const ir::Attribute& member : attribute.as<std::vector<ir::Attribute>>()) members.push_back(valueOf(member));
      return makeTuple(std::move(members));
    }
    default:
      return holding(ir::HeldAttribute(attribute));
  }
}

Tensor valueOf(ElementType type) { return holding(ir::HeldAttribute(type)); }

ElementType typeIn(const Tensor& value) {
  verify(value.type() == dtype::object, "expected a type, got ", describe(value));
  const auto& held = value.object<ir::HeldAttribute>("a type").held;
  const auto* attribute = std::get_if<ir::Attribute>(&held);
  return attribute != nullptr ? attribute->as<ElementType>() : std::get<ElementType>(held);
}

std::string attributeText(const Tensor& value) {
  if (value.type() == dtype::object) return value.object<ir::HeldAttribute>("an attribute").describe();
  if (value.type() != dtype::tuple) {
    return value.rank() == 0 && value.type().is(kBoolean | kInteger | kReal | kString) ? scalarText(value)
                                                                                       : literalText(value);
  }
  std::vector<std::string> members;
  for (const Tensor& member : membersOf(value)) members.push_back(attributeText(member));
  return concat("[", llvm::join(members, ", "), "]");
}

const Tensors& membersOf(const Tensor& list) {
  if (list.type() != dtype::tuple) invalid("expected a list, got ", describe(list));
  return list.object<Tuple>("a list").members;
}

Tensor tensorOf(Tensor value) {
  if (value.type().is(kOpaque)) invalid("expected a tensor, got ", describe(value));
  return value;
}

Tensor asTensor(const Tensor& value) {
  if (value.type() != dtype::tuple) return tensorOf(value);
  Tensors rows;
  for (const Tensor& member : membersOf(value)) {
    const Tensor& row = rows.emplace_back(asTensor(member));
    verify(row.type() == rows[0].type() && row.shape() == rows[0].shape(), "the list mixes ", rows[0], " and ", row);
  }
  verify(!rows.empty(), "an empty list has no element type");
  return math::stack(rows, 0);
}

}  // namespace assay::tfr
