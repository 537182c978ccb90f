// The fingerprints that TensorFlow promises never to change.
#pragma once

#include <cstdint>
#include <string_view>

namespace assay::tf {

uint64_t fingerprint(std::string_view bytes);
// One fingerprint for two, in this order.
uint64_t chainFingerprints(uint64_t first, uint64_t second);

}  // namespace assay::tf
