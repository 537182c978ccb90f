// Elementwise functions on one shape, applied one after another to each block of elements while it is in the cache.
// Only the values that are wanted become tensors.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "interpreter/math/elementwise.h"

namespace assay::math {

// How a tensor covers a larger shape: the element at a position is its own at `position / repeat % period`.
struct Spread {
  // The axes of `own` become these of `whole`. Nothing unless those longer than 1 stay neighbours, in their order.
  static std::optional<Spread> of(const Shape& own, std::span<const int64_t> axes, const Shape& whole);

  bool operator==(const Spread&) const = default;

  int64_t repeat = 1;
  int64_t period = 1;
};

class Pipeline {
 public:
  using Value = size_t;

  // The shape must have elements.
  explicit Pipeline(Shape shape) : shape_(std::move(shape)), size_(elementCount(shape_)) {}

  static bool holds(ElementType type) { return type == dtype::f32 || type == dtype::f64 || type == dtype::i1; }

  const Shape& shape() const { return shape_; }
  ElementType typeOf(Value value) const { return nodes_[value].type; }
  size_t valueCount() const { return nodes_.size(); }
  // The tensors of the whole shape that it keeps alive.
  size_t wholeInputs() const;

  Value read(const Tensor& x, Spread spread);
  // The function must outlive the pipeline. It takes the operands' one type, and gives one that a pipeline holds.
  Value apply(const Elementwise& function, std::span<const Value> operands);
  Value select(Value condition, Value onTrue, Value onFalse);

  // Once only, since a result may take over an input that nothing else holds. `pause` is called now and then.
  Tensors run(std::span<const Value> wanted, llvm::function_ref<void()> pause);
  // The value that was being computed when `run` raised an error.
  Value running() const { return running_; }

 private:
  struct Node {
    ElementType type;
    Tensor source;  // of a value that is read
    Spread spread;
    ElementLoop loop;
    const void* function = nullptr;
    std::vector<Value> operands;

    Value lastReader = 0;
    const std::byte* elements = nullptr;  // of the source
    std::byte* result = nullptr;          // the elements of a tensor that the loop writes straight into
    std::byte* scratch = nullptr;         // a block that it writes otherwise
    const std::byte* block = nullptr;     // where the present block is
  };

  Value add(Node node);
  bool isWhole(const Node& node) const { return node.source && node.spread.period == size_; }
  Tensor placeFor(Value value, std::span<const Value> wanted);
  void prepareSource(Node& node) const;
  void assignScratch(std::vector<Tensor>& blocks);
  void advance(Node& node, int64_t start, int64_t count);

  Shape shape_;
  int64_t size_;
  std::vector<Node> nodes_;
  Value running_ = 0;
};

}  // namespace assay::math
