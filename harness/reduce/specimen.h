// A program with its inputs, and the values that it takes under the oracle.
#pragma once

#include <unordered_set>

#include "interpreter/exec/context.h"
#include "interpreter/ir/draft.h"

namespace assay {

class Specimen : private Observer {
 public:
  // The text is standalone, as slice.h describes it. Raises the error of the oracle's run, if it has one.
  Specimen(std::string text, Tensors inputs, RunOptions options);

  const std::string& text() const { return text_; }
  const Tensors& inputs() const { return inputs_; }
  ir::Function entry() const { return entry_; }

  // The ops of the entry's first block, without its terminator.
  std::vector<ir::Op> line() const;
  // What the entry returns; nothing if it has several blocks.
  std::vector<ir::Value> returned() const;
  // Of the whole module, without functions and terminators.
  std::vector<ir::Op> ops() const;

  // The first tensor that the value held. Absent if it had none, or one that cannot be an input.
  Tensor traced(ir::Value value) const;
  bool entered(ir::Block block) const { return entered_.contains(block.impl()); }

 private:
  void onValue(ir::Value value, const Tensor& tensor) override;
  void onBlock(ir::Block block) override { entered_.insert(block.impl()); }

  std::string text_;
  Tensors inputs_;
  ir::Module module_;
  ir::Function entry_;
  std::unordered_map<void*, Tensor> values_;
  std::unordered_set<void*> entered_;
};

// A specimen's program and inputs while they are changed.
struct Candidate {
  explicit Candidate(const Specimen& specimen);

  void replaceByInput(ir::Value value, Tensor tensor);
  // Drops what is no longer needed, and gives the text and its inputs. Call it once.
  std::pair<std::string, Tensors> finish();

  ir::Draft draft;
  Tensors arguments;  // absent where the module binds the argument itself
};

}  // namespace assay
