// Tensors and variables that are spread over the cores of a TPU. A computation sees the whole of each.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/distributed/tiling.h"
#include "interpreter/ops/tf/state/resources.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// The number of tiles along each axis: `partition_dims`, or else all along `partition_dim`.
class Partitioning {
 public:
  Partitioning(OpView& op, size_t tileCount) : tileCount_(static_cast<int64_t>(tileCount)) {
    verify(tileCount > 0, "there must be at least one partition");
    if (op.name() == "tf.TPUPartitionedInput" || op.name() == "tf.TPUPartitionedOutput") {
      axis_ = op.attr("partition_dim", 0);
      return;
    }
    counts_ = op.attr<Ints>("partition_dims");
    if (counts_.empty()) return;
    verify(std::ranges::min(counts_) > 0, "partition_dims must be positive, got ", counts_);
    if (op.attr("is_packed", false) && tileCount == 1) tileCount_ = elementCount(counts_);
    verify(elementCount(counts_) == tileCount_, "partition_dims ", counts_, " do not make ",
           counted(tileCount, "partition"));
  }

  // A packed input stands for every tile.
  Tensor join(Tensors tiles) const {
    checkItemCount(tileCount_);
    tiles.resize(tileCount_, Tensor(tiles[0]));
    return joinTiles(tiles, countsFor(tiles[0]));
  }

  Tensors split(const Tensor& whole) const {
    const Ints counts = countsFor(whole);
    for (int64_t axis = 0; axis < std::ssize(counts); ++axis) {
      require(whole.dim(axis) % counts[axis] == 0, whole, " does not divide into ", counts, " tiles");
    }
    Tensors tiles;
    for (int64_t position = 0; position < tileCount_; ++position) tiles.push_back(tileAt(whole, counts, position));
    return tiles;
  }

 private:
  Ints countsFor(const Tensor& tensor) const {
    if (axis_ == -1) return counts_;
    Ints counts(tensor.rank(), 1);
    counts[math::wrapAxis(axis_, tensor.rank())] = tileCount_;
    return counts;
  }

  int64_t tileCount_;
  Ints counts_;
  int64_t axis_ = -1;
};

class PartitionedVariable : public VariableView {
 public:
  PartitionedVariable(Tensors handles, Partitioning partitioning)
      : handles_(std::move(handles)), partitioning_(std::move(partitioning)) {
    for (const Tensor& handle : handles_) {
      if (dynamic_cast<Variable*>(handle.handle().get()) == nullptr)
        unsupported("only plain variables can be partitions");
    }
  }

  std::string describe() const override {
    return initialized() ? concat("partitioned variable of ", read()) : "uninitialized partitioned variable";
  }
  bool fits(std::span<const Type> subtypes) const override {
    return !initialized() || (subtypes.size() == 1 && conforms(read(), subtypes[0]));
  }

  bool initialized() const override { return std::ranges::all_of(handles_, isInitialized); }

  Tensor read() const override {
    Tensors tiles(handles_.size());
    std::ranges::transform(handles_, tiles.begin(), readVariable);
    Tensor whole = partitioning_.join(tiles);
    addMark(whole, loosened(worstMarkOf(tiles)));
    return whole;
  }

  void write(Tensor value) override {
    Tensors tiles = partitioning_.split(value);
    addMark(tiles, loosened(value.worstMark()));
    if (tiles.size() != handles_.size()) unsupported("writing a packed variable that is tiled is not supported");
    for (size_t i = 0; i < tiles.size(); ++i) writeVariable(handles_[i], tiles[i]);
  }

 private:
  Tensors handles_;
  Partitioning partitioning_;
};

Kernel partitionedInput(OpView& op) {
  op.ignore({"is_packed"});
  return [partitioning = Partitioning(op, op.operandCount())](Tensors tiles) {
    if (tiles[0].type() != dtype::resource) return partitioning.join(std::move(tiles));
    return makeResource(std::make_shared<PartitionedVariable>(std::move(tiles), partitioning));
  };
}

Kernel partitionedOutput(OpView& op) {
  op.ignore({"num_splits"});
  return [partitioning = Partitioning(op, op.resultCount())](const Tensor& whole) { return partitioning.split(whole); };
}

// A hint to the compiler.
Kernel sharding(OpView& op) {
  op.ignore({"sharding", "unspecified_dims"});
  return [](Tensor value) { return value; };
}

}  // namespace

void addTfPartitioning(Registry& ops) {
  ops.add("tf.TPUPartitionedInput", partitionedInput);
  ops.add("tf.TPUPartitionedInputV2", partitionedInput);
  ops.add("tf.TPUPartitionedOutput", partitionedOutput);
  ops.add("tf.TPUPartitionedOutputV2", partitionedOutput);
  ops.add("tf.XlaSharding", sharding, Flow::forwarding);
}

}  // namespace assay
