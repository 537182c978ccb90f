// Loops whose iterations may run in any order, or at once. Here they run in row-major order, or in the opposite one
// under an even `choice`, and exec/races.h finds those that touch the same memory.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "interpreter/exec/program.h"
#include "interpreter/exec/races.h"
#include "interpreter/exec/steering.h"
#include "interpreter/ir/affine.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/memref/combining.h"
#include "interpreter/ops/memref/views.h"

namespace assay {
namespace {

struct Space {
  Ints lower;
  Ints upper;
  Ints steps;
};

// Runs the body on each point and on `shared`, and hands what it gives to `finish`.
void iterate(Context& context, ir::Op op, const Space& space, const Routine& body, const Tensors& shared,
             llvm::function_ref<void(Tensors&)> finish) {
  const size_t rank = space.steps.size();
  requireDefined(std::ranges::all_of(space.steps, [](int64_t step) { return step > 0; }), "the steps ", space.steps,
                 " must be positive");
  std::vector<uint64_t> last;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (space.lower[axis] >= space.upper[axis]) return;
    last.push_back(static_cast<uint64_t>(space.upper[axis] - space.lower[axis] - 1) / space.steps[axis]);
  }
  const bool isReversed = context.options().choice != 0 && context.options().choice % 2 == 0;
  ParallelLoop loop(context, op);
  std::vector<uint64_t> trip(rank);
  for (Tensors values;;) {
    values.clear();
    for (size_t axis = 0; axis < rank; ++axis) {
      const auto count = static_cast<int64_t>(isReversed ? last[axis] - trip[axis] : trip[axis]);
      values.push_back(memref::indexValue(space.lower[axis] + count * space.steps[axis]));
    }
    values.insert(values.end(), shared.begin(), shared.end());
    loop.beginIteration();
    body.transform(context, values);
    finish(values);
    size_t axis = rank;
    for (; axis > 0 && trip[axis - 1] == last[axis - 1]; --axis) trip[axis - 1] = 0;
    if (axis == 0) return;
    ++trip[axis - 1];
  }
}

void steerByAll(Context& context, std::span<const Tensor> bounds) {
  for (const Tensor& bound : bounds) steerBy(context, bound);
}

constexpr std::string_view kInParallel = "scf.forall.in_parallel";
constexpr std::string_view kReduce = "scf.reduce";
constexpr std::string_view kInsertSlice = "tensor.parallel_insert_slice";

// A loop runs what is inside these terminators itself, after its body has ended. So they are never bound, and the
// body's values must outlast them.
void takeOverTerminators(RegionCode& region) {
  const Registry& registry = region.program->registry();
  for (BlockCode& block : region.blocks) {
    for (Step& step : block.steps) std::ranges::for_each(step.regions, takeOverTerminators);
    Step& last = block.steps.back();
    if (last.op.name() != kInParallel && last.op.name() != kReduce) continue;
    last.row = registry.find(last.op.name());
    last.released.clear();
    for (OperandSlot& operand : last.operands) operand.lastUse = false;
    if (last.op.name() == kReduce || last.regions.at(0).blocks.empty()) continue;
    for (Step& step : last.regions[0].blocks[0].steps) step.row = registry.find(step.op.name());
  }
}

Step& terminatorOf(const OpView& loop) {
  Step& last = loop.step().regions.at(0).blocks.at(0).steps.back();
  loop.program().noteUsage(last);
  return last;
}

bool sameBits(const Tensor& a, int64_t inA, const Tensor& b, int64_t inB, int64_t count) {
  const int bytes = a.type().bytes();
  const auto at = [&](const Tensor& x, int64_t position) {
    return static_cast<const char*>(x.data()) + position * bytes;
  };
  return a.type().isPlain() && std::memcmp(at(a, inA), at(b, inB), count * bytes) == 0;
}

// Integers are also reduced in the opposite order. If that gives another result, any is right.
class Reduction {
 public:
  Reduction(Context& context, const Routine& combine, const Tensor& initial)
      : context_(context),
        combine_(combine),
        initial_(initial),
        total_(initial),
        checksOrder_(initial.type().is(kInteger | kBoolean) && context.options().choice == 0) {}

  void add(Tensor term) {
    if (checksOrder_) terms_.push_back(term);
    total_ = combine_(context_, {total_, std::move(term)}).at(0);
  }

  Tensor finish() {
    if (terms_.size() < 2) return total_;
    Tensor other = initial_;
    for (const Tensor& term : llvm::reverse(terms_)) other = combine_(context_, {other, term}).at(0);
    if (other.shape() != total_.shape() || !sameBits(other, 0, total_, 0, other.size())) addMark(total_, Mark::free);
    return total_;
  }

 private:
  Context& context_;
  const Routine& combine_;
  Tensor initial_;
  Tensor total_;
  bool checksOrder_;
  Tensors terms_;
};

Kernel parallel(OpView& op) {
  const auto rank = static_cast<size_t>(op.attr<Ints>("operandSegmentSizes").at(0));
  const Routine body = op.region(0);
  std::vector<Routine> combiners;
  for (RegionCode& region : terminatorOf(op).regions) combiners.emplace_back(region);
  return [=, site = op.op()](Context& context, const Tensors& operands) {
    std::span<const Tensor> rest = operands;
    steerByAll(context, rest.first(3 * rank));
    const Ints dynamic(rank, memref::kFromOperand);
    const Space space{memref::filled(dynamic, rest), memref::filled(dynamic, rest), memref::filled(dynamic, rest)};
    std::vector<Reduction> reductions;
    for (size_t i = 0; i < combiners.size(); ++i) reductions.emplace_back(context, combiners[i], rest[i]);
    iterate(context, site, space, body, {}, [&](Tensors& terms) {
      for (size_t i = 0; i < terms.size(); ++i) reductions[i].add(std::move(terms[i]));
    });
    Tensors results;
    for (Reduction& reduction : reductions) results.push_back(reduction.finish());
    return results;
  };
}

// A tensor that the iterations of an scf.forall fill. Where they write different values to one place, any is right.
class SharedTensor {
 public:
  explicit SharedTensor(const Tensor& initial)
      : value_(withoutMarks(initial)), marks_(initial), writers_(initial.size()) {
    if (coversShape(initial.worstMark())) onAll_ = initial.worstMark();
  }

  void insert(const Tensor& part, const memref::Box& box, int64_t iteration, Mark onPlace, bool marksOrder) {
    requireDefined(box.liesWithin(value_.shape()), box, " is out of bounds of ", value_);
    onAll_ = std::max(onAll_, loosened(onPlace));
    const Ints strides = packedStrides(value_.shape());
    int64_t from = 0;
    math::forEachIndex(box.sizes, [&](const Ints& index) {
      int64_t to = 0;
      for (size_t axis = 0; axis < index.size(); ++axis)
        to += (box.offsets[axis] + index[axis] * box.strides[axis]) * strides[axis];
      Mark mark = coversShape(part.worstMark()) ? loosened(part.worstMark()) : part.markAt(from);
      if (marksOrder && writers_[to] != 0 && writers_[to] != iteration)
        mark = std::max({mark, marks_.at(to), sameBits(part, from, value_, to, 1) ? Mark::defined : Mark::free});
      writers_[to] = iteration;
      marks_.set(to, mark);
      math::copyRun(part, from++, value_, to, 1);
    });
  }

  Tensor finish() {
    marks_.moveTo(value_);
    addMark(value_, onAll_);
    return std::move(value_);
  }

 private:
  Tensor value_;
  MarkBuffer marks_;
  Ints writers_;  // iterations, from 1
  Mark onAll_ = Mark::defined;
};

// A tensor.parallel_insert_slice.
struct Insertion {
  Insertion(Program& program, Step& step, size_t rank) : step(&step) {
    OpView op(program, step);
    box = memref::Box::of(op);
    kept = box.axesKeptIn(*op.operandType(0).shape);
    target = step.op.operands().at(1).position() - rank;
    program.noteUsage(step);
  }

  void run(Context& context, std::vector<SharedTensor>& shared, int64_t iteration) const try {
    Tensors operands;
    for (const OperandSlot operand : step->operands) operands.push_back(context.frame[operand.slot]);
    const std::span<const Tensor> places = std::span(operands).subspan(2);
    requireDefined(worstMarkOf(places) != Mark::poison, "an index is poison");
    const memref::Box filled = box.filled(places);
    requireDefined(operands[0].shape() == math::pick(filled.sizes, kept), operands[0], " does not have the sizes ",
                   filled.sizes);
    shared.at(target).insert(operands[0], filled, iteration, worstMarkOf(places), context.options().choice == 0);
  } catch (...) {
    rethrowAt(step->op);
  }

  const Step* step;
  memref::Box box;
  Ints kept;
  size_t target;
};

// Each iteration sees the shared tensors as they were before the loop.
Kernel forall(OpView& op) {
  op.ignore({"mapping", "operandSegmentSizes"});
  const Space pattern{op.attr<Ints>("staticLowerBound"), op.attr<Ints>("staticUpperBound"),
                      op.attr<Ints>("staticStep")};
  const Routine body = op.region(0);
  // MLIR does not verify a loop that is mapped to a dialect which it has not loaded.
  size_t operands = op.resultCount();
  for (const Ints* list : {&pattern.lower, &pattern.upper, &pattern.steps}) {
    verify(list->size() == pattern.steps.size(), "the bounds and the steps must be equally many");
    operands += std::ranges::count(*list, memref::kFromOperand);
  }
  verify(operands == op.operandCount(), "must have ", counted(operands, "operand"));
  std::vector<Insertion> insertions;
  for (BlockCode& block : terminatorOf(op).regions.at(0).blocks) {
    for (Step& step : block.steps) {
      if (step.op.name() != kInsertSlice) unsupported("combining with ", step.op.name(), " is not supported");
      insertions.emplace_back(op.program(), step, pattern.steps.size());
    }
  }
  return [=, site = op.op(), count = op.resultCount()](Context& context, const Tensors& values) {
    std::span<const Tensor> rest = values;
    steerByAll(context, rest.first(rest.size() - count));
    const Space space{memref::filled(pattern.lower, rest), memref::filled(pattern.upper, rest),
                      memref::filled(pattern.steps, rest)};
    std::vector<SharedTensor> shared(rest.begin(), rest.end());
    int64_t iteration = 0;
    iterate(context, site, space, body, Tensors(rest.begin(), rest.end()), [&](Tensors&) {
      ++iteration;
      for (const Insertion& insertion : insertions) insertion.run(context, shared, iteration);
    });
    Tensors results;
    for (SharedTensor& tensor : shared) results.push_back(tensor.finish());
    return results;
  };
}

// The greatest or the least of each group of values.
Ints boundsOf(const Ints& values, const Ints& groups, bool greatest) {
  Ints bounds;
  for (auto first = values.begin(); const int64_t count : groups) {
    bounds.push_back(greatest ? *std::max_element(first, first + count) : *std::min_element(first, first + count));
    first += count;
  }
  return bounds;
}

Kernel affineParallel(OpView& op) {
  const ir::AffineMap lower(op.find("lowerBoundsMap"));
  const ir::AffineMap upper(op.find("upperBoundsMap"));
  std::vector<memref::Combiner> combiners;
  for (const ir::Attribute& kind : op.attr<std::vector<ir::Attribute>>("reductions"))
    combiners.emplace_back(kind, op.resultType(combiners.size()).element);
  return
      [=, lowerGroups = op.attr<Ints>("lowerBoundsGroups"), upperGroups = op.attr<Ints>("upperBoundsGroups"),
       steps = op.attr<Ints>("steps"), body = op.region(0), site = op.op()](Context& context, const Tensors& operands) {
        steerByAll(context, operands);
        std::span<const Tensor> rest = operands;
        const auto evaluated = [&](const ir::AffineMap& map) {
          return map(memref::filled(Ints(map.inputCount(), memref::kFromOperand), rest));
        };
        const Space space{boundsOf(evaluated(lower), lowerGroups, true), boundsOf(evaluated(upper), upperGroups, false),
                          steps};
        Tensors totals;
        for (const memref::Combiner& combine : combiners) totals.push_back(combine.identity());
        bool isFirst = true;
        iterate(context, site, space, body, {}, [&](Tensors& terms) {
          for (size_t i = 0; i < terms.size(); ++i) {
            totals[i] = combiners[i](totals[i], terms[i]);
            if (!isFirst && combiners[i].dependsOnOrder()) addMark(totals[i], Mark::free);
          }
          isFirst = false;
        });
        return totals;
      };
}

}  // namespace

void addParallelLoops(Registry& ops) {
  const OpFacts loop = Flow::forwarding | Fact::loop;
  ops.addHooks({.afterLayOut = [](FunctionCode& code) { takeOverTerminators(code.body); }});
  ops.add("affine.parallel", affineParallel, loop);
  ops.add("scf.forall", forall, loop);
  ops.addTerminator(std::string(kInParallel));
  ops.add("scf.parallel", parallel, loop);
  ops.addTerminator(std::string(kReduce));
  ops.addTerminator("scf.reduce.return");
  ops.addTerminator(std::string(kInsertSlice));
}

}  // namespace assay
