#include "interpreter/math/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t floatKey(double x, bool total) {
  if (!total && std::isnan(x)) return UINT64_MAX;
  const auto bits = std::bit_cast<uint64_t>(!total && x == 0 ? 0.0 : x);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

// Unsigned integers that ascend in the wanted order of the elements.
std::vector<uint64_t> sortKeys(const Tensor& x, SortOrder order) {
  verify(!x.type().is(kComplex), "elements of type ", x.type(), " have no order");
  std::vector<uint64_t> keys;
  if (x.type().is(kReal)) {
    keys.reserve(x.size());
    for (const double value : toVector<double>(x)) keys.push_back(floatKey(value, order.total));
  } else {
    keys = toVector<uint64_t>(x);
  }
  const uint64_t flip = (computeType(x.type()) == dtype::i64 ? kSignBit : 0) ^ (order.descending ? UINT64_MAX : 0);
  for (uint64_t& key : keys) key ^= flip;
  return keys;
}

// Appends bytes that are the same for equal elements alone. Returns false for one that equals nothing.
bool appendIdentity(std::string& key, const Tensor& x, int64_t position) {
  const auto append = [&](auto value) { key.append(reinterpret_cast<const char*>(&value), sizeof(value)); };
  if (x.type() == dtype::string) {
    const std::string& text = x.elements<std::string>()[position];
    append(text.size());
    key += text;
  } else if (x.type().is(kInexact)) {
    const auto value = elementAt<Complex128>(x, position);
    if (std::isnan(value.real()) || std::isnan(value.imag())) return false;
    append(floatKey(value.real(), false));
    if (x.type().is(kComplex)) append(floatKey(value.imag(), false));
  } else {
    append(elementAt<int64_t>(x, position));
  }
  return true;
}

}  // namespace

Tensor sortedIndices(const Tensor& x, int64_t count, SortOrder order) {
  requireRankAtLeast(x, 1, "the operand");
  const int64_t length = x.dim(-1);
  require(count >= 0 && count <= length, "cannot take ", count, " of ", length, " elements");
  Shape shape = x.shape();
  shape.back() = count;
  Tensor result = Tensor::uninitialized(dtype::i64, std::move(shape));
  if (result.size() == 0) return result;

  const std::vector<uint64_t> keys = sortKeys(x, order);
  std::vector<std::pair<uint64_t, int64_t>> row(length);
  int64_t* out = result.mutableElements<int64_t>().data();
  for (int64_t start = 0; start < x.size(); start += length) {
    for (int64_t i = 0; i < length; ++i) row[i] = {keys[start + i], i};
    std::nth_element(row.begin(), row.begin() + count, row.end());
    std::sort(row.begin(), row.begin() + count);
    for (int64_t i = 0; i < count; ++i) *out++ = row[i].second;
  }
  return result;
}

Tensor takeInnermost(const Tensor& x, const Tensor& indices) { return gather(x, indices, -1, x.rank() - 1); }

TopK topK(const Tensor& x, int64_t k, bool totalOrder) {
  Tensor indices = sortedIndices(x, k, {.descending = true, .total = totalOrder});
  return {takeInnermost(x, indices), std::move(indices)};
}

EqualSlices::EqualSlices(const Tensor& x, int64_t axis) {
  const AxisSplit split(x.shape(), axis);
  // An empty tensor can have more slices than a tensor of their classes could hold.
  classOf = toVector<int64_t>(Tensor(dtype::i64, {split.length}));
  const int64_t sliceSize = split.length == 0 ? 0 : x.size() / split.length;
  std::unordered_map<std::string, int64_t> classes;
  std::string key;
  for (int64_t slice = 0; slice < split.length; ++slice) {
    key.clear();
    bool comparable = true;
    for (int64_t i = 0; i < sliceSize && comparable; ++i) {
      comparable = appendIdentity(key, x, (i / split.inner * split.length + slice) * split.inner + i % split.inner);
    }
    const int64_t fresh = std::ssize(firsts);
    classOf[slice] = comparable ? classes.try_emplace(key, fresh).first->second : fresh;
    if (classOf[slice] == fresh) {
      firsts.push_back(slice);
      counts.push_back(0);
    }
    ++counts[classOf[slice]];
  }
}

}  // namespace assay::math
