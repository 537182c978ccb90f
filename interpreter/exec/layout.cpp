// Gives a function's values their slots and finds where each is used last.
#include <algorithm>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "interpreter/exec/code.h"
#include "interpreter/exec/program.h"

namespace assay {
namespace {

using SlotSet = llvm::SmallDenseSet<uint32_t>;

[[noreturn]] void refuse(ir::Op op, const std::string& message) {
  Error error(ErrorKind::invalid, message, op.location());
  error.op = op.name();
  throw error;
}

bool isPlainScalar(const Type& type) {
  return type.form <= Type::Form::scalar && type.shape == Shape() && type.element.bytes() <= 8;
}

// The block's values that are worth freeing, less the `shared` ones that other blocks use.
SlotSet ownSlots(const BlockCode& block, const SlotSet& shared) {
  SlotSet own;
  const auto add = [&](const Definitions& definitions) {
    for (uint32_t slot = definitions.firstSlot; const Type* type : definitions.types) {
      if (!shared.contains(slot) && !isPlainScalar(*type)) own.insert(slot);
      ++slot;
    }
  };
  add(block.arguments);
  for (const Step& step : block.steps) add(step.results);
  return own;
}

// Has each of these slots freed by the last step that uses it.
void markLastUses(BlockCode& block, SlotSet unseen) {
  for (Step& step : llvm::reverse(block.steps)) {
    llvm::SmallDenseMap<uint32_t, int, 8> uses;
    for (const OperandSlot& operand : step.operands) ++uses[operand.slot];
    for (const uint32_t slot : step.captured) uses[slot] += 2;
    for (OperandSlot& operand : step.operands)
      operand.lastUse |= uses[operand.slot] == 1 && unseen.contains(operand.slot);
    for (uint32_t i = 0; i < step.results.values.size(); ++i) uses[step.results.firstSlot + i] = 0;
    for (const auto& [slot, count] : uses) {
      if (unseen.erase(slot)) step.released.push_back(slot);
    }
  }
  // A loop's condition would otherwise keep a share of the state that it ignores, and the body would copy it.
  for (uint32_t i = 0; i < block.arguments.values.size(); ++i) {
    const uint32_t slot = block.arguments.firstSlot + i;
    if (unseen.contains(slot)) block.steps.front().released.push_back(slot);
  }
}

class Layout {
 public:
  Layout(Program& program, FunctionCode& function) : program_(program), function_(function) {}

  // Adds to `outer` the slots from outside that the region uses.
  RegionCode region(ir::Region source, SlotSet& outer) {
    std::vector<ir::Block> blocks = source.blocks();
    if (blocks.size() == 1 && isEmptyList(blocks[0])) blocks.clear();
    const uint32_t firstSlot = function_.slotCount;
    function_.branches = function_.branches || blocks.size() > 1;
    RegionCode code{&program_, &function_, std::vector<BlockCode>(blocks.size())};
    llvm::SmallDenseMap<void*, size_t> positions;
    // Blocks may be written in any order, so all their values are numbered first.
    for (size_t i = 0; i < blocks.size(); ++i) {
      positions[blocks[i].impl()] = i;
      number(blocks[i], code.blocks[i]);
    }
    SlotSet shared;
    for (BlockCode& block : code.blocks) {
      for (Step& step : block.steps) {
        connect(step, positions);
        const auto noteUse = [&](uint32_t slot) {
          if (slot < firstSlot) {
            outer.insert(slot);
          } else if (slot < block.arguments.firstSlot || slot >= endOf(block.steps.back().results)) {
            shared.insert(slot);
          } else if (slot >= step.results.firstSlot) {
            refuse(step.op, "uses a value before it is defined");
          }
        };
        for (const OperandSlot& operand : step.operands) noteUse(operand.slot);
        for (const uint32_t slot : step.captured) noteUse(slot);
      }
    }
    for (BlockCode& block : code.blocks) markLastUses(block, ownSlots(block, shared));
    return code;
  }

 private:
  static uint32_t endOf(const Definitions& definitions) { return definitions.firstSlot + definitions.values.size(); }

  // The block inside a terminator is a list of ops, which needs no end.
  bool isEmptyList(ir::Block block) const {
    const OpRow* owner = program_.registry().find(block.parent().name());
    return owner != nullptr && !owner->bind && block.ops().empty();
  }

  Definitions define(std::vector<ir::Value> values) {
    Definitions definitions{function_.slotCount, {}, std::move(values)};
    for (const ir::Value value : definitions.values) {
      slots_[value.impl()] = function_.slotCount++;
      definitions.types.push_back(&value.type());
    }
    const auto isLikeFirst = [&](const Type* type) {
      return isPlainScalar(*type) && type->element == definitions.types[0]->element;
    };
    if (!definitions.types.empty() && std::ranges::all_of(definitions.types, isLikeFirst))
      definitions.scalar = definitions.types[0]->element;
    return definitions;
  }

  void number(ir::Block source, BlockCode& block) {
    block.block = source;
    block.arguments = define(source.arguments());
    const std::vector<ir::Op> ops = source.ops();
    block.steps.reserve(ops.size());
    for (const ir::Op op : ops) block.steps.push_back({.results = define(op.results()), .op = op});
    if (block.steps.empty()) refuse(source.parent(), "has a block without a terminator");
  }

  void connect(Step& step, const llvm::SmallDenseMap<void*, size_t>& positions) {
    for (const ir::Value operand : step.op.operands()) {
      const auto found = slots_.find(operand.impl());
      if (found == slots_.end()) refuse(step.op, "uses a value that is defined outside its function or region");
      step.operands.push_back({found->second, false});
      step.operandTypes.push_back(&operand.type());
    }
    for (const ir::Block successor : step.op.successors()) step.successors.push_back(positions.at(successor.impl()));
    SlotSet captured;
    for (const ir::Region nested : step.op.regions()) step.regions.push_back(region(nested, captured));
    step.captured.assign(captured.begin(), captured.end());
    std::ranges::sort(step.captured);
  }

  Program& program_;
  FunctionCode& function_;
  llvm::DenseMap<void*, uint32_t> slots_;
};

}  // namespace

void passOwnershipInward(Step& step) {
  for (RegionCode& region : step.regions) {
    if (region.blocks.size() == 1) markLastUses(region.blocks[0], {step.released.begin(), step.released.end()});
  }
}

std::unique_ptr<FunctionCode> layOut(Program& program, ir::Function function) {
  auto code = std::make_unique<FunctionCode>(FunctionCode{function, function.argumentTypes(), function.resultTypes()});
  SlotSet outer;
  code->body = Layout(program, *code).region(function.regions()[0], outer);
  if (function.hasBody() && code->body.blocks[0].arguments.types != code->argumentTypes) {
    refuse(function, "the arguments of its body differ from those of its type");
  }
  return code;
}

}  // namespace assay
