#include "interpreter/math/pipeline.h"

#include <algorithm>

#include "interpreter/math/movement.h"

namespace assay::math {
namespace {

constexpr int64_t kBlock = 1024;
constexpr int64_t kBetweenPauses = 512 * kBlock;

template <class Visitor>
auto withWord(ElementType type, Visitor visit) {
  if (type.bytes() == 1) return visit(uint8_t());
  if (type.bytes() == 4) return visit(uint32_t());
  return visit(uint64_t());
}

template <class T>
struct [[gnu::may_alias]] Bits {
  T word;
};

template <class T>
[[gnu::always_inline]] inline void choose(const void* const* operands, void* __restrict results, size_t count) {
  const auto* chosen = static_cast<const uint8_t*>(operands[0]);
  const auto* onTrue = static_cast<const Bits<T>*>(operands[1]);
  const auto* onFalse = static_cast<const Bits<T>*>(operands[2]);
  for (size_t i = 0; i < count; ++i) {
    const auto mask = static_cast<T>(-static_cast<T>(chosen[i]));
    static_cast<Bits<T>*>(results)[i].word = (onTrue[i].word & mask) | (onFalse[i].word & ~mask);
  }
}

[[gnu::always_inline]] inline void narrow(const double* wide, void* __restrict results, int64_t count) {
  std::copy_n(wide, count, static_cast<float*>(results));
}

template <class T>
[[gnu::always_inline]] inline void repeat(const void* source, Spread spread, int64_t start, int64_t count,
                                          void* __restrict results) {
  auto* out = static_cast<Bits<T>*>(results);
  int64_t at = start / spread.repeat % spread.period;
  for (int64_t run = spread.repeat - start % spread.repeat; count > 0; count -= run, run = spread.repeat) {
    out = std::fill_n(out, std::min(run, count), Bits<T>(static_cast<const Bits<T>*>(source)[at]));
    at = at + 1 == spread.period ? 0 : at + 1;
  }
}

}  // namespace

std::optional<Spread> Spread::of(const Shape& own, std::span<const int64_t> axes, const Shape& whole) {
  Spread spread;
  int64_t inner = 0;  // the elements within a step along the last axis that was longer than 1
  for (size_t axis = 0; axis < own.size(); ++axis) {
    if (own[axis] == 1) continue;
    const int64_t within = elementCount(std::span(whole).subspan(axes[axis] + 1));
    if (own[axis] != whole[axes[axis]] || (inner != 0 && inner != own[axis] * within)) return std::nullopt;
    spread = {inner = within, spread.period * own[axis]};
  }
  return spread;
}

size_t Pipeline::wholeInputs() const {
  return std::ranges::count_if(nodes_, [&](const Node& node) { return isWhole(node); });
}

Pipeline::Value Pipeline::add(Node node) {
  for (const Value operand : node.operands) nodes_[operand].lastReader = nodes_.size();
  node.lastReader = nodes_.size();
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

Pipeline::Value Pipeline::read(const Tensor& x, Spread spread) {
  const auto known = std::ranges::find_if(nodes_, [&](const Node& node) {
    return node.source && node.source.data() == x.data() && node.type == x.type() && node.spread == spread;
  });
  return known != nodes_.end() ? known - nodes_.begin() : add({x.type(), x, spread});
}

Pipeline::Value Pipeline::apply(const Elementwise& function, std::span<const Value> operands) {
  const ElementType type = typeOf(operands[0]);
  return add({.type = function.resultFor(type),
              .loop = function.loopFor(type),
              .function = function.function_.get(),
              .operands = {operands.begin(), operands.end()}});
}

Pipeline::Value Pipeline::select(Value condition, Value onTrue, Value onFalse) {
  const auto run = withWord(typeOf(onTrue), []<class T>(T) {
    return +[](const void*, const void* const* operands, void* results, size_t count, Width) {
      runVectorized<choose<T>>(operands, results, count);
    };
  });
  return add({.type = typeOf(onTrue),
              .loop = {.run = run, .result = typeOf(onTrue)},
              .operands = {condition, onTrue, onFalse}});
}

// A short period is repeated until a block may start anywhere in it.
void Pipeline::prepareSource(Node& node) const {
  const auto [repeat, period] = node.spread;
  if (repeat == 1 && !isWhole(node)) {
    const Tensor once = fromElements(node.type, {period}, node.type, node.source.data(), period);
    node.source = broadcastTo(once, {std::min((kBlock - 1) / period + 2, size_ / period), period});
  }
  node.elements = static_cast<const std::byte*>(node.source.data());
}

// A loop writes straight into its result, unless that is an input which is still to be read.
Tensor Pipeline::placeFor(Value value, std::span<const Value> wanted) {
  Node& node = nodes_[value];
  Node* donor = nullptr;
  for (Value other = 0; other < nodes_.size(); ++other) {
    Node& input = nodes_[other];
    if (isWhole(input) && input.type == node.type && !input.source.isInline() && input.source.ownsElements() &&
        std::ranges::count(wanted, other) == 0 && (donor == nullptr || input.lastReader < donor->lastReader))
      donor = &input;
  }
  Tensor result =
      donor != nullptr ? std::exchange(donor->source, {}).reshaped(shape_) : Tensor::uninitialized(node.type, shape_);
  const bool isFree = donor == nullptr || donor->lastReader < value;
  if (isFree && node.loop.run != nullptr && node.result == nullptr && !result.isInline()) {
    node.result = static_cast<std::byte*>(result.mutableData());
  } else {
    node.lastReader = nodes_.size();
  }
  return result;
}

void Pipeline::assignScratch(std::vector<Tensor>& blocks) {
  std::vector<std::byte*> spare;
  for (Value value = 0; value < nodes_.size(); ++value) {
    Node& node = nodes_[value];
    if (node.loop.run != nullptr ? node.result == nullptr : node.spread.repeat > 1) {
      if (spare.empty()) {
        Tensor& block = blocks.emplace_back(Tensor::uninitialized(dtype::f64, {std::min(kBlock, size_)}));
        spare.push_back(static_cast<std::byte*>(block.mutableData()));
      }
      node.scratch = spare.back();
      spare.pop_back();
    }
    for (const Node& earlier : std::span(nodes_).first(value + 1)) {
      if (earlier.lastReader == value && earlier.scratch != nullptr) spare.push_back(earlier.scratch);
    }
  }
}

void Pipeline::advance(Node& node, int64_t start, int64_t count) {
  const int64_t bytes = node.type.bytes();
  if (node.loop.run == nullptr && node.spread.repeat == 1) {
    const int64_t period = node.spread.period;
    node.block = node.elements + (period == 1 ? 0 : start < period ? start : start % period) * bytes;
    return;
  }
  std::byte* const target = node.result != nullptr ? node.result + start * bytes : node.scratch;
  node.block = target;
  if (node.loop.run == nullptr) {
    return withWord(node.type,
                    [&]<class T>(T) { runVectorized<repeat<T>>(node.elements, node.spread, start, count, target); });
  }
  std::array<const void*, 3> operands{};
  for (size_t i = 0; i < node.operands.size(); ++i) operands[i] = nodes_[node.operands[i]].block;
  const Width width{typeOf(node.operands[0]).bits()};
  if (node.loop.result == node.type) return node.loop.run(node.function, operands.data(), target, count, width);
  alignas(kWidestVectorBytes) std::array<double, kBlock> wide;
  node.loop.run(node.function, operands.data(), wide.data(), count, width);
  if (node.loop.result == dtype::f64 && node.type == dtype::f32)
    return runVectorized<narrow>(wide.data(), target, count);
  convertElements(node.loop.result, wide.data(), node.type, target, count);
}

Tensors Pipeline::run(std::span<const Value> wanted, llvm::function_ref<void()> pause) {
  for (Node& node : nodes_) {
    if (node.source) prepareSource(node);
  }
  Tensors results;
  for (const Value value : wanted) results.push_back(placeFor(running_ = value, wanted));
  std::vector<Tensor> blocks;
  assignScratch(blocks);
  for (int64_t start = 0; start < size_; start += kBlock) {
    const int64_t count = std::min(kBlock, size_ - start);
    for (running_ = 0; running_ < nodes_.size(); ++running_) advance(nodes_[running_], start, count);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Node& node = nodes_[wanted[i]];
      std::byte* const target = static_cast<std::byte*>(results[i].mutableData()) + start * node.type.bytes();
      if (target != node.block) std::memcpy(target, node.block, count * node.type.bytes());
    }
    if (start % kBetweenPauses == 0) pause();
  }
  return results;
}

}  // namespace assay::math
