// One watched run of a function on trial inputs.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "interpreter/exec/lanes.h"
#include "interpreter/exec/program.h"

namespace assay {

// The last value that an SSA value had: all of it if it is small, so that large ones are freed as usual.
struct Sighting {
  ElementType element;
  Shape shape;
  Tensor small;
};

class Attempt : public LaneObserver {
 public:
  Attempt(Program& program, ir::Function entry, const std::function<Tensors()>& inputs, RunOptions options,
          bool presetsState);

  const Sighting* sighting(ir::Value value) const;

  // How far the run got: a contradiction is further than an error at the same op.
  int64_t progress() const;

  // Equal for attempts whose errors say the same. An error keeps the values that it is about only in its message, so
  // this is a digest of that: it can be compared, and not read.
  size_t errorDigest() const;

  std::optional<Error> error;
  ir::Op site;             // the op that failed, as nearly as can be told
  ir::Value contradicted;  // if the error is that this value does not have its type
  std::unordered_map<void*, Sighting> sightings;
  std::unordered_set<void*> blocks;  // that were entered
  std::vector<double> scalars;       // the first ones that were seen, constants among them
  int64_t work = 0;                  // in elements made, with a share for each op

 private:
  void onValue(ir::Value value, const Tensor& tensor) override;
  void onBlock(ir::Block block) override { blocks.insert(block.impl()); }
  void onOp(ir::Op op, std::span<const Tensor* const> operands) override;

  std::unordered_set<void*> ops_;
  int64_t repeatedWork_ = 0;
  bool presetsState_;
};

}  // namespace assay
