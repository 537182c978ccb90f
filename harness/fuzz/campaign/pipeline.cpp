#include "harness/fuzz/campaign/pipeline.h"

#include "harness/inputs/entry.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"

namespace assay::fuzz {

std::vector<std::string> drawPipeline(const Pipelines& pipelines, const std::map<std::string, int64_t>& strikes,
                                      Random& random) {
  std::vector<std::string> drawn;
  for (const size_t count = random.pick({1, 2, 2, 3, 3, 4}); drawn.size() < count;) {
    const std::string& choice = random.pick(pipelines.choices);
    const auto struck = strikes.find(choice);
    if (struck == strikes.end() || random.chance(3 / static_cast<double>(3 + struck->second))) drawn.push_back(choice);
  }
  return drawn;
}

std::string Recalled::rewrite(std::string_view program, const RunOptions& options) {
  if (program != input_) {
    std::string text = input_ = program;
    try {
      for (const std::shared_ptr<Pass>& pass : passes_) text = pass->rewrite(text, options);
      output_ = std::move(text);
    } catch (const Error& error) {
      output_ = error;
    }
  }
  if (const auto* error = std::get_if<Error>(&output_)) throw Error(*error);
  return std::get<std::string>(output_);
}

Marks changesBetween(ir::Function before, ir::Function after) {
  std::map<std::string_view, int64_t> growth;
  for (const ir::Op op : before.parent().nestedOps()) --growth[op.name()];
  for (const ir::Op op : after.parent().nestedOps()) ++growth[op.name()];
  Marks changes;
  for (const auto& [lost, less] : growth) {
    if (less != 0) changes.insert(concat(less < 0 ? "-" : "+", lost));
    for (const auto& [gained, more] : growth) {
      if (less < 0 && more > 0) changes.insert(concat("-", lost, " +", gained));
    }
  }
  if (changes.empty() && ir::standaloneText(before) != ir::standaloneText(after)) changes.insert("in place");
  return changes;
}

std::optional<Guilt> findGuilt(ir::Function entry, const Tensors& inputs, const std::vector<Stage>& stages,
                               Suspect suspect) {
  std::string text = ir::standaloneText(entry);
  try {
    for (const Stage& stage : stages) {
      const ir::Module module = ir::load({"<pass>", text});
      const ir::Function given = findEntry(module, "");
      suspect.passes = {std::make_shared<Recalled>(stage.passes)};
      if (std::optional<Failure> failure = failureOf(given, inputs, suspect))
        return Guilt{stage, ir::standaloneText(given), std::move(*failure)};
      text = suspect.passes[0]->rewrite(ir::standaloneText(given), suspect.run);
    }
  } catch (const Error& error) {
    checkCancelled(suspect.run);
    if (error.kind == ErrorKind::internal) throw;
  }
  return std::nullopt;
}

}  // namespace assay::fuzz
