// Ops that reorder, repeat and pad elements.
#include "interpreter/math/axes.h"
#include "interpreter/math/diagonals.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rearrange.h"
#include "interpreter/ops/tfl/operands.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

Ints wrappedAxes(Ints axes, const Tensor& x) {
  for (int64_t& axis : axes) axis = math::wrapAxis(axis, x.rank());
  return axes;
}

Tensor transpose(const Tensor& x, const Ints& axes) { return math::transpose(x, wrappedAxes(axes, x)); }
Tensor reverse(const Tensor& x, const Ints& axes) { return math::reverse(x, wrappedAxes(axes, x)); }
Tensor tile(const Tensor& x, const Ints& multiples) { return math::tile(x, multiples); }

Kernel reverseSequence(OpView& op) {
  return
      [sequenceAxis = op.attr<int64_t>("seq_dim"), batchAxis = op.attr("batch_dim", 0)](
          const Tensor& x, const Ints& lengths) { return math::reverseSequences(x, lengths, sequenceAxis, batchAxis); };
}

Kernel pad(OpView& op) {
  return [zero = storedZero(op.resultType().element)](const Tensor& x, const Tensor& paddings, const Tensor* value) {
    const math::Edges edges = math::edgesOf(paddings, x.rank(), "the paddings");
    return math::pad(x, value == nullptr ? zero : soleElement(*value, "padding value"), edges.low, edges.high);
  };
}

Kernel mirrorPad(OpView& op) {
  const auto mirror = static_cast<math::Mirror>(op.choice("mode", {"REFLECT", "SYMMETRIC"}));
  return [mirror](const Tensor& x, const Tensor& paddings) {
    return math::mirrorPad(x, math::edgesOf(paddings, x.rank(), "the paddings"), mirror);
  };
}

Tensor dilate(const Tensor& x, const Ints& dilations, const Tensor& value) {
  Ints gaps = dilations;
  for (int64_t& gap : gaps) require(gap-- > 0, "the dilations must be positive, got ", dilations);
  return math::pad(x, soleElement(value, "padding value"), Ints(x.rank()), Ints(x.rank()), gaps);
}

Kernel spaceToBatch(OpView& op) {
  return [zero = storedZero(op.resultType().element)](const Tensor& x, const Ints& block, const Tensor& paddings) {
    return math::spaceToBatch(x, block, math::edgesOf(paddings, std::ssize(block), "the paddings"), zero);
  };
}

Tensor batchToSpace(const Tensor& x, const Ints& block, const Tensor& crops) {
  return math::batchToSpace(x, block, math::edgesOf(crops, std::ssize(block), "the crops"));
}

template <Tensor (*Move)(const Tensor&, int64_t)>
Kernel byBlocks(OpView& op) {
  return [block = op.attr<int64_t>("block_size")](const Tensor& x) { return Move(x, block); };
}

Tensor matrixSetDiag(Tensor matrices, const Tensor& diagonals) {
  return math::writeDiagonals(std::move(matrices), diagonals);
}

// The other elements are stored zeros, whatever the zero point.
Tensor matrixDiag(const Tensor& diagonals) {
  Shape shape = diagonals.shape();
  shape.push_back(diagonals.dim(-1));
  return matrixSetDiag({diagonals.type(), shape}, diagonals);
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflRearrangement(Registry& ops) {
  const Registry::Shared all(ops, moves({0}));
  using namespace tfl;
  addOnStorage(ops, "tfl.batch_to_space_nd", batchToSpace);
  addOnStorage(ops, "tfl.depth_to_space", byBlocks<math::depthToSpace>);
  addOnStorage(ops, "tfl.dilate", dilate, moves({0, 2}));
  addOnStorage(ops, "tfl.matrix_diag", matrixDiag);
  addOnStorage(ops, "tfl.matrix_set_diag", matrixSetDiag, moves({0, 1}));
  addOnStorage(ops, "tfl.mirror_pad", mirrorPad, Fact::pad);
  addOnStorage(ops, "tfl.pad", pad, Fact::pad);
  addOnStorage(ops, "tfl.padv2", pad, moves({0, 2}) | Fact::pad);
  addOnStorage(ops, "tfl.reverse_sequence", reverseSequence, indexedBy({1}));
  addOnStorage(ops, "tfl.reverse_v2", reverse);
  addOnStorage(ops, "tfl.space_to_batch_nd", spaceToBatch);
  addOnStorage(ops, "tfl.space_to_depth", byBlocks<math::spaceToDepth>);
  addOnStorage(ops, "tfl.tile", tile);
  addOnStorage(ops, "tfl.transpose", transpose);
}

}  // namespace assay
