#include "interpreter/ops/hlo/reducer.h"

#include <algorithm>

#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/scalar.h"

namespace assay::hlo {
namespace {

template <class Function>
math::FoldRun foldOver(ElementType type) {
  return math::foldRunAmong<Function, bool, int32_t, int64_t, uint64_t, float, double, Complex64, Complex128>(type);
}

math::FoldRun foldNamed(std::string_view name, ElementType type) {
  if (name == "add") return foldOver<Add>(type);
  if (name == "multiply") return foldOver<Multiply>(type);
  if (name == "maximum") return foldOver<Maximum>(type);
  if (name == "minimum") return foldOver<Minimum>(type);
  if (name == "and") return foldOver<And>(type);
  if (name == "or") return foldOver<Or>(type);
  return name == "xor" ? foldOver<Xor>(type) : nullptr;
}

}  // namespace

Reducer::Reducer(const OpView& op, Routine body, size_t count) : body_(std::move(body)) {
  verify(count > 0, "needs at least one input");
  for (size_t i = 0; i < count; ++i) {
    inputs_.push_back(op.operandType(i).element);
    results_.push_back(op.resultType(i).element);
  }
  elements_ = verifyReducer(body_, inputs_);
  if (count > 1 || elements_[0].is(kQuantized)) return;

  const std::vector<ir::Value> arguments = body_.entryBlock().arguments();
  const std::vector<ir::Op> ops = body_.entryBlock().ops();
  if (mnemonic(ops.back()) != "return" && ops.back().name() != "func.return") return;
  const std::vector<ir::Value> returned = ops.back().operands();
  replaces_ = ops.size() == 1 && returned[0] == arguments[1];
  if (ops.size() == 2 && ops[0].operands() == arguments && ops[0].results() == returned &&
      ops[0].attributes().empty()) {
    folded_ = elements_[0] == dtype::i32 ? dtype::i32 : computeType(elements_[0]);
    fold_ = foldNamed(mnemonic(ops[0]), folded_);
  }
}

TensorTypes Reducer::resultTypes(std::span<const TensorType> others, const Shape& shape) const {
  TensorTypes types;
  for (size_t i = 0; i < count(); ++i) {
    verifyCompatibleElements(inputs_[i], others[i].element, "an input and what it is combined with");
    types.push_back({elements_[i], shape});
  }
  return types;
}

Accumulation::Accumulation(Context& context, const Reducer& reducer, Tensors targets, Tensors sources)
    : context_(context), reducer_(reducer), targets_(std::move(targets)), sources_(std::move(sources)) {
  for (size_t i = 0; i < reducer.count(); ++i) {
    for (Tensor* tensor : {&targets_[i], &sources_[i]}) {
      *tensor = convertValues(*tensor, reducer.elements_[i]);
      if (reducer.fold_ != nullptr) *tensor = convert(*tensor, reducer.folded_);
    }
  }
}

void Accumulation::combine(std::span<const math::Loop> loops, int64_t from, int64_t to) {
  const auto [length, fromStride, toStride] = loops.front();
  if (loops.size() > 1) {
    for (int64_t i = 0; i < length; ++i) combine(loops.subspan(1), from + i * fromStride, to + i * toStride);
    return;
  }
  context_.step();
  if (reducer_.fold_ != nullptr) {
    const int64_t bytes = reducer_.folded_.bytes();
    reducer_.fold_(static_cast<std::byte*>(targets_[0].mutableData()) + to * bytes,
                   static_cast<const std::byte*>(sources_[0].data()) + from * bytes, loops[0], reducer_.elements_[0]);
  } else if (!reducer_.replaces_) {
    for (int64_t i = 0; i < length; ++i) callBody(from + i * fromStride, to + i * toStride);
  } else if (fromStride == 1 && toStride == 1) {
    math::copyRun(sources_[0], from, targets_[0], to, length);
  } else {
    for (int64_t i = 0; i < length; ++i)
      math::copyRun(sources_[0], from + i * fromStride, targets_[0], to + i * toStride, 1);
  }
}

void Accumulation::callBody(int64_t from, int64_t to) {
  arguments_.clear();
  for (const Tensor& target : targets_) arguments_.push_back(math::takeElement(target, to));
  for (const Tensor& source : sources_) arguments_.push_back(math::takeElement(source, from));
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const ElementType wanted = reducer_.body_.argumentTypes()[i]->element;
    if (wanted.is(kQuantized)) arguments_[i] = convertValues(arguments_[i], wanted);
  }
  reducer_.body_.transform(context_, arguments_);
  for (size_t i = 0; i < targets_.size(); ++i) {
    require(arguments_[i].size() == 1, "the body must give scalars, got ", arguments_[i]);
    math::copyRun(arguments_[i], 0, targets_[i], to, 1);
    if (arguments_[i].unspecified()) targets_[i].markUnspecified();
  }
}

Tensors Accumulation::finish() && {
  for (size_t i = 0; i < targets_.size(); ++i) targets_[i] = convertValues(targets_[i], reducer_.results_[i]);
  return std::move(targets_);
}

}  // namespace assay::hlo
