"""Fourier transforms."""

from assay.ir.elements import c64, c128, f32, f64
from recorder.tf import op
from recorder.values import uniform

for real, complex_, atol in ((f32, c64, 3e-5), (f64, c128, 1e-12)):
    for suffix, shape in (("", [2, 6]), ("2D", [3, 4]), ("3D", [2, 3, 2])):
        lengths = shape[-1:] if suffix == "" else shape
        frequencies = [*shape[:-1], shape[-1] // 2 + 1]
        op(f"FFT{suffix}", str(complex_), uniform(complex_, *shape), atol=atol)
        op(f"IFFT{suffix}", str(complex_), uniform(complex_, *shape), atol=atol)
        op(f"RFFT{suffix}", str(real), uniform(real, *shape), lengths, Tcomplex=complex_, atol=atol)
        op(f"IRFFT{suffix}", str(real), uniform(complex_, *frequencies), lengths, Treal=real, atol=atol)

for length in (1, 16, 37):
    op("FFT", f"length_{length}", uniform(c64, length), atol=5e-5)
    op("IFFT", f"length_{length}", uniform(c64, length), atol=5e-6)
    op("RFFT", f"length_{length}", uniform(f32, length), [length], atol=5e-5)
    op("IRFFT", f"length_{length}", uniform(c64, length // 2 + 1), [length], atol=5e-6)
op("FFT", "empty", uniform(c64, 2, 0))
op("FFT2D", "vector", uniform(c64, 2), error=True)
op("RFFT", "cuts", uniform(f32, 2, 7), [4], atol=1e-5)
op("RFFT", "empty_batch", uniform(f32, 0, 4), [4])
op("RFFT", "too_short", uniform(f32, 3), [4], error=True)
op("RFFT", "negative_length", uniform(f32, 3), [-1], error=True)
op("RFFT2D", "cuts", uniform(f32, 4, 5), [3, 3], atol=1e-5)
op("RFFT2D", "one_length", uniform(f32, 2, 2), [2], error=True)
op("IRFFT", "cuts", uniform(c64, 6), [5], atol=1e-5)
op("IRFFT", "too_short", uniform(c64, 2), [4], error=True)
op("IRFFT2D", "cuts", uniform(c64, 4, 4), [3, 5], atol=1e-5)
