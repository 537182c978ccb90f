#include "harness/diff/layers/twins.h"

#include "harness/diff/layers/estimate.h"
#include "interpreter/ops/builtin.h"

namespace assay::layers {

Twins::Twins(RunOptions options) : options_(std::move(options)), program_(builtinOps()) {}

Twins::Twin& Twins::twinOf(const Node& node) {
  const auto [entry, isNew] = twins_.try_emplace(node.op.impl());
  Twin& twin = entry->second;
  if (!isNew || node.facts->is(Fact::variable)) return twin;
  const ElementType to = node.value.type();
  const ElementType from = node.operands.size() == 1 ? node.op.operands()[0].type().element : dtype::none;
  const bool mayBeCast =
      node.facts->flow == Flow::elementwise && from.is(kReal | kQuantized) && to.is(kReal | kQuantized);
  twin.isCast = mayBeCast && from != to && (from.is(kReal) || to.is(kReal));
  if (twin.isCast) return twin;
  try {
    twin.made = ir::realTwin(node.op);
    // Binds the op, which then refuses types that it does not take.
    if (mayBeCast) program_.run(twin.made->function, {Tensor(dtype::f32, node.value.shape())}, options_);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::limit) throw;
    // A requantization means nothing in real numbers. The check of its arithmetic shows whether this op is one.
    twin.isCast = mayBeCast && to.is(kQuantized);
  }
  return twin;
}

bool Twins::isCast(const Node& node) { return twinOf(node).isCast; }

std::optional<Tensor> Twins::run(const Node& node, Tensors operands) {
  const Twin& twin = twinOf(node);
  if (twin.isCast) return std::move(operands[0]);
  if (!twin.made) return std::nullopt;
  try {
    Tensor result = realValues(program_.run(twin.made->function, std::move(operands), options_).at(node.position));
    if (result.shape() == node.value.shape()) return result;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::limit) throw;
  }
  return std::nullopt;
}

}  // namespace assay::layers
