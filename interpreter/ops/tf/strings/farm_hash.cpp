// Fingerprint64 of Geoff Pike's FarmHash, which has a formula for each range of lengths. Not every system packages it.
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "interpreter/ops/tf/strings/hashing.h"

namespace assay {
namespace {

using std::rotr;
using Pair = std::array<uint64_t, 2>;

constexpr std::array<uint64_t, 3> kPrimes{0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F};
constexpr size_t kBlockBytes = 64;

// A negative position counts from the end.
template <class Word = uint64_t>
uint64_t wordAt(std::string_view bytes, int64_t position) {
  Word word = 0;
  std::memcpy(&word, bytes.data() + (position < 0 ? position + std::ssize(bytes) : position), sizeof(word));
  return word;
}

uint64_t folded(uint64_t x) { return x ^ x >> 47; }

uint64_t joined(uint64_t first, uint64_t second, uint64_t factor) {
  return folded((second ^ folded((first ^ second) * factor)) * factor) * factor;
}

uint64_t upTo16(std::string_view bytes, uint64_t factor) {
  const size_t size = bytes.size();
  if (size == 0) return kPrimes[2];
  if (size < 4) {
    const auto byte = [&](size_t i) { return wordAt<uint8_t>(bytes, i); };
    return folded((byte(0) | byte(size / 2) << 8) * kPrimes[2] ^ (size + 4 * byte(size - 1)) * kPrimes[0]) * kPrimes[2];
  }
  if (size < 8) return joined(size + 8 * wordAt<uint32_t>(bytes, 0), wordAt<uint32_t>(bytes, -4), factor);
  const uint64_t head = wordAt(bytes, 0) + kPrimes[2];
  const uint64_t tail = wordAt(bytes, -8);
  return joined(rotr(tail, 37) * factor + head, (rotr(head, 25) + tail) * factor, factor);
}

// Two words from the front and two from the back.
Pair stirred(Pair front, Pair back, uint64_t salt) {
  return {rotr(front[0] + front[1], 43) + rotr(back[0], 30) + back[1], front[0] + rotr(front[1] + salt, 18) + back[0]};
}

uint64_t upTo64(std::string_view bytes, uint64_t factor) {
  const bool isShort = bytes.size() <= 32;
  const uint64_t head = wordAt(bytes, 0) * kPrimes[isShort ? 1 : 2];
  const Pair outer =
      stirred({head, wordAt(bytes, 8)}, {wordAt(bytes, -8) * factor, wordAt(bytes, -16) * kPrimes[2]}, kPrimes[2]);
  const uint64_t hash = joined(outer[0], outer[1], factor);
  if (isShort) return hash;
  const Pair inner = stirred({wordAt(bytes, 16) * factor, wordAt(bytes, 24)},
                             {(outer[0] + wordAt(bytes, -32)) * factor, (hash + wordAt(bytes, -24)) * factor}, head);
  return joined(inner[0], inner[1], factor);
}

Pair ofHalfBlock(std::string_view half, Pair seeds) {
  const uint64_t start = seeds[0] + wordAt(half, 0);
  const uint64_t sum = start + wordAt(half, 8) + wordAt(half, 16);
  return {sum + wordAt(half, 24), rotr(seeds[1] + start + wordAt(half, 24), 21) + rotr(sum, 44) + start};
}

struct Sponge {
  void absorb(std::string_view block, uint64_t factor, uint64_t weight) {
    const uint64_t left = rotr(x + y + front[0] + wordAt(block, 8), 37) * factor ^ back[1] * weight;
    y = rotr(y + front[1] + wordAt(block, 48), 42) * factor + front[0] * weight + wordAt(block, 40);
    x = rotr(std::exchange(z, left) + back[0], 33) * factor;
    front = ofHalfBlock(block, {front[1] * factor, z + back[0]});
    back = ofHalfBlock(block.substr(kBlockBytes / 2), {x + back[1], y + wordAt(block, 16)});
  }

  uint64_t x = 81 * kPrimes[2];
  uint64_t y = 81 * kPrimes[1] + 113;
  uint64_t z = folded(y * kPrimes[2] + 113) * kPrimes[2];
  Pair front{};
  Pair back{};
};

// The last block is the last 64 bytes, so it may overlap the one before.
uint64_t inBlocks(std::string_view bytes) {
  Sponge sponge;
  sponge.x += wordAt(bytes, 0);
  for (size_t start = 0; start + kBlockBytes < bytes.size(); start += kBlockBytes)
    sponge.absorb(bytes.substr(start), kPrimes[1], 1);
  const uint64_t factor = kPrimes[1] + sponge.z % 256 * 2;
  sponge.back[0] += (bytes.size() - 1) % kBlockBytes;
  sponge.front[0] += sponge.back[0];
  sponge.back[0] += sponge.front[0];
  sponge.absorb(bytes.substr(bytes.size() - kBlockBytes), factor, 9);
  return joined(joined(sponge.front[0], sponge.back[0], factor) + folded(sponge.y) * kPrimes[0] + sponge.z,
                joined(sponge.front[1], sponge.back[1], factor) + sponge.x, factor);
}

}  // namespace

uint64_t tf::fingerprint(std::string_view bytes) {
  if (bytes.size() > kBlockBytes) return inBlocks(bytes);
  const uint64_t factor = kPrimes[2] + 2 * bytes.size();
  return bytes.size() <= 16 ? upTo16(bytes, factor) : upTo64(bytes, factor);
}

}  // namespace assay
