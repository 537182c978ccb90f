// Fourier transforms over the last one, two or three axes.
#include "interpreter/exec/registry.h"
#include "interpreter/math/fft.h"
#include "interpreter/ops/tf/quantization/channels.h"

namespace assay {
namespace {

// An input may be longer than the transform needs, or empty, but not shorter.
Ints fftLengths(const Tensor& x, const Tensor& given, int64_t rank, bool holdsFrequencies) {
  require(given.shape() == Shape{rank}, "fft_length must have the shape [", rank, "], got ", given);
  const Ints lengths = integers(given);
  for (int64_t axis = -rank; axis < 0; ++axis) {
    const int64_t length = lengths[rank + axis];
    const int64_t needed = holdsFrequencies && axis == -1 ? length / 2 + 1 : length;
    require(x.dim(axis) == 0 || x.dim(axis) >= needed, x, " is too short for the fft_length ", lengths);
  }
  return lengths;
}

Binder realTransform(int64_t rank, bool inverse) {
  return [=](OpView& op) -> Kernel {
    return [=, type = resultElement(op, inverse ? kReal : kComplex)](const Tensor& x, const Tensor& given) {
      Tensor result = (inverse ? math::inverseRealFft : math::realFft)(x, fftLengths(x, given, rank, inverse), type);
      // The engine writes nothing if the input is empty.
      if (x.size() == 0 && result.size() > 0) result.markUnspecified();
      return result;
    };
  };
}

}  // namespace

void addTfFourier(Registry& ops) {
  for (const int64_t rank : {1, 2, 3}) {
    const Registry::Shared all(ops, alongLast(static_cast<int>(rank)) | Fact::orderFree | Accuracy::tensor);
    const std::string suffix = rank == 1 ? "" : concat(rank, "D");
    ops.add("tf.FFT" + suffix, [rank](const Tensor& x) { return math::fft(x, rank); }, {.types = kComplex});
    ops.add("tf.IFFT" + suffix, [rank](const Tensor& x) { return math::inverseFft(x, rank); }, {.types = kComplex});
    ops.add("tf.IRFFT" + suffix, realTransform(rank, true), {.types = kComplex});
    ops.add("tf.RFFT" + suffix, realTransform(rank, false), {.types = kReal});
  }
}

}  // namespace assay
