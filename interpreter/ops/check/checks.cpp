// The ops with which the tests of StableHLO and IREE check, probe and print their own values.
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/check/expect.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

constexpr double kDefaultTolerance = 1e-4;

// What each probe has seen, in order. StableHLO's interpreter keeps these in files; here a program touches none.
struct Probes {
  std::map<std::string, Tensors> seen;
};

using Comparison = std::function<void(const Context&, const Tensor&, const Tensor&)>;

Comparison equality(OpView& op) { return op.attr("iree.signed_zeros", false) ? check::expectSame : check::expectEqual; }

// StableHLO calls its one tolerance so, and IREE has NumPy's two.
Comparison nearness(OpView& op) {
  return [absolute = op.attr("tolerance", op.attr("atol", kDefaultTolerance)), relative = op.attr("rtol", 0.0)](
             const Context& context, const Tensor& got, const Tensor& want) {
    check::expectAlmostEqual(context, got, want, absolute, relative);
  };
}

template <Comparison (*Read)(OpView&)>
Kernel againstOperand(OpView& op) {
  return [compare = Read(op)](Context& context, const Tensor& got, const Tensor& want) { compare(context, got, want); };
}

template <Comparison (*Read)(OpView&)>
Kernel againstConstant(OpView& op) {
  return [compare = Read(op), want = op.attr<Tensor>("value")](Context& context, const Tensor& got) {
    compare(context, got, want);
  };
}

// Any integer but 0 is true.
template <bool Truth>
void expectAll(Context& context, const Tensor& got) {
  check::expectEqual(context, convert(got, dtype::i1), math::broadcastTo(Tensor::scalar(Truth), got.shape()));
}

Kernel expectClose(OpView& op) {
  const auto ulps = [&](std::string_view name, uint64_t fallback) {
    return elementAt<uint64_t>(op.attr(name, Tensor::scalar(fallback)), 0);
  };
  return [least = ulps("min_ulp_difference", 0), most = ulps("max_ulp_difference", 1)](
             Context& context, const Tensor& got, const Tensor& want) {
    check::expectClose(context, got, want, least, most);
  };
}

Kernel expectProbed(OpView& op) {
  const int64_t iteration = op.attr("iteration", 0);
  verify(iteration >= 0, "the iteration is ", iteration, ", but cannot be negative");
  return [id = op.attr<std::string>("probe_id"), iteration](Context& context, const Tensor& want) {
    const Tensors& seen = context.state<Probes>().seen[id];
    if (iteration >= std::ssize(seen)) {
      throwError(ErrorKind::check, {"probe ", quoted(id), " has no iteration ", iteration, ": it has seen ",
                                    counted(seen.size(), "value")});
    }
    check::expectEqual(context, seen[iteration], want);
  };
}

Kernel probe(OpView& op) {
  return [id = op.attr<std::string>("probe_id")](Context& context, const Tensor& x) {
    context.state<Probes>().seen[id].push_back(x);
    return x;
  };
}

void print(Context& context, const Tensor& x) { context.print(literalText(x) + "\n"); }

}  // namespace

void addChecks(Registry& ops) {
  constexpr OpTraits kTruths{.types = kBoolean | kInteger};
  ops.add("check.expect_all_true", expectAll<true>, kTruths, Fact::check);
  ops.add("check.expect_almost_eq", againstOperand<nearness>, Fact::check);
  ops.add("check.expect_almost_eq_const", againstConstant<nearness>, Fact::check);
  ops.add("check.expect_close", expectClose, Fact::check | Fact::readsBits);
  ops.add("check.expect_eq", againstOperand<equality>, Fact::check);
  ops.add("check.expect_eq_const", againstConstant<equality>, Fact::check);
  ops.add("check.expect_false", expectAll<false>, kTruths, Fact::check);
  ops.add("check.expect_serialized_eq", expectProbed, Fact::check);
  ops.add("check.expect_true", expectAll<true>, kTruths, Fact::check);
  ops.add("interpreter.print", print, Fact::effects);
  ops.add("interpreter.probe", probe, Flow::forwarding | Fact::effects);
}

}  // namespace assay
