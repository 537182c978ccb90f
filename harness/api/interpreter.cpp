// The API's Interpreter: a table of ops of its own, whose binders put the host's kernels and observer in place.
#include <algorithm>
#include <atomic>
#include <map>

#include "harness/api/instances.h"
#include "harness/inputs/entry.h"
#include "interpreter/exec/code.h"
#include "interpreter/exec/marking.h"
#include "interpreter/exec/program.h"
#include "interpreter/exec/steering.h"
#include "interpreter/ir/composite.h"
#include "interpreter/math/cpu.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/ops/families.h"
#include "interpreter/read/source.h"
#include "interpreter/value/file.h"

namespace assay::v1 {
namespace {

// Returns the old value.
int64_t setLimit(int64_t& limit, int64_t value, int64_t most = INT64_MAX / 2) {
  guarded([&] { verify(value >= 1 && value <= most, "this limit must be from 1 to ", most, ", got ", value); });
  return std::exchange(limit, value);
}

template <class Callback>
void callHost(const Callback& callback) {
  try {
    callback();
  } catch (...) {
    throw HostException{std::current_exception()};
  }
}

// What the attributes mean is the kernel's business.
assay::Kernel bindHostKernel(OpView& view, const Kernel& kernel) {
  if (view.regionCount() > 0) unsupported("a custom op cannot have regions");
  for (size_t i = 0; i < view.operandCount(); ++i) {
    if (view.operandType(i).element.is(kResource | kVariant))
      unsupported("a custom op cannot take a ", view.operandType(i));
  }
  for (const ir::Attribute& attribute : view.unreadAttributes()) view.find(attribute.name());
  return [&kernel, op = view.op(), types = view.step().results.types](const Tensors& operands) {
    const std::vector<Tensor> given = wrapAll(operands);
    std::vector<Tensor> returned;
    try {
      returned = kernel(Access::wrap(op), given);
    } catch (...) {
      rethrowFromKernel();
    }
    Tensors results;
    for (size_t i = 0; i < returned.size(); ++i) {
      const ElementType declared = i < types.size() ? types[i]->element : dtype::none;
      results.push_back(adoptElementType(valueOf(returned[i]), declared));
      // The executor takes an absent result for a dead edge, and would let it pass.
      verify(results.back() || declared == dtype::none, "gives no value for result ", i);
    }
    return results;
  };
}

// The observer sees the marks on operands and results, so this kernel moves them in the executor's place.
assay::Kernel observed(assay::Kernel kernel, OpView& view, const OpFacts& facts, const Observer& observer) {
  Step& step = view.step();
  step.facts = std::make_shared<OpFacts>(Flow::forwarding);
  if (facts.is(Fact::branch) || facts.is(Fact::loop)) kernel = steered(std::move(kernel), view.program(), step);
  const Arity arity = kernel.arity();
  return assay::Kernel::raw(arity, [kernel = std::move(kernel), &step, facts, &observer](const Call& call) {
    std::vector<Tensor> operands;
    for (size_t i = 0; i < call.operands.size(); ++i) operands.push_back(Access::wrap(call.operand(i)));
    call.context.sawUnspecified ? invokeMarking(kernel, facts, step, call) : kernel.invoke(call);
    const std::vector<Tensor> results = wrapAll(Tensors(call.results.begin(), call.results.end()));
    callHost([&] { observer(Access::wrap(step.op), operands, results); });
  });
}

// The attribute that names an op's target, if it has one.
std::string_view targetAttribute(std::string_view op) {
  if (op == "stablehlo.custom_call" || op == "mhlo.custom_call") return "call_target_name";
  return op == "tfl.custom" ? "custom_code" : "";
}

}  // namespace

struct Interpreter::State {
  // Comes before each change to how ops are bound. Until the first, the built-in table serves.
  void customize() {
    static std::atomic<uint64_t> tables = 0;
    if (std::exchange(table, ++tables) != 0) return;
    ops = makeBuiltinOps();
    for (const OpRow& row : ops.rows()) {
      if (row.bind) adopt(row.name);
    }
  }

  // Sends the binding of an op through bind().
  OpRow& adopt(const std::string& name) {
    if (ops.find(name) == nullptr) ops.addRow({name});
    auto& row = const_cast<OpRow&>(*ops.find(name));
    row.bind = [this, &row](OpView& op) { return bind(row, op); };
    return row;
  }

  assay::Kernel bind(const OpRow& row, OpView& op) const {
    const OpRow* builtin = builtinOps().find(row.name);
    // Some ops are made from the kernels of others, and must stay as they are.
    if (op.name() != row.name && !ir::definitionOf(op.op()) && builtin != nullptr) return builtin->bind(op);
    const Kernel* custom = findKernel(row, op);
    assay::Kernel kernel = custom != nullptr ? bindHostKernel(op, *custom) : builtin->bind(op);
    if (custom != nullptr) op.step().facts = std::make_shared<OpFacts>();
    return observer ? observed(std::move(kernel), op, custom != nullptr ? OpFacts() : factsOf(ops, op.op()), observer)
                    : kernel;
  }

  const Kernel* findKernel(const OpRow& row, OpView& op) const {
    if (const std::string_view attribute = targetAttribute(row.name); !attribute.empty()) {
      if (const auto target = targets.find(op.attr(attribute, "")); target != targets.end()) return &target->second;
    }
    const auto found = kernels.find(row.name);
    return found == kernels.end() ? nullptr : &found->second;
  }

  Registry ops;
  uint64_t table = 0;  // tells its plans from those of other interpreters, and from its earlier ones
  RunOptions options;
  std::map<std::string, Kernel> kernels;
  std::map<std::string, Kernel> targets;
  Observer observer;
  Poll poll;
};

Interpreter::Interpreter() : state_(std::make_unique<State>()) {}
Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter& Interpreter::operator=(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

void Interpreter::setSeed(uint64_t seed) { state_->options.seed = seed; }

void Interpreter::setMaxSteps(int64_t steps) { setLimit(state_->options.maxSteps, steps); }

void Interpreter::setMaxCallDepth(int64_t depth) { setLimit(state_->options.maxCallDepth, depth, kMostCallDepth); }

void Interpreter::setTimeout(double seconds) {
  guarded([&] { verify(seconds > 0, "a timeout must be positive, got ", seconds); });
  state_->options.maxSeconds = seconds;
}

void Interpreter::defineOp(const std::string& name, Kernel kernel) {
  guarded([&] {
    verify(name.find('.') != std::string::npos, "an op's name starts with its dialect, as in \"my.", name, "\"");
    verify(kernel != nullptr, "the kernel of '", name, "' is null");
    const OpRow* builtin = builtinOps().find(name);
    verify(builtin == nullptr || builtin->bind, "'", name, "' is a terminator, and cannot be defined anew");
    state_->customize();
    state_->kernels[name] = std::move(kernel);
    OpRow& row = state_->adopt(name);
    row.traits = {};
    row.facts = {};
  });
}

void Interpreter::defineCustomCall(const std::string& target, Kernel kernel) {
  guarded([&] { verify(kernel != nullptr, "the kernel of ", assay::quoted(target), " is null"); });
  state_->customize();
  state_->targets[target] = std::move(kernel);
}

void Interpreter::onOp(Observer observer) {
  // The executor goes around no kernel while a run is watched.
  static assay::Observer idle;
  state_->options.observer = observer ? &idle : nullptr;
  state_->customize();
  state_->observer = std::move(observer);
}

void Interpreter::onPrint(std::function<void(std::string_view)> receiver) {
  state_->options.print = [receiver = std::move(receiver)](std::string_view text) {
    if (receiver) callHost([&] { receiver(text); });
  };
}

void Interpreter::onPoll(Poll poll) { state_->poll = std::move(poll); }

std::vector<Tensor> Interpreter::run(const Program& program, const std::vector<Tensor>& inputs,
                                     std::string_view function) const {
  return Access::unwrap(program).with([&](Instance& instance) {
    const ir::Function entry = instance.entry(function);
    Tensors arguments = adoptInputs(entry, valuesOf(inputs));
    // Only a plan whose run ends well is kept.
    std::unique_ptr<assay::Program> plan = std::move(instance.plan);
    if (std::exchange(instance.opsOfPlan, state_->table) != state_->table || plan == nullptr)
      plan = std::make_unique<assay::Program>(state_->table == 0 ? builtinOps() : state_->ops);
    Polling polling(state_->poll);
    RunOptions options = state_->options;
    options.isCancelled = polling.cancellation();
    const Tensors results = polling.around([&] { return plan->run(entry, std::move(arguments), std::move(options)); });
    instance.plan = std::move(plan);
    return wrapAll(results);
  });
}

int64_t setProcessLimit(ProcessLimit limit, int64_t value) {
  switch (limit) {
    case ProcessLimit::fileBytes:
      return setLimit(fileSizeLimit(), value);
    case ProcessLimit::nesting:
      return setLimit(ir::nestingLimit(), value, kMostNesting);
    case ProcessLimit::tensorBytes:
      return setLimit(tensorLimits().bytes, value);
    case ProcessLimit::rank:
      return setLimit(tensorLimits().rank, value, kMostRank);
    case ProcessLimit::threads: {
      const int64_t threads = setLimit(math::cpuUse().threads, value);
      return threads > 0 ? threads : math::coreCount();
    }
  }
  throw Error(ErrorKind::invalid, "this release has no such limit");
}

std::string version() { return ASSAY_VERSION; }

}  // namespace assay::v1
