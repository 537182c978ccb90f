#include "interpreter/ops/tf/distributed/spreading.h"

#include <algorithm>
#include <map>

#include "interpreter/ops/hlo/process_grid.h"
#include "interpreter/ops/tf/distributed/tiling.h"

namespace assay {
namespace {

// Each value takes a slot for each process, before the grid can refuse to be that large.
constexpr int64_t kMostProcesses = 1024;

struct Grid {
  bool operator==(const Grid&) const = default;
  int64_t size() const { return replicas * partitions; }

  int64_t replicas = 1;
  int64_t partitions = 1;
};

// Their regions run once and in place, and their results are what the terminator was given.
bool isTransparent(std::string_view name) { return name == "tf_executor.graph" || name == "tf_executor.island"; }

bool gathers(std::string_view name) { return name == "tf.TPUReplicatedOutput" || name == "tf.XlaSpmdShardToFullShape"; }

template <class Visitor>
void forEachStep(RegionCode& region, const Visitor& visit) {
  for (BlockCode& block : region.blocks) {
    for (Step& step : block.steps) {
      visit(step);
      for (RegionCode& nested : step.regions) forEachStep(nested, visit);
    }
  }
}

std::string clusterOf(ir::Op op) {
  const ir::Attribute name =
      op.attribute("_replication_info") ? op.attribute("_replication_info") : op.attribute("_tpu_replicate");
  return name && name.kind() == ir::Attribute::Kind::string ? name.as<std::string>() : "";
}

// The grid that an op asks for by itself.
Grid ownGrid(const Step& step) {
  const std::string_view name = step.op.name();
  if (name == "tf.TPUReplicatedInput") return {.replicas = std::max<int64_t>(std::ssize(step.operands), 1)};
  if (name == "tf.TPUReplicatedOutput") return {.replicas = std::max<int64_t>(std::ssize(step.results.types), 1)};
  if (name != "tf.XlaSpmdFullToShardShape" && name != "tf.XlaSpmdShardToFullShape") return {};
  try {
    const Sharding sharding = Sharding::parse(step.op.attribute("manual_sharding").as<std::string>());
    return {.partitions = std::max<int64_t>(sharding.deviceCount(), 1)};
  } catch (const Error&) {
    return {};  // The op says what is wrong if it is reached.
  }
}

// One step, run by each process in a frame of its own. A value that differs between the processes has a slot for each
// at the end of the function's frame.
struct SpreadStep {
  struct Input {
    uint32_t local;
    uint32_t slot;
    bool perProcess;
  };

  void operator()(const Call& call) const {
    Context& context = call.context;
    if (!hlo::ProcessGrid::of(context).isLone()) unsupported("replicas or partitions within others are not supported");
    Tensor* const frame = call.slots;
    hlo::ProcessGrid(grid.replicas, grid.partitions).run(context, [&](int64_t process) {
      Tensors local(step->regions.empty() ? inputs.size() + call.results.size() : function->slotCount);
      for (const Input& input : inputs) local[input.local] = frame[input.slot + (input.perProcess ? process : 0)];
      context.frame = local.data();
      runStep(context, *function->body.program, *step);
      for (size_t i = 0; i < call.results.size(); ++i) {
        const Tensor& result = local[step->results.firstSlot + i];
        if (process == 0) call.results[i] = result;
        if (firstCopy) frame[*firstCopy + i * grid.size() + process] = result;
      }
    });
    for (const size_t i : *escaping) call.results[i].markUnspecified();
  }

  const FunctionCode* function;
  std::shared_ptr<Step> step;
  Grid grid;
  std::vector<Input> inputs;
  std::optional<uint32_t> firstCopy;
  // The results that reach something that is not spread, which sees only the first process's.
  std::shared_ptr<std::vector<size_t>> escaping = std::make_shared<std::vector<size_t>>();
};

class Spreader {
 public:
  Spreader(FunctionCode& code, std::map<std::string, int64_t> clusters) : code_(code), clusters_(std::move(clusters)) {}

  void visit(RegionCode& region, const Step* owner = nullptr) {
    for (BlockCode& block : region.blocks) {
      for (Step& step : block.steps) {
        const bool ends = &step == &block.steps.back();
        if (ends && owner != nullptr) {
          forward(step, *owner);
        } else if (isTransparent(step.op.name())) {
          for (RegionCode& nested : step.regions) visit(nested, &step);
        } else if (ends || step.op.dialect() == "tf_executor") {
          for (const OperandSlot& operand : step.operands) noteEscape(operand.slot);
        } else {
          spread(step);
        }
      }
    }
  }

 private:
  struct Copies {
    Grid grid;
    uint32_t firstSlot;
    size_t result;
    std::shared_ptr<std::vector<size_t>> escaping;
  };

  void forward(const Step& terminator, const Step& owner) {
    for (uint32_t i = 0; i < std::min(terminator.operands.size(), owner.results.types.size()); ++i) {
      const auto found = copies_.find(terminator.operands[i].slot);
      if (found != copies_.end()) copies_.emplace(owner.results.firstSlot + i, found->second);
    }
  }

  void noteEscape(uint32_t slot) {
    const auto found = copies_.find(slot);
    if (found != copies_.end()) found->second.escaping->push_back(found->second.result);
  }

  // Absent if what the op uses and what it asks for disagree.
  std::optional<Grid> gridOf(const Step& step, const std::vector<uint32_t>& used) const {
    std::vector grids{ownGrid(step)};
    if (const auto cluster = clusters_.find(clusterOf(step.op)); cluster != clusters_.end())
      grids.push_back({cluster->second});
    for (const uint32_t slot : used) {
      if (copies_.contains(slot)) grids.push_back(copies_.at(slot).grid);
    }
    std::erase(grids, Grid());
    if (grids.empty()) return Grid();
    return std::ranges::count(grids, grids[0]) == std::ssize(grids) ? std::optional(grids[0]) : std::nullopt;
  }

  void spread(Step& step) {
    std::vector<uint32_t> used;
    for (const OperandSlot& operand : step.operands) used.push_back(operand.slot);
    used.insert(used.end(), step.captured.begin(), step.captured.end());
    const std::optional<Grid> grid = gridOf(step, used);
    if (!grid || grid->size() > kMostProcesses) {
      return presetKernel(step, [](const Tensors& /*operands*/) -> Tensors {
        unsupported("the op joins different numbers of replicas or partitions, or too many");
      });
    }
    if (*grid == Grid()) {
      for (RegionCode& nested : step.regions) visit(nested);
      return;
    }

    SpreadStep kernel{&code_, std::make_shared<Step>(step), *grid};
    const bool compact = step.regions.empty();
    for (uint32_t i = 0; i < used.size(); ++i) {
      const auto found = copies_.find(used[i]);
      const bool perProcess = found != copies_.end();
      kernel.inputs.push_back({compact ? i : used[i], perProcess ? found->second.firstSlot : used[i], perProcess});
      if (compact) kernel.step->operands[i] = {i, true};
    }
    if (compact) kernel.step->results.firstSlot = used.size();
    if (!gathers(step.op.name())) {
      kernel.firstCopy = code_.slotCount;
      for (uint32_t i = 0; i < step.results.types.size(); ++i) {
        copies_.emplace(step.results.firstSlot + i, Copies{*grid, code_.slotCount, i, kernel.escaping});
        code_.slotCount += grid->size();
      }
    }
    presetKernel(step, Kernel::raw({}, std::move(kernel)));
  }

  FunctionCode& code_;
  std::map<std::string, int64_t> clusters_;  // the number of replicas of each
  std::map<uint32_t, Copies> copies_;        // by the slot that holds the first process's value
};

}  // namespace

void spreadOverProcesses(FunctionCode& code) {
  std::map<std::string, int64_t> clusters;
  bool needed = false;
  forEachStep(code.body, [&](const Step& step) {
    needed = needed || ownGrid(step) != Grid();
    if (step.op.name() != "tf.TPUReplicateMetadata" || clusterOf(step.op).empty()) return;
    const ir::Attribute replicas = step.op.attribute("num_replicas");
    if (replicas && replicas.as<int64_t>() > 1) clusters[clusterOf(step.op)] = replicas.as<int64_t>();
  });
  if (needed || !clusters.empty()) Spreader(code, std::move(clusters)).visit(code.body);
}

}  // namespace assay
