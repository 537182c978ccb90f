// Reading and writing windows at computed indices: gather and scatter.
#include <algorithm>
#include <map>
#include <set>

#include "interpreter/math/axes.h"
#include "interpreter/math/indexed_windows.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/evaluation.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/reducer.h"

namespace assay {
namespace hlo {
namespace {

using math::IndexedWindows;

// `names` are the record's names for the members of IndexedWindows, in their order.
IndexedWindows readWindows(const ir::Attribute& record, const std::array<std::string_view, 5>& names) {
  record.expectFields({names[0], names[1], names[2], names[3], names[4], "index_vector_dim"});
  const auto axes = [&](size_t member) { return record.field<Ints>(names[member], {}); };
  return {axes(0), axes(1), axes(2), axes(3), axes(4), record.field<int64_t>("index_vector_dim", 0)};
}

IndexedWindows gatherWindows(OpView& op) {
  return readWindows(op.attr<ir::Attribute>("dimension_numbers"),
                     {"offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims",
                      "start_index_map"});
}

TensorTypes gatherRule(const TensorTypes& in, const IndexedWindows& windows, const Shape& sizes) {
  const TensorType& x = in[0];
  verifyElements(in[1], kInteger, "the indices");
  windows.check(x.shape, in[1].shape);
  verifyLength(sizes, x.rank(), "slice_sizes");
  const Ints kept = windows.keptAxes(x.rank());
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    verify(x.shape[axis] == kDynamic || sizes[axis] <= x.shape[axis], "slices of sizes ", sizes, " do not fit into ",
           x);
    verify(sizes[axis] <= 1 || std::ranges::count(kept, axis) > 0, "slices of sizes ", sizes, " cannot drop axis ",
           axis);
  }
  return {{x.element, windows.windowsShape(in[1].shape, sizes)}};
}

// Within each batch, by the order of the index vector or by that of the operand's axes.
bool areSorted(const Tensor& indices, const IndexedWindows& windows, int64_t rank) {
  Ints ordered = windows.startAxes;
  std::ranges::sort(ordered);
  return std::ranges::any_of(std::array{windows.startAxes, ordered}, [&](const Ints& axes) {
    bool holds = true;
    std::map<Ints, Ints> lastOfBatch;
    windows.forEachStart(indices, rank, [&](const Ints& start) {
      Ints& last = lastOfBatch[math::pick(start, windows.operandBatchAxes)];
      Ints next = math::pick(start, axes);
      holds = holds && last <= next;
      last = std::move(next);
    });
    return holds;
  });
}

// The kernel of an op whose results are all free if it breaks its promise of sorted indices.
Kernel heldToOrder(OpView& op, const IndexedWindows& windows, size_t position, Kernel kernel) {
  if (!op.attr("indices_are_sorted", false)) return kernel;
  const Arity arity = kernel.arity();
  return Kernel::raw(arity, [=, kernel = std::move(kernel)](const Call& call) {
    // The kernel may take its operands' storage, so the indices are copied.
    const Tensor indices = call.operand(position);  // NOLINT(performance-unnecessary-copy-initialization)
    const int64_t rank = call.operand(0).rank();
    kernel.invoke(call);
    if (!areSorted(indices, windows, rank)) addMark(call.results, Mark::free);
  });
}

Tensor gatherSlices(const Tensor& x, const Tensor& indices, const IndexedWindows& windows, const Shape& sizes) {
  Tensor result = math::gatherWindows(x, indices, windows, sizes);
  if (result.size() > 0 && elementCount(sizes) == 0) result.markUnspecified();
  return result;
}

Kernel gather(OpView& op) {
  const IndexedWindows windows = gatherWindows(op);
  const auto sizes = op.attr<Ints>("slice_sizes");
  verify(std::ranges::all_of(sizes, [](int64_t size) { return size >= 0; }), "slice_sizes ", sizes,
         " cannot be negative");
  const Kernel kernel = [=](const Tensor& x, const Tensor& indices) {
    return gatherSlices(x, indices, windows, sizes);
  };
  return constrained(
      op, [=](const TensorTypes& in) { return gatherRule(in, windows, sizes); },
      heldToOrder(op, windows, 1, moving(op, kernel)));
}

Kernel dynamicGather(OpView& op) {
  const IndexedWindows windows = gatherWindows(op);
  const Kernel kernel = [=](const Tensor& x, const Tensor& indices, const Ints& sizes) {
    return gatherSlices(x, indices, windows, sizes);
  };
  return constrainedByValues(
      op,
      [=](const TensorTypes& in) { return gatherRule(in, windows, shapeOperand(in[2], in[0].rank(), "slice_sizes")); },
      heldToOrder(op, windows, 1, moving(op, kernel)));
}

// Takes whole slices along one axis; the leading axes of the operand and the indices are a shared batch.
Kernel torchIndexSelect(OpView& op) {
  const auto dim = op.attr<int64_t>("dim");
  const auto batchDims = op.attr<int64_t>("batch_dims");
  const auto geometry = [=](const Shape& x, const Shape& indices) {
    const int64_t axis = math::wrapAxis(dim, std::ssize(x));
    const int64_t batch = batchDims < 0 ? batchDims + std::ssize(indices) : batchDims;
    verify(batch >= 0 && batch <= std::min(axis, std::ssize(indices)), "batch_dims ", batchDims, " is out of range");
    IndexedWindows windows{{}, {axis}, math::sequence(batch), math::sequence(batch), {axis}, std::ssize(indices)};
    for (int64_t kept = batch; kept < std::ssize(x); ++kept) {
      if (kept != axis) windows.windowAxes.push_back(kept < axis ? kept : kept - 1 + std::ssize(indices) - batch);
    }
    Shape sizes = x;
    std::fill_n(sizes.begin(), batch, 1);
    sizes[axis] = 1;
    for (size_t i = 0; i < x.size(); ++i) sizes[i] = x[i] == 0 ? 0 : sizes[i];
    return std::pair(windows, sizes);
  };
  const auto rule = [=](const TensorTypes& in) {
    const auto [windows, sizes] = geometry(in[0].shape, in[1].shape);
    return gatherRule(in, windows, sizes);
  };
  const Kernel kernel = [=](const Tensor& x, const Tensor& indices) {
    const auto [windows, sizes] = geometry(x.shape(), indices.shape());
    return gatherSlices(x, indices, windows, sizes);
  };
  return constrained(op, rule, moving(op, kernel));
}

// The size of an update's window along each axis of the inputs.
Shape windowSizes(const IndexedWindows& windows, int64_t rank, const Shape& updates) {
  Shape sizes(rank, 1);
  const Ints kept = windows.keptAxes(rank);
  for (size_t i = 0; i < kept.size(); ++i) sizes[kept[i]] = updates[windows.windowAxes[i]];
  return sizes;
}

TensorTypes scatterRule(const TensorTypes& in, const IndexedWindows& windows, const Reducer& reducer) {
  const Shape shape = mergeShapes(std::span(in).first(reducer.count()), "the inputs");
  const Shape updates = mergeShapes(std::span(in).last(reducer.count()), "the updates");
  const TensorType& indices = in[reducer.count()];
  verifyElements(indices, kInteger, "the indices");
  windows.check(shape, indices.shape);
  verifyRank(in.back(), std::ssize(windows.windowsShape(indices.shape, shape)), "the updates");
  const Shape sizes = windowSizes(windows, std::ssize(shape), updates);
  mergeShapes(windows.windowsShape(indices.shape, sizes), updates, "the indexed windows and the updates");
  for (const int64_t axis : windows.keptAxes(std::ssize(shape))) {
    verify(shape[axis] == kDynamic || sizes[axis] <= shape[axis], "windows of sizes ", sizes, " do not fit into ",
           in[0]);
  }
  return reducer.resultTypes(std::span(in).last(reducer.count()), shape);
}

// Windows that share an element start in the same cell of a grid of their size, or in neighbouring ones.
bool slidingWindowsOverlap(const IndexedWindows& windows, const Tensor& indices, const Shape& shape, const Shape& sizes,
                           const Ints& sliding) {
  std::map<Ints, Ints> startInCell;
  bool overlap = false;
  windows.forEachStart(indices, std::ssize(shape), [&](const Ints& start) {
    if (overlap || !std::ranges::equal(start, shape, [](int64_t at, int64_t size) { return at >= 0 && at < size; }))
      return;
    Ints cell = start;
    for (const int64_t axis : sliding) cell[axis] /= sizes[axis];
    const Shape around(sliding.size(), 3);
    Ints step(sliding.size());
    for (int64_t i = 0; i < elementCount(around); ++i, math::advance(step, around)) {
      Ints neighbour = cell;
      for (size_t k = 0; k < sliding.size(); ++k) neighbour[sliding[k]] += step[k] - 1;
      const auto other = startInCell.find(neighbour);
      overlap = overlap || (other != startInCell.end() && std::ranges::all_of(sliding, [&](int64_t axis) {
                              return std::abs(other->second[axis] - start[axis]) < sizes[axis];
                            }));
    }
    startInCell.emplace(std::move(cell), start);
  });
  return overlap;
}

// False only if no two windows that are applied share an element.
bool mayOverlap(const IndexedWindows& windows, const Tensor& indices, const Shape& shape, const Shape& sizes) {
  constexpr size_t kMostSlidingAxes = 4;
  Ints sliding = windows.startAxes;
  std::erase_if(sliding, [&](int64_t axis) { return sizes[axis] <= 1; });
  if (!sliding.empty())
    return sliding.size() > kMostSlidingAxes || slidingWindowsOverlap(windows, indices, shape, sizes, sliding);
  Ints corners;
  windows.forEachStart(indices, std::ssize(shape),
                       [&](const Ints& start) { corners.push_back(math::positionOf(start, shape)); });
  std::ranges::sort(corners);
  return std::ranges::adjacent_find(corners) != corners.end();
}

// Marks the part of a window that is inside the results.
void markWindow(Tensors& results, const Ints& start, Shape sizes) {
  const Shape shape = results[0].shape();
  Ints first(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    first[axis] = std::max<int64_t>(start[axis], 0);
    sizes[axis] = std::min(start[axis] + sizes[axis], shape[axis]) - first[axis];
  }
  const Tensor inside = math::broadcastTo(fromScalar(dtype::u8, static_cast<int>(Mark::free)), sizes);
  const Tensor mask = math::updateSlice(Tensor(dtype::u8, shape), inside, first);
  for (Tensor& result : results) addMask(result, mask);
}

// Windows are applied in the order of their indices, which is not promised. XLA skips a window that is partly outside
// the inputs, and the specification only the part outside: the result is XLA's, and the rest of the window is marked.
Tensors scatterWindows(Context& context, const IndexedWindows& windows, const Reducer& reducer, bool promisesUnique,
                       Tensors operands) {
  const Tensor indices = operands[reducer.count()];
  const Shape shape = operands.front().shape();
  const Shape updateShape = operands.back().shape();
  Tensors updates(operands.end() - static_cast<ptrdiff_t>(reducer.count()), operands.end());
  operands.resize(reducer.count());
  Accumulation accumulation(context, reducer, std::move(operands), std::move(updates));
  if (elementCount(updateShape) == 0) return std::move(accumulation).finish();

  const Shape sizes = windowSizes(windows, std::ssize(shape), updateShape);
  const Ints updateStrides = math::stridesOf(updateShape);
  const std::vector<math::Loop> loops =
      math::mergedLoops({0, math::pick(updateStrides, windows.windowAxes)},
                        {0, math::pick(math::stridesOf(shape), windows.keptAxes(std::ssize(shape)))},
                        math::pick(updateShape, windows.windowAxes));
  Shape batch = updateShape;
  for (const int64_t axis : windows.windowAxes) batch[axis] = 1;
  Ints index(batch.size());
  if ((promisesUnique || !reducer.commutes()) && mayOverlap(windows, indices, shape, sizes))
    accumulation.treatRepeats(promisesUnique ? Accumulation::Repeats::areForbidden : Accumulation::Repeats::race);
  std::set<Ints> straddling;
  windows.forEachStart(indices, std::ssize(shape), [&](const Ints& start) {
    bool inside = true;
    bool overlaps = true;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      inside = inside && start[axis] >= 0 && start[axis] <= shape[axis] - sizes[axis];
      overlaps = overlaps && start[axis] > -sizes[axis] && start[axis] < shape[axis];
    }
    if (inside) accumulation.combine(loops, math::positionOf(index, updateShape), math::positionOf(start, shape));
    if (overlaps && !inside) straddling.insert(start);
    math::advance(index, batch);
  });
  Tensors results = std::move(accumulation).finish();
  for (const Ints& start : straddling) markWindow(results, start, sizes);
  return results;
}

Kernel scatter(OpView& op) {
  const IndexedWindows windows = readWindows(op.attr<ir::Attribute>("scatter_dimension_numbers"),
                                             {"update_window_dims", "inserted_window_dims", "input_batching_dims",
                                              "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"});
  verify(op.operandCount() % 2 == 1, "takes inputs, indices and an update for each input");
  const Reducer reducer(op, op.region(0), op.operandCount() / 2);
  const Kernel kernel = [=, isUnique = op.attr("unique_indices", false)](Context& context, Tensors operands) {
    return scatterWindows(context, windows, reducer, isUnique, std::move(operands));
  };
  return constrained(
      op, [=](const TensorTypes& in) { return scatterRule(in, windows, reducer); },
      heldToOrder(op, windows, reducer.count(), kernel));
}

}  // namespace

Tensor evaluateGather(const Tensor& x, const Tensor& indices, const IndexedWindows& windows, const Shape& sizes) {
  elementCount(sizes);
  raisingAs(ErrorKind::runtime, [&] { gatherRule({typeOf(x), typeOf(indices)}, windows, sizes); });
  return gatherSlices(x, indices, windows, sizes);
}

Tensors evaluateScatter(Context& context, const Reducer& reducer, const IndexedWindows& windows, Tensors operands) {
  raisingAs(ErrorKind::runtime, [&] { scatterRule(typesOf(operands), windows, reducer); });
  return scatterWindows(context, windows, reducer, false, std::move(operands));
}

}  // namespace hlo

void addHloIndexing(Registry& ops) {
  using namespace hlo;
  constexpr OpTraits kAny{.types = kTensorElements};
  add(ops, "gather", gather, kAny, moves({0}) | indexedBy({1}));
  add(ops, "dynamic_gather", dynamicGather, kAny, moves({0}) | indexedBy({1}));
  add(ops, "torch_index_select", torchIndexSelect, kAny, moves({0}) | indexedBy({1}));
  add(ops, "scatter", scatter, kAny,
      Flow::forwarding | indexedBy(OperandSet::middle) | Fact::appliesToElements | Fact::orderFree);
}

}  // namespace assay
