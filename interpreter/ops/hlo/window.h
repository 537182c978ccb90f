// The window that reduce_window, select_and_scatter and convolution slide over a padded, dilated operand.
#pragma once

#include <optional>

#include "interpreter/math/window.h"

namespace assay::hlo {

// An absent list stands for ones, and absent padding for none.
struct WindowOptions {
  std::optional<Ints> strides;
  std::optional<Ints> baseDilations;
  std::optional<Ints> windowDilations;
  Tensor padding;  // a low and a high edge for each axis
};

// Checks the options against the window's sizes, which may be kDynamic.
math::Window makeWindow(const Shape& sizes, const WindowOptions& options);

// The number of places that the window takes along each axis of a shape, whose dimensions may be kDynamic.
Shape placesOf(const math::Window& window, const Shape& shape);

}  // namespace assay::hlo
