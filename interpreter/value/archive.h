// Files of several named arrays: NumPy's .npz, and safetensors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay {

struct NamedTensor {
  std::string name;  // empty if it has none
  Tensor value;
};
using NamedTensors = std::vector<NamedTensor>;

// Stored or deflated, with or without zip64. In the order of the archive's directory.
NamedTensors decodeNpz(std::string_view bytes);

// In the order of their data.
NamedTensors decodeSafetensors(std::string_view bytes);

// Either of those, or the one array of a .npy file. The format is told by the content.
NamedTensors decodeArrays(std::string_view bytes);
NamedTensors readArrays(const std::string& path);

// Whether the name is that of a file in one of the three formats.
bool hasArraySuffix(std::string_view path);

}  // namespace assay
