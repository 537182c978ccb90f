// How a tensor is cut into tiles for the cores of a TPU.
#pragma once

#include <string_view>

#include "interpreter/value/tensor.h"

namespace assay {

// `counts` has the number of tiles along each axis, or is empty if every tile is the whole. Tiles are in row-major
// order and have one shape: where an axis does not divide, the last ones are padded with zeros.
Tensor tileAt(const Tensor& whole, const Ints& counts, int64_t position);
Tensor joinTiles(std::span<const Tensor> tiles, const Ints& counts);

// An xla.OpSharding.
struct Sharding {
  // From the serialized message. Kinds other than replicated, maximal and tiled are unsupported.
  static Sharding parse(std::string_view bytes);

  int64_t deviceCount() const { return std::ssize(tileOfDevice); }

  Ints counts;
  Ints tileOfDevice;  // empty unless the tensor is tiled
};

}  // namespace assay
