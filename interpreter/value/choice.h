// Turns RunOptions::choice into the decisions of an op that has a few legal results.
#pragma once

#include <cstdint>

namespace assay {

// Whether decision number `index` goes the other way than usual. Choice 1 takes none that way and choice 2 all, so
// these two show each decision both ways. Choices 3, 4, 5 and so on go by the first, second, third bit of the index.
inline bool decidesOtherwise(uint64_t choice, uint64_t index) {
  return choice == 2 || (choice > 2 && (index >> (choice - 3) % 64 & 1) != 0);
}

}  // namespace assay
