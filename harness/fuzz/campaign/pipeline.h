// The passes that one program goes through: which they are, what they change, and which of them is guilty.
#pragma once

#include "harness/fuzz/campaign/campaign.h"

namespace assay::fuzz {

// A few of the choices. One that has often failed is drawn less often.
std::vector<std::string> drawPipeline(const Pipelines& pipelines, const std::map<std::string, int64_t>& strikes,
                                      Random& random);

// Runs passes, and remembers what they last gave.
class Recalled : public Pass {
 public:
  explicit Recalled(Passes passes) : passes_(std::move(passes)) {}

  std::string name() const override { return passes_.back()->name(); }
  std::string rewrite(std::string_view program, const RunOptions& options) override;

 private:
  Passes passes_;
  std::string input_;
  std::variant<std::string, Error> output_;
};

// Each kind of op that became fewer, with each that became more. None only if the programs are the same.
Marks changesBetween(ir::Function before, ir::Function after);

struct Stage {
  std::string name;  // empty if it is the only one that there can be
  Passes passes;
};

struct Guilt {
  Stage stage;
  std::string program;  // as that stage gets it
  Failure failure;
};

// The first stage that fails alone, on these inputs and on what those before it make of the program.
std::optional<Guilt> findGuilt(ir::Function entry, const Tensors& inputs, const std::vector<Stage>& stages,
                               Suspect suspect);

}  // namespace assay::fuzz
