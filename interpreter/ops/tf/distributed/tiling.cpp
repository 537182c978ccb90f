#include "interpreter/ops/tf/distributed/tiling.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/value/protobuf.h"

namespace assay {
namespace {

// The fields of xla.OpSharding.
enum Field : uint8_t {
  kKind = 1,
  kTileCounts = 3,
  kDevices = 4,
  kLastAxisReplicates = 6,
  kSubgroupKinds = 8,
  kIotaShape = 9,
  kIotaPermutation = 10,
};
constexpr int64_t kReplicated = 0;
constexpr int64_t kMaximal = 1;
constexpr int64_t kTiled = 3;

void requireCounts(const Tensor& tensor, const Ints& counts) {
  require(tensor.rank() == std::ssize(counts) && std::ranges::min(counts) > 0, tensor, " cannot have ", counts,
          " tiles");
}

}  // namespace

Tensor tileAt(const Tensor& whole, const Ints& counts, int64_t position) {
  if (counts.empty()) return whole;
  requireCounts(whole, counts);
  Ints low = math::indexAt(position, counts);
  Ints high(counts.size());
  for (int64_t axis = 0; axis < whole.rank(); ++axis) {
    const int64_t size = math::ceilingQuotient(whole.dim(axis), counts[axis]);
    const int64_t start = std::min(low[axis] * size, whole.dim(axis));
    low[axis] = -start;
    high[axis] = start + size - whole.dim(axis);
  }
  return math::pad(whole, Tensor(whole.type()), low, high);
}

Tensor joinTiles(std::span<const Tensor> tiles, const Ints& counts) {
  for (const Tensor& tile : tiles) math::requireSameShape(tiles[0], tile);
  if (counts.empty()) return tiles[0];
  requireCounts(tiles[0], counts);
  require(elementCount(counts) == std::ssize(tiles), tiles.size(), " tiles cannot be laid out as ", counts);
  Shape shape = tiles[0].shape();
  std::ranges::transform(shape, counts, shape.begin(), checkedMultiply);
  Tensor whole(tiles[0].type(), shape);
  for (int64_t position = 0; const Tensor& tile : tiles) {
    Ints starts = math::indexAt(position++, counts);
    std::ranges::transform(starts, tile.shape(), starts.begin(), std::multiplies());
    whole = math::updateSlice(std::move(whole), tile, starts);
  }
  return whole;
}

Sharding Sharding::parse(std::string_view bytes) {
  if (bytes.starts_with('{')) unsupported("a sharding in text form is not supported");
  const protobuf::Message message(bytes);
  const int64_t kind = message.integer(kKind);
  if (kind == kReplicated || kind == kMaximal) return {};
  if (kind != kTiled || !message.integers(kSubgroupKinds).empty())
    unsupported("this kind of sharding is not supported");

  Sharding sharding{message.integers(kTileCounts), {}};
  verify(!sharding.counts.empty() && std::ranges::min(sharding.counts) > 0, "the sharding has no tiles");
  const int64_t count = elementCount(sharding.counts);
  if (count > UINT16_MAX) throwError(ErrorKind::limit, {"a sharding can have at most ", UINT16_MAX, " devices"});
  Ints devices = message.integers(kDevices);
  if (devices.empty()) {
    const Tensor iota = fromVector(dtype::i64, message.integers(kIotaShape), math::sequence(count));
    devices = integers(math::transpose(iota, message.integers(kIotaPermutation)));
  }
  math::requirePermutation(devices, count);
  int64_t copies = 1;
  if (message.integer(kLastAxisReplicates) != 0) {
    copies = sharding.counts.back();
    sharding.counts.pop_back();
  }
  sharding.tileOfDevice.resize(count);
  for (int64_t position = 0; position < count; ++position) sharding.tileOfDevice[devices[position]] = position / copies;
  return sharding;
}

}  // namespace assay
