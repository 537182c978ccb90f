// The quick ways through a structured op. Points that write different elements run together, as lanes. A sum of
// products or another fold goes to a compiled loop, which takes each element's terms in the order of the loops.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <llvm/Support/SaveAndRestore.h>

#include "interpreter/exec/lanes.h"
#include "interpreter/exec/memory.h"
#include "interpreter/exec/races.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/product.h"
#include "interpreter/ops/linalg/nest.h"

namespace assay::linalg {
namespace {

constexpr int64_t kMostLanes = 1 << 14;
// With fewer, a reduction is quicker point by point.
constexpr int64_t kLeastLanes = 4;
// Between two looks at the clock.
constexpr int64_t kMostProducts = 1 << 28;

math::Layout movedTo(math::Layout layout, const Ints& starts) {
  layout.offset = std::inner_product(starts.begin(), starts.end(), layout.strides.begin(), layout.offset);
  return layout;
}

// Elements, and where each point of the nest finds its own.
struct Field {
  Field(const Tensor& x, math::Layout layout)
      : values(withoutMarks(x)), mask(x.unspecified() ? maskOf(x) : Tensor()), layout(std::move(layout)) {}

  Tensor lanesAt(const Points& box) const {
    const math::Layout from = movedTo(layout, box.starts);
    const auto varies = [&](int64_t loop) { return box.sizes[loop] > 1 && from.strides[loop] != 0; };
    const bool isUniform = std::ranges::none_of(math::sequence(std::ssize(box.sizes)), varies);
    const auto read = [&](const Tensor& x) {
      if (isUniform) return math::takeElement(x, from.offset);
      return math::readStrided(x, from, box.sizes).reshaped({elementCount(box.sizes)});
    };
    Tensor lanes = read(values);
    if (mask) addMask(lanes, read(mask));
    return lanes;
  }

  void write(const Points& box, const Field& source) {
    const math::Layout to = movedTo(layout, box.starts);
    math::copyStrided(source.values, source.layout, values, to, box.sizes);
    if (source.mask) {
      math::copyStrided(source.mask, source.layout, ownMask(), to, box.sizes);
    } else if (mask) {
      math::copyStrided(Tensor(dtype::u8), {0, Ints(box.sizes.size())}, mask, to, box.sizes);
    }
  }

  // Each element takes the worst mark of its terms. `from` is where the box starts in the source.
  void foldMarks(const Points& box, const Field& source, const math::Layout& from) {
    if (source.mask)
      math::foldInto(ownMask(), movedTo(layout, box.starts), math::Combiner::maximum, {source.mask, from}, box.sizes);
  }

  Tensor& ownMask() { return mask ? mask : mask = Tensor(dtype::u8, values.shape()); }
  void widen() {
    values = convert(values, values.type() == dtype::i1 ? dtype::i32 : math::accumulatorType(values.type()));
  }

  Tensor values;
  Tensor mask;  // none if nothing is marked
  math::Layout layout;
};

// Lanes or a scalar, as the points of their box find them.
Field fieldOf(const Tensor& lanes, const Points& box) {
  return {lanes, {0, lanes.rank() == 0 ? Ints(box.sizes.size()) : math::stridesOf(box.sizes)}};
}

// Cuts `ranges` into boxes of at most `most` points, which follow each other in row-major order.
template <class Visitor>
void forEachBox(const Shape& ranges, int64_t most, Visitor visit) {
  Shape steps(ranges.size(), 1);
  Shape counts = ranges;
  for (size_t loop = ranges.size(); loop-- > 0 && most > 1;) {
    steps[loop] = std::min(ranges[loop], most);
    counts[loop] = (ranges[loop] - 1) / steps[loop] + 1;
    most = counts[loop] == 1 ? most / steps[loop] : 1;
  }
  Points box{Ints(ranges.size()), steps};
  math::forEachIndex(counts, [&](const Ints& index) {
    for (size_t loop = 0; loop < ranges.size(); ++loop) {
      box.starts[loop] = index[loop] * steps[loop];
      box.sizes[loop] = std::min(steps[loop], ranges[loop] - box.starts[loop]);
    }
    visit(box);
  });
}

bool holdsNaN(const Tensor& x) {
  const auto isNaN = [](auto value) { return std::isnan(value); };
  if (x.type() == dtype::f32) return std::ranges::any_of(x.elements<float>(), isNaN);
  return x.type() == dtype::f64 && std::ranges::any_of(x.elements<double>(), isNaN);
}

class Bulk {
 public:
  explicit Bulk(Nest& nest) : nest_(nest), body_(nest.body), context_(nest.context) {
    for (size_t i = 0; i < body_.operandCount(); ++i) fields_.push_back(fieldOfOperand(i));
  }
  Bulk(const Bulk&) = delete;
  Bulk& operator=(const Bulk&) = delete;
  ~Bulk() {
    const Definitions& last = body_.block->steps.back().results;
    std::fill(context_.frame + body_.argumentSlot(0), context_.frame + last.firstSlot, Tensor());
  }

  // The loops in `apart` tell the elements of all outputs apart, and the others run in order around the body.
  void runLanes(const Shape& apart, const Shape& inOrder) {
    forEachBox(apart, kMostLanes, [&](Points box) {
      const Ints corner = box.starts;
      math::forEachIndex(inOrder, [&](const Ints& turn) {
        std::ranges::transform(corner, turn, box.starts.begin(), std::plus<>());
        evaluate(box, {});
        for (size_t i = 0; i < body_.outputCount(); ++i)
          output(i).write(box, fieldOf(context_.frame[body_.yieldedSlot(i)], box));
      });
    });
  }

  // False if a result is NaN, whose bits only the body's own ops can tell.
  bool runCompiled() {
    for (size_t i = 0; i < body_.outputCount(); ++i) output(i).widen();
    body_.product ? addProducts() : foldTerms();
    for (size_t i = 0; i < body_.outputCount(); ++i) {
      if (holdsNaN(output(i).values)) return false;
      output(i).values = convert(output(i).values, body_.block->arguments.types[body_.inputCount + i]->element);
    }
    return true;
  }

  void finish() {
    for (size_t i = 0; i < body_.outputCount(); ++i) {
      Tensor result = std::move(output(i).values);
      if (output(i).mask) addMask(result, output(i).mask);
      Tensor& operand = nest_.operands[body_.inputCount + i];
      if (operand.type() == dtype::buffer) {
        Access(context_, body_.op, operand).write(result);
      } else {
        operand = std::move(result);
      }
    }
  }

 private:
  Field& output(size_t index) { return *fields_[body_.inputCount + index]; }

  math::Layout layoutOf(size_t operand, const Ints& strides) const {
    math::Layout layout{0, Ints(nest_.ranges.size())};
    for (size_t axis = 0; const ir::AffineSum& index : body_.maps[operand].results) {
      layout.offset += index.constant * strides[axis];
      for (const ir::AffineSum::Term& term : index.terms) layout.strides[term.input] += term.factor * strides[axis];
      ++axis;
    }
    return layout;
  }

  std::optional<Field> fieldOfOperand(size_t operand) const {
    const Tensor& x = nest_.operands[operand];
    const Shape& shape = nest_.shapeOf(operand);
    if (!body_.isRead[operand] && operand < body_.inputCount) return std::nullopt;
    const math::Layout layout = layoutOf(operand, math::stridesOf(shape));
    if (!body_.isRead[operand])
      return Field(Tensor::uninitialized(body_.block->arguments.types[operand]->element, shape), layout);
    if (!nest_.isBuffer(operand)) return Field(x, layout);
    const Access access(context_, body_.op, x);
    const bool readsAll = nest_.isCovered(operand) || !context_.state<Schedule>().isParallel();
    return readsAll ? Field(access.read(), layout) : gathered(operand, access);
  }

  // Only the elements that the loops reach, since another iteration of a loop around the op may write the rest.
  Field gathered(size_t operand, const Access& access) const {
    const math::Layout inMemory = layoutOf(operand, access.buffer().strides);
    Shape shape = nest_.ranges;
    for (size_t loop = 0; loop < shape.size(); ++loop) shape[loop] = inMemory.strides[loop] == 0 ? 1 : shape[loop];
    Tensor into = Tensor::uninitialized(access.buffer().element, shape);
    Ints positions = math::offsetTable(shape, inMemory.strides);
    for (int64_t& position : positions) position += access.buffer().offset + inMemory.offset;
    math::Layout layout{0, math::stridesOf(shape)};
    for (size_t loop = 0; loop < shape.size(); ++loop) layout.strides[loop] *= shape[loop] == 1 ? 0 : 1;
    return {access.gather(positions, std::move(into)), layout};
  }

  void setArgument(size_t operand, Tensor lanes) {
    Tensor& slot = context_.frame[body_.argumentSlot(operand)] = std::move(lanes);
    if (allowsLanes(context_)) showLanes(context_, body_.block->arguments.values[operand], slot);
  }

  void runSteps(const std::vector<const Step*>& skipped) {
    context_.checkBudgets();
    if (Observer* observer = context_.options().observer) observer->onBlock(body_.block->block);
    for (Step& step : body_.steps()) {
      if (std::ranges::find(skipped, &step) == skipped.end()) runOnLanes(context_, *body_.program, step);
    }
  }

  // Only the skipped steps, if there are any, read the outputs.
  void evaluate(const Points& box, const std::vector<const Step*>& skipped) {
    const llvm::SaveAndRestore inner(context_.state<InnermostNest>().points, &box);
    for (size_t i = 0; i < (skipped.empty() ? body_.operandCount() : body_.inputCount); ++i) {
      if (body_.isRead[i]) setArgument(i, fields_[i]->lanesAt(box));
    }
    runSteps(skipped);
  }

  void foldTerms() {
    std::vector<const Step*> combiners;
    for (const Fold& fold : body_.folds) combiners.push_back(fold.step);
    forEachBox(nest_.ranges, kMostLanes, [&](const Points& box) {
      evaluate(box, combiners);
      for (size_t i = 0; i < body_.outputCount(); ++i) {
        Field terms = fieldOf(context_.frame[body_.folds[i].term], box);
        terms.widen();
        Field& totals = output(i);
        math::foldInto(totals.values, movedTo(totals.layout, box.starts), body_.folds[i].combiner,
                       {terms.values, terms.layout}, box.sizes);
        totals.foldMarks(box, terms, terms.layout);
      }
    });
  }

  // Here an input's lanes are its elements, whatever points reach them.
  void addProducts() {
    for (size_t i = 0; i < body_.inputCount; ++i) {
      if (!body_.isRead[i]) continue;
      const Field& input = *fields_[i];
      Tensor lanes = body_.isShaped[i] ? input.values.reshaped({input.values.size()}) : input.values;
      if (input.mask) addMask(lanes, input.mask);
      setArgument(i, std::move(lanes));
    }
    runSteps({body_.product->step, body_.folds[0].step});
    const auto factor = [&](size_t side) {
      const auto& [slot, input] = body_.product->factors[side];
      Field field(context_.frame[slot], input ? fields_[*input]->layout : math::Layout{0, Ints(nest_.ranges.size())});
      field.widen();
      return field;
    };
    const Field lhs = factor(0);
    const Field rhs = factor(1);
    Field& sums = output(0);
    forEachBox(nest_.ranges, kMostProducts, [&](const Points& box) {
      context_.checkBudgets();
      const math::Layout inLhs = movedTo(lhs.layout, box.starts);
      const math::Layout inRhs = movedTo(rhs.layout, box.starts);
      math::addProducts(sums.values, movedTo(sums.layout, box.starts), {lhs.values, inLhs}, {rhs.values, inRhs},
                        box.sizes);
      sums.foldMarks(box, lhs, inLhs);
      sums.foldMarks(box, rhs, inRhs);
    });
  }

  Nest& nest_;
  const Body& body_;
  Context& context_;
  std::vector<std::optional<Field>> fields_;  // none for an input that is not read
};

bool hasLinearMaps(const Body& body) {
  return std::ranges::all_of(
      body.maps, [](const ir::AffineMap& map) { return std::ranges::all_of(map.results, &ir::AffineSum::isLinear); });
}

// A perturber must meet each rounding of a sum. An observer of scalars may miss the body, but not see it on lanes.
bool mayCompile(const Nest& nest) {
  const Body& body = nest.body;
  const bool isBare = body.product && body.steps().size() == 2;
  return !body.folds.empty() && nest.context.options().perturber == nullptr && (isBare || allowsLanes(nest.context));
}

}  // namespace

bool runInBulk(Nest& nest) {
  const Body& body = nest.body;
  if (!body.runsOnLanes || !hasLinearMaps(body) || nest.mayRace()) return false;
  Shape apart = nest.ranges;
  Shape inOrder(apart.size(), 1);
  for (size_t loop = 0; loop < apart.size(); ++loop) {
    for (size_t output = body.inputCount; output < body.operandCount() && apart[loop] > 1; ++output) {
      if (!nest.moves(output, loop)) std::swap(apart[loop], inOrder[loop]);
    }
  }
  const bool reduces = apart != nest.ranges;
  if (reduces && mayCompile(nest)) {
    Bulk bulk(nest);
    if (bulk.runCompiled()) {
      bulk.finish();
      return true;
    }
  }
  if (!allowsLanes(nest.context) || (reduces && elementCount(apart) < kLeastLanes)) return false;
  Bulk bulk(nest);
  bulk.runLanes(apart, inOrder);
  bulk.finish();
  return true;
}

}  // namespace assay::linalg
