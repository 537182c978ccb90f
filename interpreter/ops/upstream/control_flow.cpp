// Structured control flow (`scf`) and branches between blocks (`cf`).
#include <algorithm>

#include "interpreter/exec/program.h"
#include "interpreter/exec/steering.h"
#include "interpreter/exec/word_loops.h"
#include "interpreter/exec/writers.h"
#include "interpreter/ops/memref/views.h"
#include "interpreter/ops/upstream/words.h"

namespace assay {
namespace {

using upstream::Exact;
using upstream::Word;

Word scalarWord(const Tensor& x) {
  verify(x.type().is(upstream::kSignless) && x.rank() == 0, "expected a scalar integer operand, got ", x);
  return {elementAt<int64_t>(x, 0), x.type().bits()};
}

Routine regionOf(OpView& op, size_t index, size_t arguments, size_t results) {
  const Routine region = op.region(index);
  region.verifySignature(concat("region ", index), arguments, results);
  return region;
}

Kernel executeRegion(OpView& op) {
  op.ignore({"no_inline"});
  return [body = op.region(0)](Context& context) { return body(context, {}); };
}

// Without results, the else region may be empty.
Kernel ifThenElse(OpView& op) {
  const Routine then = regionOf(op, 0, 0, op.resultCount());
  const bool hasElse = op.resultCount() > 0 || (op.regionCount() > 1 && !op.op().regions()[1].blocks().empty());
  const Routine otherwise = hasElse ? regionOf(op, 1, 0, op.resultCount()) : Routine();
  return [then, otherwise](Context& context, const Tensor& condition) {
    const Routine& taken = scalarBoolean(condition) ? then : otherwise;
    steerBy(context, condition);
    return taken ? taken(context, {}) : Tensors();
  };
}

// The default comes first, among regions as among successors.
size_t chosenCase(const Ints& cases, const Tensor& selector) {
  const Word word = scalarWord(selector);
  const auto found =
      std::ranges::find(cases, word.asSigned, [&](int64_t each) { return Word(each, word.bits).asSigned; });
  return found == cases.end() ? 0 : found - cases.begin() + 1;
}

Kernel indexSwitch(OpView& op) {
  const Ints cases = op.attr<Ints>("cases");
  std::vector<Routine> regions;
  for (size_t i = 0; i <= cases.size(); ++i) regions.push_back(regionOf(op, i, 0, op.resultCount()));
  return [cases, regions](Context& context, const Tensor& selector) {
    steerBy(context, selector);
    return regions[chosenCase(cases, selector)](context, {});
  };
}

Kernel forLoop(OpView& op) {
  const Routine body = regionOf(op, 0, op.resultCount() + 1, op.resultCount());
  const auto reading = op.attr("unsignedCmp", false) ? &Word::asUnsigned : &Word::asSigned;
  return
      [body, reading](Context& context, const Tensor& lower, const Tensor& upper, const Tensor& step, Tensors state) {
        for (const Tensor* bound : {&lower, &upper, &step}) steerBy(context, *bound);
        const Exact end = scalarWord(upper).*reading;
        const Exact stride = scalarWord(step).*reading;
        requireDefined(stride > 0, "the step must be positive, got ", static_cast<int64_t>(stride));
        runCounting(context, body, lower.type(), {scalarWord(lower).*reading, end, stride}, state);
        return state;
      };
}

// The first region ends in scf.condition, which gives the condition and then the values for the second or the results.
Kernel whileLoop(OpView& op) {
  const Routine before = regionOf(op, 0, op.operandCount(), op.resultCount() + 1);
  const Routine after = regionOf(op, 1, op.resultCount(), op.operandCount());
  return [before, after](Context& context, Tensors state) {
    for (;; state = after(context, std::move(state))) {
      state = before(context, std::move(state));
      const bool goesOn = scalarBoolean(state.at(0));
      steerBy(context, state[0]);
      state.erase(state.begin());
      if (!goesOn) return state;
    }
  };
}

Jump branch(Tensors arguments) { return {0, std::move(arguments)}; }

// `counts` has the number of arguments for each successor.
Kernel branching(const OpView& op, const Ints& counts, std::function<size_t(const Tensor&)> choose) {
  Ints ends{0};
  for (const int64_t count : counts) {
    verify(count >= 0, "the numbers of operands ", counts, " must not be negative");
    ends.push_back(checkedAdd(ends.back(), count));
  }
  verify(std::cmp_equal(ends.back() + 1, op.operandCount()), "the numbers of operands ", counts, " do not add up");
  return [ends, choose = std::move(choose), &registry = op.program().registry(), owner = op.op().parent()](
             Context& context, const Tensor& selector, Tensors arguments) {
    steerBy(context, selector);
    // No mark could reach what only the blocks that are passed over write.
    if (isOpen(selector) && holdsWriter(registry, owner))
      unsupported("a branch on an unspecified value, in a region that changes a resource");
    const size_t successor = choose(selector);
    const auto first = std::make_move_iterator(arguments.begin());
    return Jump{successor, Tensors(first + ends[successor], first + ends[successor + 1])};
  };
}

Ints segmentSizes(OpView& op) {
  const Ints sizes = op.attr<Ints>("operandSegmentSizes");
  verify(sizes.size() == 3, "there must be three groups of operands, got ", sizes);
  return sizes;
}

Kernel conditionalBranch(OpView& op) {
  op.ignore({"branch_weights"});
  const Ints sizes = segmentSizes(op);
  return branching(op, {sizes[1], sizes[2]}, [](const Tensor& condition) { return scalarBoolean(condition) ? 0 : 1; });
}

Kernel switchBranch(OpView& op) {
  const Ints cases = op.attr("case_values", Ints());
  Ints counts = op.attr<Ints>("case_operand_segments");
  verify(counts.size() == cases.size(), "there must be one group of operands for each case");
  counts.insert(counts.begin(), segmentSizes(op)[1]);
  return branching(op, counts, [cases](const Tensor& selector) { return chosenCase(cases, selector); });
}

Kernel assertion(OpView& op) {
  return [message = op.attr<std::string>("msg")](bool holds) { require(holds, "assertion failed: ", message); };
}

}  // namespace

void addUpstreamControlFlow(Registry& ops) {
  ops.add("cf.assert", assertion, Fact::effects);
  ops.add("cf.br", branch, {.references = ~uint64_t{0}}, Flow::forwarding | Fact::terminator);
  ops.add("cf.cond_br", conditionalBranch, Flow::forwarding | Fact::terminator);
  ops.add("cf.switch", switchBranch, Flow::forwarding | Fact::terminator);
  ops.addTerminator("scf.condition");
  ops.add("scf.execute_region", executeRegion, Flow::forwarding | Fact::wrapper);
  ops.add("scf.for", forLoop, Flow::forwarding | Fact::loop);
  ops.add("scf.if", ifThenElse, Flow::forwarding | Fact::branch);
  ops.add("scf.index_switch", indexSwitch, Flow::forwarding | Fact::branch);
  ops.add("scf.while", whileLoop, Flow::forwarding | Fact::loop);
  ops.addTerminator("scf.yield");
}

}  // namespace assay
