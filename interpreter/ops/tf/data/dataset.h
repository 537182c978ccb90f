// Lazy sequences of elements, each element some tensors. A Dataset is an immutable recipe held in a variant, a Cursor
// one pass over it, and an Iterator the resource that holds a Cursor.
#pragma once

#include <functional>

#include "interpreter/exec/context.h"
#include "interpreter/value/container.h"
#include "interpreter/value/marks.h"

namespace assay {

// What an op's `output_shapes` and `output_types` say of each element. Either may be absent.
struct ElementSpec {
  bool fits(std::span<const Tensor> element) const;
  // Whether some element fits both.
  bool agrees(const ElementSpec& other) const;
  // A contradiction, located at `op`, unless the element fits.
  void check(Context& context, std::span<const Tensor> element) const;

  std::optional<std::vector<PartialShape>> shapes;
  std::optional<std::vector<ElementType>> types;
  ir::Op op;
};
void appendText(std::string& out, const ElementSpec& spec);

// What all the cursors of a pipeline share while one element is drawn from it.
struct Traversal {
  void dependOn(Mark other) { mark = std::max(mark, loosened(other)); }
  // Gives the values the pipeline's mark.
  void markAll(std::span<Tensor> values) const;

  Context& context;
  // Of what the elements from here on, their order or their number depend on.
  Mark mark = Mark::defined;
};

// Puts the next element in place of whatever the vector holds, or returns false at the end. After raising an error it
// goes on with the element that follows.
using Producer = std::function<bool(Traversal&, Tensors&)>;

struct Dataset : Container {
  static constexpr int64_t kInfinite = -1;
  static constexpr int64_t kUnknown = -2;

  std::string describe() const override;
  bool fits(std::span<const Type> subtypes) const override;

  std::function<Producer()> open;
  int64_t cardinality = kUnknown;
  int64_t stageCount = 1;  // with those of its inputs
  bool shuffles = false;
  std::shared_ptr<const ElementSpec> spec;
};
using DatasetPointer = std::shared_ptr<const Dataset>;

Tensor makeDataset(int64_t cardinality, std::function<Producer()> open);
// A dataset of these elements.
Tensor makeDataset(std::vector<Tensors> elements);
// The dataset in a scalar variant.
DatasetPointer datasetIn(const Tensor& variant);

class Cursor {
 public:
  // One that is at its end.
  Cursor() = default;
  explicit Cursor(DatasetPointer dataset) : dataset_(std::move(dataset)), producer_(dataset_->open()) {}

  // As a Producer, but it spends a step, holds the element against the dataset's spec and stays at the end.
  bool next(Traversal& traversal, Tensors& element);
  // False once `next` has found the end.
  explicit operator bool() const { return dataset_ != nullptr; }

 private:
  DatasetPointer dataset_;
  Producer producer_;
};

class Iterator : public Container {
 public:
  explicit Iterator(ElementSpec spec = {}) : spec_(std::move(spec)) {}

  std::string describe() const override;

  // Starts a new pass.
  void start(const Tensor& dataset);
  bool started() const { return started_; }
  void stop();
  bool next(Context& context, Tensors& element);

 private:
  ElementSpec spec_;
  Cursor cursor_;
  bool started_ = false;
  bool busy_ = false;
};

// A resource that holds an iterator at the start of the dataset.
Tensor makeIterator(const Tensor& dataset);

}  // namespace assay
