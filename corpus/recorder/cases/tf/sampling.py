"""The steps of k-means, Sobol's sequence, keyed permutations and accidental hits."""

from assay.ir.elements import f32, f64, i32, i64, ui32, ui64
from recorder.tf import op
from recorder.values import uniform

for retries in (-1, 0, 2):
    op("KmeansPlusPlusInitialization", f"retries_{retries + 1}", uniform(f32, 12, 2), 5, 17, retries)
op("KmeansPlusPlusInitialization", "too_few_points", uniform(f32, 2, 2), 3, 0, 0, error=True)
for seed in (0, 5):
    op("KMC2ChainInitialization", f"seed_{seed}", uniform(f32, 20, low=0), seed)
for wanted in (0, 1, 3, 9):
    op("NearestNeighbors", f"nearest_{wanted}", uniform(f32, 3, 2), uniform(f32, 5, 2), wanted, atol=2e-5)

op("SobolSample", "first", 3, 9, 0, dtype=f32, exact=True)
op("SobolSample", "every_dimension", 53, 3, 123_456_789, dtype=f64, exact=True)
op("SobolSample", "no_points", 2, 0, 0, dtype=f32, error=True)

op("RandomIndexShuffle", "permutation", i32(range(10)), i32([1, -2, 3]), 9)
op("RandomIndexShuffle", "scalar", i64(5), i64([2**40, 7, 9]), 2**50, rounds=8)
op(
    "RandomIndexShuffle",
    "each_its_own",
    ui64([0, 70_000, 3]),
    ui32([[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
    [0, 2**17, 2**64 - 1],
)
op("RandomIndexShuffle", "out_of_range", i32(4), i32([1, 2, 3]), 3, error=True)

op("ComputeAccidentalHits", "repeats", [[1, 2], [5, 0], [2, 2]], [2, 0, 7, 2], num_true=2, exact=True)
op("ComputeAccidentalHits", "wrong_width", [[1, 2]], [2], num_true=1, error=True)
