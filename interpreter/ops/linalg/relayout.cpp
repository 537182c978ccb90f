// `linalg.pack` and `linalg.unpack`, which cut a tensor into tiles and join them again.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/memref/views.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// How a plain shape is tiled. In between lies the split shape, where a tiled axis is followed by that of its tile.
struct Tiling {
  Shape packed() const { return math::pick(split, order); }

  Shape padded;  // the plain shape, in whole tiles
  Shape split;
  Ints order;  // for each packed axis, its place in `split`
};

struct TilingRule {
  explicit TilingRule(OpView& op)
      : tiled(op.attr<Ints>("inner_dims_pos")),
        tiles(op.attr<Ints>("static_inner_tiles")),
        outerOrder(op.attr("outer_dims_perm", Ints())) {
    verify(tiled.size() == tiles.size(), "needs one tile size for each of the axes ", tiled);
  }

  Tiling of(const Shape& plain, std::span<const Tensor> dynamic) const {
    const Ints sizes = memref::filled(tiles, dynamic);
    requireDefined(std::ranges::all_of(sizes, [](int64_t size) { return size > 0; }), "the tile sizes ", sizes,
                   " must be positive");
    verify(outerOrder.empty() || outerOrder.size() == plain.size(), "outer_dims_perm does not fit the shape ", plain);
    math::requireDistinctAxes(tiled, std::ssize(plain), "the tiled axes");
    Tiling tiling{plain};
    Ints outer;
    for (int64_t axis = 0; axis < std::ssize(plain); ++axis) {
      outer.push_back(std::ssize(tiling.split));
      const auto found = std::ranges::find(tiled, axis);
      const int64_t tile = found == tiled.end() ? 1 : sizes[found - tiled.begin()];
      tiling.split.push_back(math::ceilingQuotient(plain[axis], tile));
      tiling.padded[axis] = checkedMultiply(tiling.split.back(), tile);
      if (found != tiled.end()) tiling.split.push_back(tile);
    }
    tiling.order = outerOrder.empty() ? outer : math::pick(outer, outerOrder);
    for (const int64_t axis : tiled) tiling.order.push_back(outer[axis] + 1);
    return tiling;
  }

  Ints tiled;
  Ints tiles;
  Ints outerOrder;
};

bool hasPadding(ir::Op pack) { return pack.attribute("operandSegmentSizes").as<Ints>().at(2) > 0; }

// The destination gives only its shape.
Kernel pack(OpView& op) {
  op.ignore({"operandSegmentSizes"});
  return [rule = TilingRule(op), pads = hasPadding(op.op())](const Tensor& x, const Tensor& destination,
                                                             const Tensors& others) {
    const Tiling tiling = rule.of(x.shape(), std::span(others).subspan(pads ? 1 : 0));
    requireDefined(pads || tiling.padded == x.shape(), "the tiles do not divide ", x,
                   ", and there is no padding value");
    requireDefined(tiling.packed() == destination.shape(), x, " packs to the shape ", tiling.packed(), ", not to ",
                   destination);
    Ints high = tiling.padded;
    std::ranges::transform(high, x.shape(), high.begin(), std::minus<>());
    const Tensor padded = pads ? math::pad(x, others[0], Ints(x.rank()), high) : x;
    return math::transpose(padded.reshaped(tiling.split), tiling.order);
  };
}

// Along a tiled axis, the source may have more tiles than the destination needs.
Kernel unpack(OpView& op) {
  return [rule = TilingRule(op)](const Tensor& x, const Tensor& destination, const Tensors& dynamic) {
    const Tiling tiling = rule.of(destination.shape(), dynamic);
    const Shape needed = tiling.packed();
    verify(std::ssize(needed) == x.rank(), "the source must have rank ", needed.size());
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      const bool countsTiles =
          axis < destination.rank() &&
          std::ranges::count(rule.tiled, rule.outerOrder.empty() ? axis : rule.outerOrder[axis]) > 0;
      requireDefined(countsTiles ? x.dim(axis) >= needed[axis] : x.dim(axis) == needed[axis], destination,
                     " is unpacked from the shape ", needed, ", not from ", x);
    }
    Ints inverse(x.rank());
    for (int64_t axis = 0; axis < x.rank(); ++axis) inverse[tiling.order[axis]] = axis;
    const Tensor padded = math::transpose(math::slice(x, Ints(x.rank()), needed), inverse).reshaped(tiling.padded);
    return math::slice(padded, Ints(destination.rank()), destination.shape());
  };
}

}  // namespace

void addLinalgRelayout(Registry& ops) {
  const Registry::Shared all(ops, moves({0}) | measures({1}));
  ops.add("linalg.pack", pack, refinedBy([](ir::Op op) { return hasPadding(op) ? moves({0, 2}) : OpFacts(); }));
  ops.add("linalg.unpack", unpack);
}

}  // namespace assay
