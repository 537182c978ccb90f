// Cholesky factors, triangular systems and Fourier transforms.
#include "interpreter/ops/hlo/linear_algebra.h"

#include "interpreter/math/fft.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"

namespace assay {
namespace hlo {
namespace {

using math::transposeMatrices;

void verifySquare(const TensorType& a) {
  verify(a.rank() >= 2 && compatibleSizes(a.shape[a.rank() - 2], a.shape.back()), "expected square matrices, got ", a);
}

Kernel cholesky(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    verifySquare(in[0]);
    return in;
  };
  const Kernel kernel = [lower = op.attr("lower", false)](const Tensor& a) {
    return lower ? math::cholesky(a) : transposeMatrices(math::cholesky(transposeMatrices(a)));
  };
  return constrained(op, rule, dequantizing(op, kernel));
}

Kernel triangularSolve(OpView& op) {
  const size_t transpose = op.choice("transpose_a", {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"});
  const TriangularSystem system{op.attr<bool>("left_side"),
                                {op.attr<bool>("lower"), op.attr<bool>("unit_diagonal")},
                                static_cast<TriangularSystem::Transpose>(transpose)};
  return constrained(
      op, [=](const TensorTypes& in) { return system.rule(in); },
      dequantizing(op, [=](const Tensor& a, const Tensor& b) { return system.solve(a, b); }));
}

enum class Transform : uint8_t { fft, ifft, rfft, irfft };

TensorType transformedType(const TensorType& x, Transform transform, const Ints& lengths) {
  const int64_t rank = std::ssize(lengths);
  verify(rank >= 1 && rank <= std::min<int64_t>(3, x.rank()), "cannot transform ", rank, " axes of ", x);
  elementCount(lengths);
  const bool takesReals = transform == Transform::rfft;
  verify(takesReals ? x.element == dtype::f32 || x.element == dtype::f64 : x.element.is(kComplex),
         "this transform does not take elements of type ", x.element);
  if (transform == Transform::fft || transform == Transform::ifft) return x;

  Shape frequencies = lengths;
  if (lengths.back() > 0) frequencies.back() = lengths.back() / 2 + 1;
  mergeShapes(Shape(x.shape.end() - rank, x.shape.end()), takesReals ? lengths : frequencies,
              "the transformed axes and what fft_length asks for");
  Shape shape = x.shape;
  std::ranges::copy(takesReals ? frequencies : lengths, shape.end() - rank);
  return {!takesReals ? x.element.component() : x.element == dtype::f32 ? dtype::c64 : dtype::c128, shape};
}

Kernel fft(OpView& op) {
  const auto transform = static_cast<Transform>(op.choice("fft_type", {"FFT", "IFFT", "RFFT", "IRFFT"}));
  const auto lengths = op.attr<Ints>("fft_length");
  const Kernel kernel = [=](const Tensor& x) {
    const TensorType result = transformedType(typeOf(x), transform, lengths);
    if (x.size() == 0) return Tensor(result.element, result.shape);
    if (transform == Transform::fft) return math::fft(x, std::ssize(lengths));
    if (transform == Transform::ifft) return math::inverseFft(x, std::ssize(lengths));
    return (transform == Transform::rfft ? math::realFft : math::inverseRealFft)(x, lengths, result.element);
  };
  return constrained(
      op, [=](const TensorTypes& in) { return TensorTypes{transformedType(in[0], transform, lengths)}; }, kernel);
}

}  // namespace

TensorTypes TriangularSystem::rule(const TensorTypes& in) const {
  verifySquare(in[0]);
  verifyRank(in[1], in[0].rank(), "the right-hand side");
  verifyCompatibleElements(in[0].element, in[1].element, "the operands");
  Shape shape = in[0].shape;
  shape[shape.size() - (leftSide ? 1 : 2)] = kDynamic;
  return {{in[1].element, mergeShapes(shape, in[1].shape, "apart from the free axis, the operands")}};
}

// A system on the right is the transpose of one on the left.
Tensor TriangularSystem::solve(const Tensor& a, const Tensor& b) const {
  const bool flips = (transpose != Transpose::none) == leftSide;
  const Tensor conjugated = transpose == Transpose::adjoint ? math::conjugate(a) : a;
  const Tensor matrix = flips ? transposeMatrices(conjugated) : conjugated;
  const math::Triangle read{triangle.lower != flips, triangle.unitDiagonal};
  return leftSide ? math::solveTriangular(matrix, b, read)
                  : transposeMatrices(math::solveTriangular(matrix, transposeMatrices(b), read));
}

}  // namespace hlo

void addHloLinearAlgebra(Registry& ops) {
  using namespace hlo;
  const auto transformedAxes = [](ir::Op op) {
    return alongLast(static_cast<int>(op.attribute("fft_length").as<Ints>().size()));
  };
  add(ops, "cholesky", cholesky, {.types = kInexact | kQuantized}, alongLast(2) | Accuracy::matrix);
  add(ops, "triangular_solve", triangularSolve, {.types = kInexact | kQuantized},
      alongLast(2, {0, 1}) | Accuracy::matrix);
  add(ops, "fft", fft, {.types = kInexact}, Accuracy::tensor | Fact::orderFree | refinedBy(transformedAxes));
}

}  // namespace assay
