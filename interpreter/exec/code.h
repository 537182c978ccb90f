// A function laid out for execution. Every SSA value, those of nested regions too, has a slot in the function's frame.
#pragma once

#include <variant>
#include <vector>

#include "interpreter/exec/registry.h"
#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/word_function.h"

namespace assay {

struct BlockCode;
struct ChainLink;
struct WordCode;

struct RegionCode {
  Program* program = nullptr;
  const FunctionCode* function = nullptr;
  std::vector<BlockCode> blocks;
  bool freesStack = false;  // stack allocations end with it
  // Set once a loop has asked for it, and null if the region has none.
  std::optional<std::shared_ptr<const WordCode>> words;
};

// Values in consecutive slots: an op's results or a block's arguments.
struct Definitions {
  uint32_t firstSlot = 0;
  std::vector<const Type*> types;
  std::vector<ir::Value> values;
  ElementType scalar;  // if they are all declared as plain scalars of this type
};

// What the executor does in place of a kernel, while the operands are plain scalars. See shortcuts.h.
struct Identity {};
struct Choice {};
using Shortcut =
    std::variant<std::monostate, Tensor, Identity, math::WordFunction, Choice, std::shared_ptr<const ElementAccess>>;

// What a binder gave.
struct Binding {
  const OpRow* row = nullptr;
  Kernel kernel;
};

struct Step {
  Kernel kernel;  // none until the op is bound
  std::vector<OperandSlot> operands;
  Definitions results;
  std::vector<uint32_t> released;  // slots that are dead after this step
  const OpRow* row = nullptr;      // none until the op is bound
  Shortcut shortcut;
  std::shared_ptr<const ChainLink> link;  // if it can join a chain

  ir::Op op;
  std::vector<const Type*> operandTypes;
  std::vector<RegionCode> regions;
  std::vector<uint32_t> captured;  // slots from outside that the regions use
  std::vector<size_t> successors;  // positions among the blocks of the enclosing region
  Binding prepared;                // by verification; the step takes it when it first runs
  // Where they differ from those of its row; none until they are needed.
  std::shared_ptr<const OpFacts> facts;
};

struct BlockCode {
  ir::Block block;
  Definitions arguments;
  std::vector<Step> steps;  // the terminator is the last
};

struct FunctionCode {
  ir::Function function;
  std::vector<const Type*> argumentTypes;
  std::vector<const Type*> resultTypes;
  RegionCode body;
  uint32_t slotCount = 0;
  // Whether some region has several blocks, so that an ill-formed op could read a slot that its call never wrote.
  bool branches = false;
  Tensors spareFrame;  // that of the last call

  // What verification has found. `fault` may be that of a function which it calls.
  std::vector<FunctionCode*> callees;
  std::optional<Error> fault;
  bool isPrepared = false;
  bool isVerified = false;
};

// Ill-formed if a value is used before its definition or a block is empty.
std::unique_ptr<FunctionCode> layOut(Program& program, ir::Function function);

// For an op that runs each region at most once: the values from outside that die with it die instead at their last
// use inside, where they can be updated in place.
void passOwnershipInward(Step& step);

// For ops that schedule steps themselves. `runStep` binds and runs a step and checks its results, but releases nothing.
void runStep(Context& context, Program& program, Step& step, Jump* jump = nullptr);
// Shows a step's operands to the observer, which the run must have, and to the perturber.
void notifyOp(Context& context, const Step& step, Tensor* frame);
// Shows the values in the slots to the observer and holds them against their types. Absent ones are passed over.
void checkDefinitions(Context& context, const Definitions& definitions, const char* noun);
// Raises "<subject> is <how>" as a contradiction at the op, or passes it to the run's handler if there is one.
void contradict(const Context& context, ir::Op op, std::string subject, const std::string& how);
// Gives a step this kernel in place of its op's. The kernel sees to references and marks itself.
void presetKernel(Step& step, Kernel kernel);
// Rethrows the exception being handled as an Error, located at the op unless it is located already.
[[noreturn]] void rethrowAt(ir::Op op);

}  // namespace assay
