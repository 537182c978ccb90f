// Steps of the `vector` ops that read and write memrefs and tensors, in the sequences that forwarding works on.
#include <algorithm>

#include "harness/fuzz/upstream/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz::upstream {
namespace {

// An earlier memref or tensor of at least the vector's rank, or a new one that is about as large.
Value storeFor(Draft& draft, const Value& x, bool mayBeTensor) {
  need(isVector(x) && x.element.is(kNumeric));
  Random& random = draft.random();
  Values known = draft.visible();
  std::erase_if(known, [&](const Value& value) {
    return !(isMemref(value) || (mayBeTensor && isTensor(value))) || value.element != x.element ||
           value.rank() < x.rank();
  });
  if (!known.empty() && random.chance(0.7)) return known.back();
  Shape shape = x.shape;
  for (int64_t& extent : shape) extent += random.pick({0, 0, 0, 1, 2, 3});
  if (random.chance(0.3)) shape.insert(shape.begin(), random.between(1, 3));
  return draft.argument(mayBeTensor && random.chance(0.4) ? Value{x.element, shape} : memrefOf(x.element, shape));
}

// Where a vector lies in a memref or a tensor.
class Transfer {
 public:
  Transfer(Draft& draft, const Value& x, const Value& store) : draft_(draft), like_(x.withShape(x.shape)) {
    Random& random = draft.random();
    Ints axes = math::sequence(store.rank());
    if (random.chance(0.3)) random.shuffle(axes);
    axes.erase(axes.begin(), axes.end() - x.rank());
    map_ = projection(store.rank(), axes);
    Ints start = anyIndex(draft, store.shape);
    for (size_t lane = 0; lane < axes.size(); ++lane) {
      if (random.chance(0.6)) start[axes[lane]] = 0;
      isInside_.push_back(start[axes[lane]] + x.shape[lane] <= store.shape[axes[lane]] && random.chance(0.7) ? 1 : 0);
    }
    indices_ = indices(draft, start);
    // A mask has its axes in the order of the store's.
    Ints lanes = math::sequence(x.rank());
    std::ranges::sort(lanes, {}, [&](int64_t lane) { return axes[lane]; });
    if (random.chance(0.25)) mask_ = {anyMask(draft, math::pick(x.shape, lanes))};
  }

  Value read(const Value& store) {
    Transfer own = *this;
    if (mask_.empty() && draft_.random().chance(0.1)) {
      const int64_t lane = anyAxis(draft_, like_);
      own.map_.results[lane] = literal(0);
      own.isInside_[lane] = 1;
    }
    const Value padding = draft_.partner(scalarOf(like_.element));
    return draft_.emit("vector.transfer_read", followedBy(followedBy({store}, indices_), followedBy({padding}, mask_)),
                       like_, own.attributes({1, std::ssize(indices_), 1, std::ssize(mask_)}));
  }

  // Returns the store as it is then.
  Value write(const Value& x, const Value& store) const {
    const Values results = draft_.emitAll("vector.transfer_write", followedBy(followedBy({x, store}, indices_), mask_),
                                          Values(isTensor(store) ? 1 : 0, store),
                                          attributes({1, 1, std::ssize(indices_), std::ssize(mask_)}));
    return results.empty() ? store : results[0];
  }

 private:
  ir::Attributes attributes(const Ints& sizes) const {
    return {{"permutation_map", map_},
            {"in_bounds", std::vector<bool>(isInside_.begin(), isInside_.end())},
            segments(sizes)};
  }

  Draft& draft_;
  Value like_;
  ir::AffineSketch map_;
  Ints isInside_;
  Values indices_;
  Values mask_;
};

Value transfers(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Value store = storeFor(draft, x, true);
  std::optional<Transfer> place;
  Value y = x;
  for (int64_t more = random.between(1, 4); more > 0; --more) {
    if (!place || random.chance(0.4)) place.emplace(draft, x, store);
    if (random.chance(0.5)) {
      store = place->write(y, store);
    } else {
      y = random.chance(0.5) ? place->read(store) : combined(draft, y, place->read(store));
    }
  }
  return y;
}

Value accessed(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value store = storeFor(draft, x, false);
  Shape room = store.shape;
  for (int64_t lane = 1; lane <= x.rank(); ++lane)
    room.end()[-lane] = std::max<int64_t>(room.end()[-lane] - x.shape.end()[-lane] + 1, 1);
  const Values place = followedBy({store}, indices(draft, anyIndex(draft, room)));
  const bool writes = random.chance(0.5);
  const auto emit = [&](const char* load, const char* save, const Values& operands) {
    if (!writes) return draft.emit(load, operands, x);
    draft.emitAll(save, operands, {});
    return x;
  };
  if (x.rank() > 1 || random.chance(0.25))
    return emit("vector.load", "vector.store", writes ? followedBy({x}, place) : place);
  const Values rest{anyMask(draft, x.shape), x};
  if (random.chance(0.3)) return emit("vector.maskedload", "vector.maskedstore", followedBy(place, rest));
  if (random.chance(0.3)) return emit("vector.expandload", "vector.compressstore", followedBy(place, rest));
  const Ints offsets = random.chance(0.5) ? math::sequence(x.shape[0]) : shuffledAxes(draft, x.shape[0]);
  const Value given = draft.constantOf(fromVector(random.pick({dtype::i32, dtype::index}), x.shape, offsets), x.form);
  return emit("vector.gather", "vector.scatter", followedBy(followedBy(place, {given}), rest));
}

}  // namespace

std::vector<Step> transferSteps() { return stepsOf<transfers, transfers, transfers, transfers, accessed, accessed>(); }

}  // namespace assay::fuzz::upstream
