#include "interpreter/ops/tf/data/kernel.h"

#include <algorithm>
#include <utility>

namespace assay {
namespace {

// Zipping a dataset with itself doubles the cursors of a pass.
constexpr int64_t kMaxStages = 1 << 20;

struct PendingFinalizers {
  std::shared_ptr<Finalizers> queue = std::make_shared<Finalizers>();
};

template <class T>
std::optional<std::vector<T>> listOf(OpView& op, std::string_view name) {
  const auto attributes = op.optionalAttr<std::vector<ir::Attribute>>(name);
  if (!attributes || attributes->empty()) return std::nullopt;
  std::vector<T> values;
  for (const ir::Attribute& attribute : *attributes) values.push_back(attribute.as<T>());
  return values;
}

int64_t stagesIn(const Tensor& operand) {
  if (operand.type() != dtype::variant || operand.rank() != 0) return 0;
  const auto* dataset = dynamic_cast<const Dataset*>(operand.elements<Handle>()[0].get());
  return dataset != nullptr ? dataset->stageCount : 0;
}

}  // namespace

ElementSpec declaredElement(OpView& op) {
  op.ignore({"metadata"});
  ElementSpec spec{listOf<PartialShape>(op, "output_shapes"), listOf<ElementType>(op, "output_types"), op.op()};
  if (!spec.types) spec.types = listOf<ElementType>(op, "Toutput_types");
  verify(!spec.shapes || !spec.types || spec.shapes->size() == spec.types->size(),
         "output_shapes and output_types differ in length");
  return spec;
}

Kernel datasetKernel(OpView& op, Kernel make) {
  const Arity arity = make.arity();
  return Kernel::raw(arity, [make = std::move(make),
                             spec = std::make_shared<const ElementSpec>(declaredElement(op))](const Call& call) {
    const Tensors operands = call.take(0, call.operands.size());
    Tensors results = make.run(call.context, operands, 1);
    auto& dataset = results[0].object<Dataset>("a dataset");
    dataset.spec = spec;
    for (const Tensor& operand : operands) {
      dataset.noteHeld(operand);
      dataset.stageCount += stagesIn(operand);
    }
    if (dataset.stageCount > kMaxStages) {
      throwError(ErrorKind::limit, {"the dataset has more stages than the limit of ", kMaxStages});
    }
    call.finish(std::move(results));
  });
}

void Closure::operator()(Traversal& traversal, Tensors& values) const {
  if (!captured.empty()) values.insert(values.end(), captured.begin(), captured.end());
  if (traversal.mark != Mark::defined) traversal.markAll(values);
  routine.transform(traversal.context, values);
  if (traversal.context.sawUnspecified) traversal.dependOn(worstMarkOf(values));
}

Tensor Closure::single(Traversal& traversal, const Tensors& element, const char* role) const {
  Tensors values = element;
  (*this)(traversal, values);
  if (values.size() != 1) fail(role, " must give one result, but gives ", values.size());
  return std::move(values[0]);
}

Ints operandGroups(OpView& op, size_t leading, std::initializer_list<std::string_view> typeLists) {
  Ints sizes = op.attr("operandSegmentSizes", op.attr("operand_segment_sizes", Ints()));
  if (sizes.size() == leading + typeLists.size()) {
    sizes.erase(sizes.begin(), sizes.begin() + static_cast<int64_t>(leading));
  } else {
    sizes.clear();
    for (const std::string_view name : typeLists)
      sizes.push_back(std::ssize(op.attr(name, std::vector<ir::Attribute>())));
  }
  size_t total = leading;
  for (const int64_t size : sizes) total += std::min<size_t>(size, op.operandCount() + 1);
  verify(total == op.operandCount(), "its groups of operands have the sizes ", sizes, ", but it has ",
         counted(op.operandCount(), "operand"));
  return sizes;
}

std::vector<Tensors> splitGroups(Tensors operands, const Ints& sizes) {
  std::vector<Tensors> groups;
  auto next = std::make_move_iterator(operands.begin());
  for (const int64_t size : sizes) {
    groups.emplace_back(next, next + size);
    next += size;
  }
  return groups;
}

bool isSloppy(OpView& op) {
  const bool sloppy = op.attr("sloppy", false);
  return op.choice("deterministic", {"false", "true", "default"}, "default") == 0 || sloppy;
}

Producer withOrder(bool sloppy, Producer producer) {
  if (!sloppy) return producer;
  return [producer = std::move(producer)](Traversal& traversal, Tensors& element) {
    traversal.dependOn(Mark::free);
    return producer(traversal, element);
  };
}

std::weak_ptr<Finalizers> pendingFinalizers(Context& context) { return context.state<PendingFinalizers>().queue; }

void finishPasses(Traversal& traversal) {
  Finalizers& queue = *traversal.context.state<PendingFinalizers>().queue;
  while (!queue.empty()) {
    for (const auto& finalize : std::exchange(queue, {})) finalize(traversal);
  }
}

}  // namespace assay
