// The counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
// In every array of words the least significant comes first.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace assay::math {

using Words2 = std::array<uint32_t, 2>;
using Words4 = std::array<uint32_t, 4>;

constexpr Words2 splitWords(uint64_t value) {
  return {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)};
}
constexpr uint64_t joinWords(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

// Philox-4x32 with 10 rounds, and Threefry-2x32 with 20.
Words4 philox(Words4 counter, Words2 key);
Words2 threefry(Words2 counter, Words2 key);

// The Philox blocks of consecutive 128-bit counters.
class PhiloxStream {
 public:
  PhiloxStream(uint64_t key, uint64_t counterLow, uint64_t counterHigh)
      : key_(key), counterLow_(counterLow), counterHigh_(counterHigh) {}

  uint64_t key() const { return key_; }
  uint64_t counterLow() const { return counterLow_; }
  uint64_t counterHigh() const { return counterHigh_; }

  Words4 nextBlock();
  // One word at a time, from blocks that nextBlock then does not give.
  uint32_t nextWord();
  // Drops what is left of the current block, and then this many more.
  void skip(uint64_t blocks);

 private:
  uint64_t key_;
  uint64_t counterLow_;
  uint64_t counterHigh_;
  Words4 block_{};
  size_t wordsLeft_ = 0;
};

}  // namespace assay::math
