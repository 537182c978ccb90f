// The fingerprints that TensorFlow promises never to change.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace assay::tf {

uint64_t fingerprint(std::string_view bytes);
// SipHash-2-4 under a key of two words.
uint64_t keyedFingerprint(std::span<const int64_t> key, std::string_view bytes);
// One fingerprint for two, in this order.
uint64_t chainFingerprints(uint64_t first, uint64_t second);

}  // namespace assay::tf
