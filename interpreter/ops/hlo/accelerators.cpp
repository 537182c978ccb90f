// The custom calls that JAX makes when it lowers for a GPU or a TPU. Most of a GPU's are LAPACK's under other names.
#include <cmath>
#include <numeric>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/math/axes.h"
#include "interpreter/math/bases.h"
#include "interpreter/math/factorize.h"
#include "interpreter/math/matrices.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/random_bits.h"
#include "interpreter/ops/hlo/targets.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"

namespace assay::hlo {
namespace {

Tensor unpromised(Tensor value) {
  addMark(value, Mark::free);
  return value;
}

Tensor markedAdjoint(const Tensor& x) {
  Tensor adjoint = math::adjoint(x);
  addMark(adjoint, x.worstMark());
  return adjoint;
}

// The routines after Jacobi and by polar decomposition give V, and the others its adjoint. One that was `transposed`
// has worked on the transpose, so its two factors change places.
template <bool GivesAdjoint>
Kernel singularValues(OpView& op) {
  using Vectors = math::Svd::Vectors;
  const bool isFull = backendOption(op, "full_matrices").as<bool>();
  const Vectors vectors = !backendOption(op, "compute_uv").as<bool>() ? Vectors::none
                          : isFull                                    ? Vectors::full
                                                                      : Vectors::thin;
  const bool isTransposed = GivesAdjoint && backendOption(op, "transposed").as<bool>();
  return [=, rooms = std::array{&op.resultType(2), &op.resultType(3)}](Context& context, const Tensor& x) {
    const math::Svd svd = math::chooseBases(math::Svd(x, vectors), context.options().choice);
    Tensors results{unpromised(x), convert(svd.values, x.type().component())};
    if (vectors == Vectors::none) {
      for (const Type* room : rooms) {
        if (!isStatic(room->shape)) unsupported("unused vectors of a dynamic shape are not supported");
        results.push_back(unpromised(Tensor(x.type(), *room->shape)));
      }
    } else {
      results.insert(results.end(), {svd.u, GivesAdjoint ? markedAdjoint(svd.v) : svd.v});
      if (isTransposed) std::swap(results[2], results[3]);
    }
    results.emplace_back(dtype::i32, Shape(x.shape().begin(), x.shape().end() - 2));
    return results;
  };
}

// The order of `rows` rows after each, in turn, is swapped with its pivot. Both count from 0.
Tensor permutationOf(const Tensor& pivots, int64_t rows) {
  math::requireRankAtLeast(pivots, 1, "the pivots");
  Shape shape = pivots.shape();
  const int64_t count = std::exchange(shape.back(), rows);
  require(count <= rows, "there are ", count, " pivots for ", rows, " rows");
  const Ints swaps = integers(pivots);
  Tensor permutation(dtype::i32, shape);
  const std::span<int32_t> all = permutation.mutableElements<int32_t>();
  for (int64_t matrix = 0; matrix * rows < permutation.size(); ++matrix) {
    const std::span<int32_t> order = all.subspan(matrix * rows, rows);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t row = 0; row < count; ++row) {
      const int64_t other = swaps[matrix * count + row];
      if (other >= 0 && other < rows) std::swap(order[row], order[other]);
    }
  }
  return permutation;
}

Kernel pivotsToPermutation(OpView& op) {
  const Shape shape = op.resultType().shape.value_or(Shape());
  if (shape.empty() || shape.back() == kDynamic) unsupported("a permutation of a dynamic size is not supported");
  return [rows = shape.back()](const Tensor& pivots) { return permutationOf(pivots, rows); };
}

// It has no status, and promises nothing for a singular system.
Kernel tridiagonalSolve(OpView& /*op*/) {
  return [](const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b) {
    const Tensors solved = math::solveTridiagonalWithPivots(below, diagonal, above, b);
    return std::ranges::count(integers(solved[1]), 0) == solved[1].size() ? solved[0] : unpromised(solved[0]);
  };
}

// The two words of the keys, and then of the counters.
Kernel threefry(OpView& op) {
  verify(op.operandCount() == 4, "takes 4 operands, got ", op.operandCount());
  return [](const Tensors& words) {
    for (const Tensor& word : words) math::requireSameShape(word, words[0]);
    Tensors results{words[2], words[3]};
    for (int64_t i = 0; i < words[0].size(); ++i) {
      const auto at = [&](size_t operand) { return words[operand].elements<uint32_t>()[i]; };
      const math::Words2 bits = math::threefry({at(2), at(3)}, {at(0), at(1)});
      for (const size_t half : {0, 1}) results[half].mutableElements<uint32_t>()[i] = bits[half];
    }
    return results;
  };
}

// alpha * a * transpose(a) + beta * c. Only the lower triangle is written.
Kernel symmetricProduct(OpView& op) {
  if (backendOption(op, "transpose").as<bool>()) unsupported("a product of the transpose is not supported");
  return [](const Tensor& a, const Tensor& c, const Tensor& alpha, const Tensor& beta) {
    if (!a.type().is(kReal)) unsupported("elements of type ", a.type(), " are not supported");
    math::Matrices<double> factor(a);
    math::Matrices<double> sum(c);
    sum.requireSquare();
    require(factor.batch == sum.batch && factor.rows == sum.rows && alpha.size() == 1 && beta.size() == 1,
            "cannot add a product of shape ", a.shape(), " to shape ", c.shape());
    const std::array scales{toVector<double>(alpha)[0], toVector<double>(beta)[0]};
    for (int64_t n = 0; n < sum.count; ++n) {
      for (int64_t i = 0; i < sum.rows; ++i) {
        for (int64_t j = 0; j <= i; ++j) {
          double product = 0;
          for (int64_t k = 0; k < factor.columns; ++k) product += factor(n, i, k) * factor(n, j, k);
          sum(n, i, j) = scales[0] * product + (scales[1] == 0 ? 0 : scales[1] * sum(n, i, j));  // BLAS skips c then
        }
      }
    }
    return convert(sum.tensor, c.type());
  };
}

// The upper factor of transpose(r) * r + w * transpose(w), by one rotation for each row.
Kernel choleskyUpdate(OpView& /*op*/) {
  return [](const Tensor& r, const Tensor& w) {
    require(r.type().is(kReal) && w.rank() == 1 && r.shape() == Shape(2, w.size()), "cannot update ", r, " by ", w);
    math::Matrices<double> factor(r);
    Tensor update = convert(w, dtype::f64);
    const std::span<double> rest = update.mutableElements<double>();
    for (int64_t i = 0; i < factor.rows; ++i) {
      if (rest[i] == 0) continue;
      const double length = std::hypot(factor(0, i, i), rest[i]);
      const double cosine = factor(0, i, i) / length;
      const double sine = rest[i] / length;
      for (int64_t j = i; j < factor.columns; ++j) {
        const double above = std::exchange(factor(0, i, j), cosine * factor(0, i, j) + sine * rest[j]);
        rest[j] = cosine * rest[j] - sine * above;
      }
    }
    return Tensors{convert(factor.tensor, r.type()), unpromised(w)};
  };
}

Kernel luDecomposition(OpView& /*op*/) {
  return [](const Tensor& x) {
    const Tensors packed = math::packedLu(x);
    Ints swaps = integers(packed[1]);
    for (int64_t& row : swaps) --row;
    const Tensor pivots = fromVector(dtype::i32, packed[1].shape(), swaps);
    return Tensors{packed[0], pivots, permutationOf(pivots, x.dim(-2))};
  };
}

// The options are "lower,sorted,iterations,tolerance". Values that are not sorted may come in any order.
Kernel eigh(OpView& op) {
  const std::string text = op.attr("backend_config", "");
  const llvm::SmallVector<llvm::StringRef> options(llvm::split(text, ','));
  verify(options.size() == 4, "backend_config must hold four numbers, got ", quoted(text));
  return [isLower = options[0] != "0", isSorted = options[1] != "0"](Context& context, const Tensor& x) {
    const uint64_t choice = context.options().choice;
    const auto eigen = math::chooseBases(math::HermitianEigen(isLower ? x : math::adjoint(x)), choice);
    Tensors results{eigen.vectors, convert(eigen.values, x.type().component())};
    for (Tensor& result : results) {
      if (!isSorted && choice == 0) addMark(result, Mark::free);
      if (!isSorted && choice > 1) result = math::reverse(result, Ints{result.rank() - 1});
    }
    return results;
  };
}

struct Solver {
  std::string_view name;
  std::string_view lapackName;  // or else
  Kernel (*bind)(OpView&) = nullptr;
};

// A GPU's have `cu` or `hip` before them.
constexpr auto kGpu = std::to_array<Solver>({
    {"_cholesky_update_ffi", "", choleskyUpdate},
    {"_lu_pivots_to_permutation", "", pivotsToPermutation},
    {"_threefry2x32_ffi", "", threefry},
    {"hybrid_eig_comp", "geev"},
    {"hybrid_eig_real", "geev"},
    {"hybrid_geqp3", "geqp3"},
    {"solver_geqrf_ffi", "geqrf"},
    {"solver_gesdd_ffi", "", singularValues<true>},
    {"solver_gesvd_ffi", "", singularValues<true>},
    {"solver_gesvdj_ffi", "", singularValues<false>},
    {"solver_gesvdp_ffi", "", singularValues<false>},
    {"solver_getrf_ffi", "getrf"},
    {"solver_orgqr_ffi", "orgqr"},
    {"solver_ormqr_ffi", "ormqr"},
    {"solver_potrf_ffi", "potrf"},
    {"solver_syevd_ffi", "syevd"},
    {"solver_syrk_ffi", "", symmetricProduct},
    {"solver_sytrd_ffi", "sytrd"},
    {"sparse_gtsv2_ffi", "", tridiagonalSolve},
});

constexpr auto kTpu = std::to_array<Solver>({
    {"Eigh", "", eigh},
    {"LuDecomposition", "", luDecomposition},
    {"ProductOfElementaryHouseholderReflectors", "orgqr"},
    {"Qr", "geqrf"},
});

const Solver* findSolver(llvm::StringRef target) {
  const bool isGpu = target.consume_front("cu") || target.consume_front("hip");
  const std::span<const Solver> solvers = isGpu ? std::span<const Solver>(kGpu) : kTpu;
  const auto found = std::ranges::find(solvers, std::string_view(target), &Solver::name);
  return found == solvers.end() ? nullptr : &*found;
}

}  // namespace

bool isAcceleratorRoutine(std::string_view target) { return findSolver(target) != nullptr; }

// Older programs have the results in a tuple.
Kernel acceleratorRoutine(OpView& op, std::string_view target) {
  const Solver& solver = *findSolver(target);
  Kernel kernel = solver.bind != nullptr ? solver.bind(op) : lapackRoutineNamed(op, solver.lapackName);
  if (op.resultCount() != 1 || op.resultType().element != dtype::tuple) return kernel;
  kernel.verifyOperandCount(op.operandCount());
  return [kernel, count = op.resultType().members.size()](Context& context, Tensors operands) {
    return makeTuple(kernel.run(context, std::move(operands), count));
  };
}

}  // namespace assay::hlo
