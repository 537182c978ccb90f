// Hashes of strings and of tensors' bytes.
#include "interpreter/ops/tf/strings/hashing.h"

#include <bit>
#include <cstring>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SipHash.h>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

// The steps of Appleby's MurmurHash64A.
constexpr uint64_t kMultiplier = 0xC6A4A7935BD1E995;

uint64_t folded(uint64_t x) { return x ^ x >> 47; }
uint64_t absorbed(uint64_t hash, uint64_t word) {
  return (hash ^ folded(word * kMultiplier) * kMultiplier) * kMultiplier;
}
uint64_t finished(uint64_t hash) { return folded(folded(hash) * kMultiplier); }

uint64_t murmur(std::string_view bytes) {
  uint64_t hash = 0xDECAFCAFFE ^ bytes.size() * kMultiplier;
  for (size_t start = 0; start < bytes.size(); start += 8) {
    uint64_t word = 0;
    const size_t count = bytes.copy(reinterpret_cast<char*>(&word), 8, start);
    hash = count == 8 ? absorbed(hash, word) : (hash ^ word) * kMultiplier;
  }
  return finished(hash);
}

template <class Hash>
Kernel intoBuckets(OpView& op, Hash hash) {
  const auto count = op.attr<int64_t>("num_buckets");
  verify(count > 0, "num_buckets must be positive, got ", count);
  return [count, hash](const Tensor& x) {
    return tf::mapStrings(x, [&](const std::string& text) { return static_cast<int64_t>(hash(text) % count); });
  };
}

Kernel bucket(OpView& op) { return intoBuckets(op, murmur); }

Kernel bucketFast(OpView& op) { return intoBuckets(op, tf::fingerprint); }

Kernel bucketStrong(OpView& op) {
  const auto words = op.attr<Ints>("key");
  require(words.size() == 2, "the key must have 2 elements, got ", words);
  return intoBuckets(op, [words](std::string_view text) { return tf::keyedFingerprint(words, text); });
}

// Eight bytes for each row. A row of several strings is hashed as its strings' hashes.
Tensor fingerprintRows(const Tensor& x, const std::string& method) {
  require(method == "farmhash64", "unknown method ", quoted(method));
  math::requireRankAtLeast(x, 1, "the operand");
  const bool strings = x.type() == dtype::string;
  const Tensor plain = strings ? tf::mapStrings(x, tf::fingerprint) : x;
  Tensor result(dtype::u8, {x.dim(0), 8});
  const std::string_view bytes(static_cast<const char*>(plain.data()), plain.byteSize());
  for (int64_t row = 0; row < x.dim(0); ++row) {
    const size_t width = bytes.size() / x.dim(0);
    const uint64_t hash =
        strings && width == 8 ? plain.elements<uint64_t>()[row] : tf::fingerprint(bytes.substr(row * width, width));
    std::memcpy(&result.mutableElements<uint8_t>()[row * 8], &hash, 8);
  }
  return result;
}

}  // namespace

uint64_t tf::chainFingerprints(uint64_t first, uint64_t second) {
  return finished(absorbed(first ^ kMultiplier, second));
}

uint64_t tf::keyedFingerprint(std::span<const int64_t> key, std::string_view bytes) {
  uint8_t keyBytes[16];
  uint8_t hash[8];
  std::memcpy(keyBytes, key.data(), sizeof(keyBytes));
  llvm::getSipHash_2_4_64(llvm::arrayRefFromStringRef(bytes), keyBytes, hash);
  return std::bit_cast<uint64_t>(hash);
}

void addTfHashing(Registry& ops) {
  constexpr OpTraits kStrings{.types = kString};
  ops.add("tf.Fingerprint", fingerprintRows, {.types = kBoolean | kNumeric | kQint | kString}, Fact::readsBits);
  ops.add("tf.StringToHashBucket", bucket, kStrings, Flow::elementwise);
  ops.add("tf.StringToHashBucketFast", bucketFast, kStrings, Flow::elementwise);
  ops.add("tf.StringToHashBucketStrong", bucketStrong, kStrings, Flow::elementwise);
}

}  // namespace assay
