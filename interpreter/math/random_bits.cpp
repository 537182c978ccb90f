#include "interpreter/math/random_bits.h"

#include <bit>

namespace assay::math {

Words4 philox(Words4 counter, Words2 key) {
  for (int round = 0; round < 10; ++round) {
    const Words2 first = splitWords(uint64_t{0xD2511F53} * counter[0]);
    const Words2 second = splitWords(uint64_t{0xCD9E8D57} * counter[2]);
    counter = {second[1] ^ counter[1] ^ key[0], second[0], first[1] ^ counter[3] ^ key[1], first[0]};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

Words2 threefry(Words2 counter, Words2 key) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  const std::array schedule{key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDA};
  Words2 x{counter[0] + schedule[0], counter[1] + schedule[1]};
  for (uint32_t round = 0; round < 20; ++round) {
    x[0] += x[1];
    x[1] = std::rotl(x[1], kRotations[round % 8]) ^ x[0];
    if (round % 4 != 3) continue;
    const uint32_t injection = round / 4 + 1;
    x[0] += schedule[injection % 3];
    x[1] += schedule[(injection + 1) % 3] + injection;
  }
  return x;
}

Words4 PhiloxStream::nextBlock() {
  const Words2 low = splitWords(counterLow_);
  const Words2 high = splitWords(counterHigh_);
  skip(1);
  return philox({low[0], low[1], high[0], high[1]}, splitWords(key_));
}

uint32_t PhiloxStream::nextWord() {
  if (wordsLeft_ == 0) {
    block_ = nextBlock();
    wordsLeft_ = block_.size();
  }
  return block_[block_.size() - wordsLeft_--];
}

void PhiloxStream::skip(uint64_t blocks) {
  wordsLeft_ = 0;
  counterLow_ += blocks;
  if (counterLow_ < blocks) ++counterHigh_;
}

}  // namespace assay::math
