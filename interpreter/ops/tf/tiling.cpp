#include "interpreter/ops/tf/tiling.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/LEB128.h>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"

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
constexpr int64_t kMaximal = 1;
constexpr int64_t kTiled = 3;

uint64_t takeNumber(std::string_view& bytes) {
  const auto* start = llvm::StringRef(bytes).bytes_begin();
  unsigned length = 0;
  const char* error = nullptr;
  const uint64_t number = llvm::decodeULEB128(start, &length, start + bytes.size(), &error);
  verify(error == nullptr, "the sharding is not a serialized xla.OpSharding");
  bytes.remove_prefix(length);
  return number;
}

std::map<uint64_t, Ints> numericFields(std::string_view bytes) {
  constexpr std::array kLists{kTileCounts, kDevices, kSubgroupKinds, kIotaShape, kIotaPermutation};
  std::map<uint64_t, Ints> fields;
  while (!bytes.empty()) {
    const uint64_t tag = takeNumber(bytes);
    const uint64_t number = takeNumber(bytes);
    if (tag % 8 == 0) {
      fields[tag / 8].push_back(static_cast<int64_t>(number));
      continue;
    }
    verify(tag % 8 == 2 && number <= bytes.size(), "the sharding is not a serialized xla.OpSharding");
    std::string_view list = bytes.substr(0, number);
    bytes.remove_prefix(number);
    if (std::ranges::find(kLists, tag / 8) == kLists.end()) continue;
    while (!list.empty()) fields[tag / 8].push_back(static_cast<int64_t>(takeNumber(list)));
  }
  return fields;
}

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
  std::map<uint64_t, Ints> fields = numericFields(bytes);
  const int64_t kind = fields[kKind].empty() ? 0 : fields[kKind].back();
  if (kind == 0 || kind == kMaximal) return {};
  if (kind != kTiled || !fields[kSubgroupKinds].empty()) unsupported("this kind of sharding is not supported");

  Sharding sharding{fields[kTileCounts], {}};
  verify(!sharding.counts.empty() && std::ranges::min(sharding.counts) > 0, "the sharding has no tiles");
  const int64_t count = elementCount(sharding.counts);
  if (count > UINT16_MAX) throwError(ErrorKind::limit, {"a sharding can have at most ", UINT16_MAX, " devices"});
  Ints devices = fields[kDevices];
  if (devices.empty()) {
    const Tensor iota = fromVector(dtype::i64, fields[kIotaShape], math::sequence(count));
    devices = integers(math::transpose(iota, fields[kIotaPermutation]));
  }
  math::requirePermutation(devices, count);
  int64_t copies = 1;
  if (fields[kLastAxisReplicates] == Ints{1}) {
    copies = sharding.counts.back();
    sharding.counts.pop_back();
  }
  sharding.tileOfDevice.resize(count);
  for (int64_t position = 0; position < count; ++position) sharding.tileOfDevice[devices[position]] = position / copies;
  return sharding;
}

}  // namespace assay
