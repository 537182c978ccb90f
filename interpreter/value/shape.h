// Shapes, and arithmetic on sizes that cannot overflow.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace assay {

using Ints = std::vector<int64_t>;
using Shape = Ints;

// A shape as it is declared: unranked when absent, with kDynamic for each unknown dimension.
using PartialShape = std::optional<Shape>;
inline constexpr int64_t kDynamic = -1;

// These raise a limit error on overflow.
int64_t checkedAdd(int64_t a, int64_t b);
int64_t checkedMultiply(int64_t a, int64_t b);

// The product of the dimensions. A negative one is a run-time error.
int64_t elementCount(std::span<const int64_t> shape);

bool isStatic(const PartialShape& shape);

// Whether some shape fits both.
bool compatible(const PartialShape& a, const PartialShape& b);

// "[2, ?]", or "[*]" when unranked.
std::string shapeText(const PartialShape& shape);

// "tensor<2x?xf32>".
std::string tensorTypeText(const PartialShape& shape, std::string_view element);

}  // namespace assay
