// Datasets that have no input dataset.
#include "interpreter/exec/code.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rows.h"
#include "interpreter/ops/tf/data/kernel.h"
#include "interpreter/ops/tf/shapes/ranges.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

Kernel range(OpView& op) {
  op.ignore({"replicate_on_split"});
  const std::vector<ElementType> types = declaredElement(op).types.value_or(std::vector{dtype::i64});
  verify(types[0].is(kBoolean | kNumeric), "cannot count in ", types[0]);
  return [type = types[0]](int64_t start, int64_t stop, int64_t step) {
    require(step != 0, "the step must not be zero");
    const uint64_t count = tf::integerRangeLength(start, stop, step);
    // Python's endless counters stop at the largest integer.
    const bool endless = stop == INT64_MAX || count > INT64_MAX;
    return makeDataset(endless ? Dataset::kInfinite : static_cast<int64_t>(count), [=] {
      return [=, next = start, left = count](Traversal& /*traversal*/, Tensors& element) mutable {
        if (left == 0) return false;
        element.resize(1);
        element[0] = fromScalar(type, next);
        next += step;
        --left;
        return true;
      };
    });
  };
}

Tensor single(Tensors components) {
  verify(!components.empty(), "takes at least 1 operand, got 0");
  return makeDataset({std::move(components)});
}

Kernel list(OpView& op) {
  const size_t width = op.attr<std::vector<ir::Attribute>>("output_shapes").size();
  verify(width > 0 && op.operandCount() % width == 0, "its operands do not make elements of ", width);
  return [sizes = Ints(op.operandCount() / width, static_cast<int64_t>(width))](Tensors tensors) {
    return makeDataset(splitGroups(std::move(tensors), sizes));
  };
}

Kernel slices(OpView& op) {
  op.ignore({"is_files", "replicate_on_split"});
  verify(op.operandCount() > 0, "takes at least 1 operand, got 0");
  return [](const Tensors& components) {
    for (const Tensor& component : components) {
      math::requireRankAtLeast(component, 1, "each component");
      require(component.dim(0) == components[0].dim(0), "cannot slice ", components[0], " and ", component,
              " together");
    }
    return makeDataset(components[0].dim(0), [components] {
      return [components, next = int64_t{0}](Traversal& /*traversal*/, Tensors& element) mutable {
        if (next == components[0].dim(0)) return false;
        element.resize(components.size());
        for (size_t i = 0; i < components.size(); ++i) element[i] = math::row(components[i], next);
        ++next;
        return true;
      };
    });
  };
}

// One pass of a generator. `next` always gets the state that `init` gave, and ends the pass by running out of range.
class Generation {
 public:
  explicit Generation(std::vector<Closure> functions) : functions_(std::move(functions)) {}
  Generation(const Generation&) = delete;
  Generation& operator=(const Generation&) = delete;
  ~Generation() {
    if (const std::shared_ptr<Finalizers> queue = finalizers_.lock()) {
      queue->emplace_back(
          [finalize = functions_[2], state = state_](Traversal& traversal) mutable { finalize(traversal, state); });
    }
  }

  bool next(Traversal& traversal, Tensors& element) {
    if (finalizers_.expired()) {
      functions_[0](traversal, state_);
      finalizers_ = pendingFinalizers(traversal.context);
    }
    try {
      element = state_;
      functions_[1](traversal, element);
      return true;
    } catch (const Error& error) {
      if (!isOutOfRange(error)) throw;
    }
    finalizers_.reset();
    functions_[2](traversal, state_);
    return false;
  }

 private:
  std::vector<Closure> functions_;  // init, next and finalize
  Tensors state_;
  std::weak_ptr<Finalizers> finalizers_;  // set from init to finalize
};

Kernel generator(OpView& op) {
  const bool inRegions = op.name() == "tf.GeneratorDatasetRegion";
  const std::vector routines =
      inRegions ? std::vector{op.region(0), op.region(1), op.region(2)}
                : std::vector{op.function("init_func"), op.function("next_func"), op.function("finalize_func")};
  const Ints sizes = operandGroups(op, 0, {"Tinit_func_args", "Tnext_func_args", "Tfinalize_func_args"});
  const size_t frameSize = inRegions ? op.step().regions[0].function->slotCount : 0;
  return [=](Context& context, Tensors operands) {
    std::vector<Closure> functions;
    for (Tensors& captured : splitGroups(std::move(operands), sizes)) {
      functions.push_back({routines[functions.size()].captured(context), std::move(captured)});
    }
    Tensor result = makeDataset(Dataset::kUnknown, [functions] {
      return [pass = std::make_shared<Generation>(functions)](Traversal& traversal, Tensors& element) {
        return pass->next(traversal, element);
      };
    });
    for (const Tensor& kept : std::span(context.frame, frameSize)) result.object<Dataset>("a dataset").noteHeld(kept);
    return result;
  };
}

}  // namespace

void addTfDatasetSource(Registry& ops) {
  addDataset(ops, "tf.GeneratorDataset", generator);
  addDataset(ops, "tf.GeneratorDatasetRegion", generator);
  addDataset(ops, "tf.ListDataset", list);
  addDataset(ops, "tf.RangeDataset", range);
  addDataset(ops, "tf.TensorDataset", single);
  addDataset(ops, "tf.TensorSliceDataset", slices);
}

}  // namespace assay
