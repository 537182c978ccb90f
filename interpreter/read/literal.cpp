#include "interpreter/read/literal.h"

#include <mlir/AsmParser/AsmParser.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/hex_booleans.h"
#include "interpreter/read/reader.h"
#include "interpreter/value/lost_numbers.h"
#include "interpreter/value/objects.h"

namespace assay::ir {

Tensor parseLiteral(std::string_view text) {
  const Source source{"", text};
  screenText(source);
  std::string packed(text);
  packHexBooleans(packed);
  const std::shared_ptr<QuietContext> quiet = contextFor(source, /*isText=*/true);
  const mlir::Attribute literal = mlir::parseAttribute(packed, &quiet->context);
  if (!literal) raiseReadError(source, *quiet);
  refuseLostNumbers(text);
  return literalValue(wrap(literal, "literal"));
}

Tensor literalValue(const Attribute& literal) {
  if (literal.kind() == Attribute::Kind::unit) return Tensor(dtype::token);
  if (literal.kind() != Attribute::Kind::list) return literal.as<Tensor>();
  Tensors members;
  for (const Attribute& member : literal.as<std::vector<Attribute>>()) members.push_back(literalValue(member));
  return makeTuple(std::move(members));
}

}  // namespace assay::ir
