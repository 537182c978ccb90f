// The LAPACK routines that JAX calls on the CPU, as custom calls such as @lapack_sgetrf_ffi. Their options are letters,
// as in LAPACK, and their results end in a status.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/bases.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/factorize.h"
#include "interpreter/math/matrices.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/schur.h"
#include "interpreter/math/tridiagonal.h"
#include "interpreter/ops/hlo/linear_algebra.h"
#include "interpreter/ops/hlo/targets.h"
#include "interpreter/value/marks.h"

namespace assay::hlo {
namespace {

using Batch = math::Matrices<Complex128>;

// The position of an option's letter among `letters`.
size_t letterOf(OpView& op, std::string_view name, std::string_view letters) {
  const auto code = backendOption(op, name).as<int64_t>();
  const size_t position = letters.find(static_cast<char>(code));
  if (position == std::string_view::npos) unsupported("the option ", name, " = ", code, " is not supported");
  return position;
}

// Whether the option is the first of two letters. The same routine on a GPU has a boolean for it.
bool isChosen(OpView& op, std::string_view name, std::string_view letters, std::string_view boolean) {
  const ir::Attribute flag = backendOption(op, boolean);
  return flag ? flag.as<bool>() : letterOf(op, name, letters) == 0;
}

bool usesLower(OpView& op) { return isChosen(op, "uplo", "LU", "lower"); }

Tensor successes(const Tensor& matrices) {
  return {dtype::i32, Shape(matrices.shape().begin(), matrices.shape().end() - 2)};
}

// For what LAPACK does not promise, such as what it leaves behind in memory that it only works in.
Tensor unpromised(Tensor value) {
  value.markUnspecified();
  return value;
}

// The diagonal that starts `offset` rows down, as real numbers.
Tensor realDiagonal(const Tensor& x, int64_t offset) {
  Shape shape(x.shape().begin(), x.shape().end() - 1);
  shape.back() = std::max<int64_t>(shape.back() - offset, 0);
  math::Layout layout{offset * x.dim(-1), math::stridesOf(x.shape())};
  layout.strides[x.rank() - 2] += 1;
  return convert(math::readStrided(x, layout, shape), x.type().component());
}

// The lower triangles of `lower`, with the rest from `upper`.
Tensor joinTriangles(const Tensor& lower, const Tensor& upper) {
  Batch joined(lower);
  Batch rest(upper);
  joined.requireSquare();
  for (int64_t n = 0; n < joined.count; ++n) {
    for (int64_t i = 0; i < joined.rows; ++i) {
      joined(n, i, i) = joined(n, i, i).real();
      for (int64_t j = i + 1; j < joined.columns; ++j) joined(n, i, j) = rest(n, i, j);
    }
  }
  return convert(joined.tensor, lower.type());
}

Kernel potrf(OpView& op) {
  return [lower = usesLower(op)](const Tensor& x) {
    Tensors results = math::packedCholesky(lower ? x : math::adjoint(x));
    if (!lower) results[0] = math::adjoint(results[0]);
    return results;
  };
}

Kernel trsm(OpView& op) {
  const TriangularSystem system{letterOf(op, "side", "LR") == 0,
                                {usesLower(op), letterOf(op, "diag", "NU") == 1},
                                static_cast<TriangularSystem::Transpose>(letterOf(op, "trans_x", "NTC"))};
  return [=](const Tensor& a, const Tensor& b) {
    raisingAs(ErrorKind::runtime, [&] { system.rule({typeOf(a), typeOf(b)}); });
    return system.solve(a, b);
  };
}

Tensors geqrf(const Tensor& x) {
  const Tensors results = math::packedQr(x, false);
  return {results[0], results[2]};
}

Tensors geqp3(const Tensor& x, const Tensor& fixed) {
  if (std::ranges::count(integers(fixed), 0) != fixed.size()) unsupported("fixed columns are not supported");
  return math::packedQr(x, true);
}

Tensor orgqr(const Tensor& packed, const Tensor& scales) {
  Batch identity(Tensor(packed.type(), packed.shape()));
  identity.setDiagonalToOne();
  return math::applyReflectors(packed, scales, convert(identity.tensor, packed.type()), false);
}

Kernel ormqr(OpView& op) {
  const auto left = backendOption(op, "left").as<bool>();
  const auto adjoint = backendOption(op, "transpose").as<bool>();
  return [=](const Tensor& packed, const Tensor& scales, const Tensor& y) {
    return left ? math::applyReflectors(packed, scales, y, adjoint)
                : math::adjoint(math::applyReflectors(packed, scales, math::adjoint(y), !adjoint));
  };
}

Kernel gehrd(OpView& op) {
  const auto low = backendOption(op, "low").as<int64_t>();
  const auto high = backendOption(op, "high").as<int64_t>();
  return [=](const Tensor& x) {
    if (low != 1 || high != x.dim(-1)) unsupported("reducing a part of a matrix is not supported");
    Tensors results = math::packedHessenberg(x);
    results.push_back(successes(x));
    return results;
  };
}

// The upper triangle is reduced from the far corner, which is the lower one's reduction with the axes reversed.
Kernel sytrd(OpView& op) {
  return [lower = usesLower(op)](const Tensor& x) {
    const auto oriented = [&](const Tensor& y, int64_t axes) {
      return lower ? y : math::reverse(y, axes == 1 ? Ints{y.rank() - 1} : Ints{y.rank() - 2, y.rank() - 1});
    };
    const Tensor a = oriented(x, 2);
    const Tensors reduced = math::packedHessenberg(joinTriangles(a, math::adjoint(a)));
    return Tensors{oriented(joinTriangles(reduced[0], a), 2), oriented(realDiagonal(reduced[0], 0), 1),
                   oriented(realDiagonal(reduced[0], 1), 1), oriented(reduced[1], 1), successes(x)};
  };
}

Tensors gtsv(const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b) {
  const Tensors solved = math::solveTridiagonalWithPivots(below, diagonal, above, b);
  return {unpromised(below), unpromised(diagonal), unpromised(above), solved[0], solved[1]};
}

Tensor perturbedTridiagonalSolve(const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b) {
  return math::solveTridiagonal(below, diagonal, above, b, math::Pivoting::perturbed);
}

Kernel gesdd(OpView& op) {
  const auto vectors = static_cast<math::Svd::Vectors>(letterOf(op, "mode", "NSA"));
  return [=, left = &op.resultType(2), right = &op.resultType(3)](Context& context, const Tensor& x) {
    const math::Svd svd = math::chooseBases(math::Svd(x, vectors), context.options().choice);
    Tensor adjoint = math::adjoint(svd.v);
    addMark(adjoint, svd.v.worstMark());
    // Vectors that are not asked for still have their room, full or thin.
    const auto room = [&](const Type* type, int64_t side) {
      Shape shape = x.shape();
      shape[x.rank() - 2] = shape.back() = side;
      return unpromised(Tensor(x.type(), isStatic(type->shape) ? *type->shape : shape));
    };
    const bool wanted = vectors != math::Svd::Vectors::none;
    return Tensors{unpromised(x), convert(svd.values, x.type().component()), wanted ? svd.u : room(left, x.dim(-2)),
                   wanted ? adjoint : room(right, x.dim(-1)), successes(x)};
  };
}

Kernel syevd(OpView& op) {
  if (backendOption(op, "mode")) letterOf(op, "mode", "NV");
  return [lower = usesLower(op)](Context& context, const Tensor& x) {
    const auto eigen = math::chooseBases(math::HermitianEigen(lower ? x : math::adjoint(x)), context.options().choice);
    return Tensors{eigen.vectors, convert(eigen.values, x.type().component()), successes(x)};
  };
}

// A real routine gives complex values as their two parts.
void appendEigenvalues(Tensors& results, const Tensor& values, ElementType type) {
  static const auto kImaginary = math::Elementwise::unary([](Complex auto z) { return z.imag(); });
  results.push_back(convert(values, type));
  if (type.is(kReal)) results.push_back(unpromised(convert(kImaginary(values), type)));
}

// Each column gets the length 1, and is turned until its largest element is real.
Tensor normalized(const Tensor& vectors, ElementType type) {
  Batch v(vectors);
  for (int64_t n = 0; n < v.count; ++n) {
    for (int64_t j = 0; j < v.columns; ++j) {
      double length = 0;
      Complex128 largest;
      for (int64_t i = 0; i < v.rows; ++i) {
        length = std::hypot(length, std::abs(v(n, i, j)));
        if (std::abs(v(n, i, j)) > std::abs(largest)) largest = v(n, i, j);
      }
      const Complex128 turn = largest.imag() == 0 ? 1 : std::abs(largest) / largest;
      for (int64_t i = 0; i < v.rows; ++i) v(n, i, j) *= turn / length;
    }
  }
  return unpromised(convert(v.tensor, type));
}

Tensor leftVectors(const Tensor& rightVectors) {
  Batch identity(Tensor(dtype::c128, rightVectors.shape()));
  identity.setDiagonalToOne();
  return math::adjoint(math::Lu(rightVectors).solve(identity.tensor));
}

Kernel geev(OpView& op) {
  isChosen(op, "compute_right", "VN", "right");
  return [left = isChosen(op, "compute_left", "VN", "left")](const Tensor& x) {
    const math::Eigenpairs eigen(x);
    const ElementType type = x.type().component() == dtype::f32 ? dtype::c64 : dtype::c128;
    const Tensor vectors = normalized(eigen.vectors, type);
    Tensors results;
    appendEigenvalues(results, eigen.values, x.type());
    results.insert(results.end(),
                   {left ? normalized(leftVectors(eigen.vectors), type) : vectors, vectors, successes(x)});
    return results;
  };
}

// The result before the status counts the values that were sorted to the front: none.
Kernel gees(OpView& op) {
  letterOf(op, "mode", "NV");
  letterOf(op, "sort", "N");
  return [](const Tensor& x) {
    const math::Schur schur(x);
    Tensors results{schur.form, schur.vectors};
    appendEigenvalues(results, schur.values, x.type());
    results.insert(results.end(), 2, successes(x));
    return results;
  };
}

template <auto Function>
Kernel withoutOptions(OpView& /*op*/) {
  return Function;
}

struct LapackRoutine {
  std::string_view real;
  std::string_view complex;
  Kernel (*bind)(OpView&);
};

constexpr std::array<LapackRoutine, 15> kRoutines{{
    {"gees", "gees", gees},
    {"geev", "geev", geev},
    {"gehrd", "gehrd", gehrd},
    {"geqp3", "geqp3", withoutOptions<geqp3>},
    {"geqrf", "geqrf", withoutOptions<geqrf>},
    {"gesdd", "gesdd", gesdd},
    {"gesvd", "gesvd", gesdd},
    {"getrf", "getrf", withoutOptions<math::packedLu>},
    {"gtsv", "gtsv", withoutOptions<gtsv>},
    {"orgqr", "ungqr", withoutOptions<orgqr>},
    {"ormqr", "unmqr", ormqr},
    {"potrf", "potrf", potrf},
    {"syevd", "heevd", syevd},
    {"sytrd", "hetrd", sytrd},
    {"trsm", "trsm", trsm},
}};

// JAX's own routine, after lagtf and lagts, for every element type.
constexpr std::string_view kPerturbedSolve = "tridiagonal_solve_perturbed_ffi";

// With the element type that the target's name gives it. Null if there is no such routine.
std::pair<const LapackRoutine*, ElementType> findRoutine(std::string_view target) {
  for (const auto& [letter, type] :
       {std::pair("s", dtype::f32), {"d", dtype::f64}, {"c", dtype::c64}, {"z", dtype::c128}}) {
    for (const LapackRoutine& routine : kRoutines) {
      if (target == concat("lapack_", letter, type.is(kComplex) ? routine.complex : routine.real, "_ffi"))
        return {&routine, type};
    }
  }
  return {};
}

}  // namespace

bool isLapackRoutine(std::string_view target) {
  return target == kPerturbedSolve || findRoutine(target).first != nullptr;
}

Kernel lapackRoutine(OpView& op, std::string_view target) {
  if (target == kPerturbedSolve) return perturbedTridiagonalSolve;
  const auto [routine, type] = findRoutine(target);
  verify(op.operandType(0).element == type, target, " takes elements of type ", type, ", got ", op.operandType(0));
  return routine->bind(op);
}

Kernel lapackRoutineNamed(OpView& op, std::string_view name) {
  return std::ranges::find(kRoutines, name, &LapackRoutine::real)->bind(op);
}

}  // namespace assay::hlo
