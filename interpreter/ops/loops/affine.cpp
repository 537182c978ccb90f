// The `affine` dialect's arithmetic on indices, its loop and its condition. Its loads and stores are in memref/.
#include "interpreter/ir/affine.h"

#include "interpreter/exec/steering.h"
#include "interpreter/exec/word_loops.h"
#include "interpreter/ops/memref/views.h"

namespace assay {
namespace {

using memref::indexValue;
using memref::Indices;

// The greatest or the least of a map's results, on the operands from `first` on.
template <bool kGreatest>
int64_t extremeOf(const ir::AffineMap& map, const Call& call, size_t first) {
  const Indices inputs = memref::indicesOf(call, first, map.inputCount());
  int64_t extreme = kGreatest ? INT64_MIN : INT64_MAX;
  for (const ir::AffineSum& result : map.results)
    extreme = kGreatest ? std::max(extreme, result(inputs)) : std::min(extreme, result(inputs));
  return extreme;
}

template <bool kGreatest>
Kernel extreme(OpView& op) {
  const ir::AffineMap map(op.find("map"));
  return Kernel::raw({map.inputCount(), map.inputCount()}, [map](const Call& call) {
    const Indices inputs = memref::indicesOf(call, 0, map.inputCount());
    call.results[0] = indexValue(extremeOf<kGreatest>(map, call, 0));
    // Passes take an affine expression for a whole number, and its lowering promises that no product wraps.
    if (std::ranges::any_of(map.results, [&](const ir::AffineSum& result) { return result.overflows(inputs); }))
      call.results[0].setMarks(Mark::poison);
  });
}

// A bound of the outermost index is not computed with, but rewrites rely on it. So what exceeds it is free.
Kernel delinearize(OpView& op) {
  return [pattern = op.attr<Ints>("static_basis"), count = op.resultCount()](int64_t index, const Tensors& dynamic) {
    std::span<const Tensor> operands = dynamic;
    const Ints basis = memref::filled(pattern, operands);
    requireDefined(std::ranges::all_of(basis, [](int64_t size) { return size > 0; }), "the basis ", basis,
                   " is not positive");
    Tensors results(count);
    for (size_t back = 1; back < count; ++back) {
      const int64_t size = basis[basis.size() - back];
      const int64_t rest = index % size;
      results[count - back] = indexValue(rest < 0 ? rest + size : rest);
      index = index / size - (rest < 0 ? 1 : 0);
    }
    results[0] = indexValue(index);
    if (basis.size() == count && (index >= basis[0] || (index < 0 && basis[0] == 1))) results[0].markUnspecified();
    return results;
  };
}

Kernel linearize(OpView& op) {
  const auto count = static_cast<size_t>(op.attr<Ints>("operandSegmentSizes").at(0));
  op.ignore({"disjoint"});
  return [pattern = op.attr<Ints>("static_basis"), count,
          isDisjoint = ir::hasUnitProperty(op.op(), "disjoint")](const Tensors& operands) {
    std::span<const Tensor> dynamic = std::span(operands).subspan(count);
    const Ints basis = memref::filled(pattern, dynamic);
    int64_t linear = memref::indexOf(operands[0]);
    const bool exceeds = basis.size() == count && linear >= basis[0];
    Mark mark = !exceeds ? Mark::defined : isDisjoint ? Mark::poison : Mark::free;
    for (size_t i = 1; i < count; ++i) {
      const int64_t size = basis[basis.size() - (count - i)];
      const int64_t index = memref::indexOf(operands[i]);
      if (isDisjoint && (index < 0 || index >= size)) mark = Mark::poison;
      requireDefined(!__builtin_mul_overflow(linear, size, &linear) && !__builtin_add_overflow(linear, index, &linear),
                     "the linear index overflows");
    }
    Tensor result = indexValue(linear);
    result.setMarks(mark);
    return result;
  };
}

void steerByOperands(const Call& call, size_t count) {
  for (size_t i = 0; i < count; ++i) steerBy(call.context, call.operand(i));
}

Kernel forLoop(OpView& op) {
  op.ignore({"operandSegmentSizes"});
  const ir::AffineMap lower(op.find("lowerBoundMap"));
  const ir::AffineMap upper(op.find("upperBoundMap"));
  const auto step = op.attr<int64_t>("step");
  verify(step > 0, "the step must be positive, got ", step);
  const size_t bounds = lower.inputCount() + upper.inputCount();
  const size_t operands = bounds + op.resultCount();
  return Kernel::raw({operands, operands}, [=, body = op.region(0)](const Call& call) {
    steerByOperands(call, bounds);
    const int64_t end = extremeOf<false>(upper, call, lower.inputCount());
    const int64_t first = extremeOf<true>(lower, call, 0);
    Tensors state = call.take(bounds, call.results.size());
    runCounting(call.context, body, dtype::index, {first, end, step}, state);
    call.finish(std::move(state));
  });
}

Kernel ifThenElse(OpView& op) {
  const ir::IntegerSet set(op.find("condition"));
  const size_t count = set.constraints.inputCount();
  const Routine then = op.region(0);
  const Routine otherwise = op.op().regions().at(1).blocks().empty() ? Routine() : op.region(1);
  return Kernel::raw({count, count}, [=](const Call& call) {
    steerByOperands(call, count);
    const Routine& taken = set.contains(memref::indicesOf(call, 0, count)) ? then : otherwise;
    call.finish(taken ? taken(call.context, {}) : Tensors());
  });
}

}  // namespace

void addAffine(Registry& ops) {
  ops.add("affine.apply", extreme<true>, Flow::elementwise);
  ops.add("affine.delinearize_index", delinearize, Flow::elementwise);
  ops.add("affine.for", forLoop, Flow::forwarding | Fact::loop);
  ops.add("affine.if", ifThenElse, Flow::forwarding | Fact::branch);
  ops.add("affine.linearize_index", linearize, Flow::elementwise);
  ops.add("affine.max", extreme<true>, Flow::elementwise);
  ops.add("affine.min", extreme<false>, Flow::elementwise);
  ops.addTerminator("affine.yield");
}

}  // namespace assay
