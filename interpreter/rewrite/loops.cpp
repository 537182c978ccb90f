#include "interpreter/rewrite/loops.h"

#include "interpreter/ir/bridge.h"

namespace assay::ir {
namespace {

std::optional<int64_t> boundOf(Op loop, std::string_view name) {
  const auto map = mlir::dyn_cast_or_null<mlir::AffineMapAttr>(unwrap(loop.attribute(name)));
  if (!map || !map.getValue().isSingleConstant() || map.getValue().getNumInputs() > 0) return std::nullopt;
  return map.getValue().getSingleConstantResult();
}

}  // namespace

std::optional<int64_t> tripCountOf(Op loop) {
  const std::optional<int64_t> lower = boundOf(loop, "lowerBoundMap");
  const std::optional<int64_t> upper = boundOf(loop, "upperBoundMap");
  if (!lower || !upper) return std::nullopt;
  return *upper <= *lower ? 0 : (*upper - *lower - 1) / loop.attribute("step").as<int64_t>() + 1;
}

void setTripCount(Op loop, int64_t count) {
  const int64_t upper = boundOf(loop, "lowerBoundMap").value() + count * loop.attribute("step").as<int64_t>();
  const mlir::AffineMap map = mlir::AffineMap::getConstantMap(upper, unwrap(loop)->getContext());
  unwrap(loop)->setAttr("upperBoundMap", mlir::AffineMapAttr::get(map));
}

}  // namespace assay::ir
