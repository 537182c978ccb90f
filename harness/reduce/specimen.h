// A program with its inputs, and the values that it takes under the oracle.
#pragma once

#include "interpreter/exec/program.h"
#include "interpreter/rewrite/draft.h"

namespace assay {

// What one run showed.
class Trace : public Observer {
 public:
  // The first tensor that the value held. Absent if it had none, or one that cannot be an input.
  Tensor traced(ir::Value value) const;
  int64_t visits(ir::Block block) const;
  // Of all blocks.
  int64_t visits() const;

 private:
  void onValue(ir::Value value, const Tensor& tensor) override;
  void onBlock(ir::Block block) override;

  std::unordered_map<void*, Tensor> values_;
  std::unordered_map<void*, int64_t> visits_;
};

class Specimen : public Trace {
 public:
  enum class Ending : uint8_t { mustReturn, mayFail };

  // The text is standalone, as slice.h describes it. Raises the error of the oracle's run, unless it may fail.
  Specimen(std::string text, Tensors inputs, RunOptions options, Ending ending = Ending::mustReturn);

  const std::string& text() const { return text_; }
  const Tensors& inputs() const { return inputs_; }
  ir::Function entry() const { return entry_; }

  // The ops of the entry's first block, without its terminator.
  std::vector<ir::Op> line() const;
  // What the entry returns; nothing if it has several blocks.
  std::vector<ir::Value> returned() const;
  // Of the whole module, without functions, terminators and the bodies that ops' names imply.
  std::vector<ir::Op> ops() const;
  // The entry's arguments and the results of constants, as far as they are traced.
  std::vector<ir::Value> leaves() const;

  // Runs it again. The objects that the observer sees work for as long as this lives.
  void replay(Observer& observer) const;
  const RunOptions& options() const { return options_; }

 private:
  std::string text_;
  Tensors inputs_;
  RunOptions options_;
  ir::Module module_;
  ir::Function entry_;
  mutable Program program_;
};

// Those of its regions, and then those of the functions that it names.
std::vector<ir::Block> blocksOf(ir::Op op);

// A specimen's program and inputs while they are changed.
struct Candidate {
  explicit Candidate(const Specimen& specimen);

  void replaceByInput(ir::Value value, Tensor tensor);
  // Of a leaf.
  void setValue(ir::Value leaf, const Tensor& tensor);
  // For this op alone. A constant stays one, and so does any operand outside the entry.
  void setOperand(ir::Op op, size_t position, const Tensor& tensor);
  // Runs the draft as far as it goes, whatever its declared types say.
  Trace run(RunOptions options);
  // Drops the ops that are no longer needed, and gives the positions among the inputs of those that still are.
  std::vector<size_t> usedInputs();
  // Drops the other inputs too, apart from the `spared` ones, and gives the text and its inputs. Call it once.
  std::pair<std::string, Tensors> finish(const std::vector<size_t>& spared = {});

  ir::Draft draft;
  Tensors arguments;  // absent where the module binds the argument itself

 private:
  ir::Function original_;
};

}  // namespace assay
