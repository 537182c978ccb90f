// The ops with which StableHLO's test suite checks, probes and prints its own values.
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/ops/check/expect.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

constexpr double kDefaultTolerance = 1e-4;

// What each probe has seen, in order. StableHLO's interpreter keeps these in files; here a program touches none.
struct Probes {
  std::map<std::string, Tensors> seen;
};

void expectEqual(Context& context, const Tensor& got, const Tensor& want) { check::expectEqual(context, got, want); }

Kernel expectEqualConstant(OpView& op) {
  return [want = op.attr<Tensor>("value")](Context& context, const Tensor& got) {
    check::expectEqual(context, got, want);
  };
}

Kernel expectAlmostEqual(OpView& op) {
  return
      [tolerance = op.attr("tolerance", kDefaultTolerance)](Context& context, const Tensor& got, const Tensor& want) {
        check::expectAlmostEqual(context, got, want, tolerance);
      };
}

Kernel expectAlmostEqualConstant(OpView& op) {
  return [want = op.attr<Tensor>("value"), tolerance = op.attr("tolerance", kDefaultTolerance)](
             Context& context, const Tensor& got) { check::expectAlmostEqual(context, got, want, tolerance); };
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
  ops.add("check.expect_almost_eq", expectAlmostEqual, Fact::check);
  ops.add("check.expect_almost_eq_const", expectAlmostEqualConstant, Fact::check);
  ops.add("check.expect_close", expectClose, Fact::check | Fact::readsBits);
  ops.add("check.expect_eq", expectEqual, Fact::check);
  ops.add("check.expect_eq_const", expectEqualConstant, Fact::check);
  ops.add("check.expect_serialized_eq", expectProbed, Fact::check);
  ops.add("interpreter.print", print, Fact::effects);
  ops.add("interpreter.probe", probe, Flow::forwarding | Fact::effects);
}

}  // namespace assay
