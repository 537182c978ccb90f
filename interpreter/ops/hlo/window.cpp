#include "interpreter/ops/hlo/window.h"

#include "interpreter/ops/hlo/constraints.h"

namespace assay::hlo {
namespace {

Ints factors(const std::optional<Ints>& given, int64_t rank, std::string_view what) {
  if (!given || given->empty()) return Ints(rank, 1);
  verifyLength(*given, rank, what);
  verifyPositive(*given, what);
  return *given;
}

}  // namespace

math::Window makeWindow(const Shape& sizes, const WindowOptions& options) {
  const int64_t rank = std::ssize(sizes);
  const Ints strides = factors(options.strides, rank, "the window strides");
  const Ints baseDilations = factors(options.baseDilations, rank, "the operand's dilations");
  const Ints windowDilations = factors(options.windowDilations, rank, "the window's dilations");
  Ints edges(2 * rank);
  if (options.padding && options.padding.size() > 0) {
    verify(options.padding.shape() == Shape{rank, 2}, "the padding must have the shape [", rank, ", 2], got ",
           options.padding.shape());
    edges = integers(options.padding);
  }
  math::Window window;
  for (int64_t axis = 0; axis < rank; ++axis) {
    verify(sizes[axis] != 0, "the window cannot have a size of 0");
    window.push_back(
        {sizes[axis], strides[axis], windowDilations[axis], baseDilations[axis], edges[2 * axis], edges[2 * axis + 1]});
  }
  return window;
}

Shape placesOf(const math::Window& window, const Shape& shape) {
  verify(window.size() == shape.size(), "a window of rank ", window.size(), " cannot slide over rank ", shape.size());
  Shape places(shape.size(), kDynamic);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != kDynamic && window[axis].size != kDynamic) places[axis] = window[axis].outputLength(shape[axis]);
  }
  return places;
}

}  // namespace assay::hlo
