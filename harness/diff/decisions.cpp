#include "harness/diff/decisions.h"

#include <algorithm>

#include <llvm/Support/xxhash.h>

#include "harness/inputs/random.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

// Later decisions are not recorded, and so vary with the rest.
constexpr int64_t kMostBytes = 64 << 20;

uint64_t digestOf(const Tensor& x) { return llvm::xxh3_64bits({static_cast<const uint8_t*>(x.data()), x.byteSize()}); }

bool decides(ir::Op op) {
  const OpFacts facts = factsOf(op);
  return facts.is(Fact::comparison) || facts.is(Fact::rounding) ||
         (facts.is(Fact::conversion) && op.results()[0].type().element.is(kInteger | kBoolean));
}

}  // namespace

void Decisions::perturbOperands(ir::Op op, std::span<Tensor* const> operands) {
  deciding_ = {};
  if (bytes_ > kMostBytes || operands.empty() || !operands[0]->type().is(kReal) || !decides(op)) return;
  std::vector<Decision>& made = byOp_[op.impl()];
  // A sum, since x > y may have become y < x.
  uint64_t question = Random(made.size()).bits();
  for (const Tensor* operand : operands) question += operand->type().is(kReal) ? digestOf(*operand) : 0;
  made.push_back({question, {}});
  deciding_ = op;
}

void Decisions::perturbValue(ir::Value value, Tensor& tensor) {
  if (!deciding_ || value.definingOp() != deciding_ || value.position() != 0) return;
  byOp_[deciding_.impl()].back().result = tensor;
  bytes_ += static_cast<int64_t>(sizeof(Decision) + tensor.byteSize());
}

bool Decisions::keepSharedWith(const Decisions& other) {
  std::unordered_multimap<uint64_t, uint64_t> answers;
  for (const auto& [op, made] : other.byOp_) {
    for (const auto& [question, result] : made) {
      if (result) answers.emplace(question, digestOf(result));
    }
  }
  bool differs = false;
  for (auto& [op, made] : byOp_) {
    for (auto& [question, result] : made) {
      const auto [first, last] = answers.equal_range(question);
      if (first == last) result = {};
      if (!result) continue;
      const uint64_t answer = digestOf(result);
      differs = differs || std::any_of(first, last, [&](const auto& entry) { return entry.second != answer; });
    }
  }
  return differs;
}

Decisions Decisions::translated(const std::function<ir::Op(ir::Op)>& copyOf) const {
  Decisions copy;
  for (const auto& [op, made] : byOp_) copy.byOp_.emplace(copyOf(ir::Op(op)).impl(), made);
  return copy;
}

Tensor Decisions::resultOf(ir::Op op, size_t turn) const {
  const auto found = byOp_.find(op.impl());
  return found != byOp_.end() && turn < found->second.size() ? found->second[turn].result : Tensor();
}

void Replayer::perturbValue(ir::Value value, Tensor& tensor) {
  if (others_ != nullptr) others_->perturbValue(value, tensor);
  const ir::Op op = value.definingOp();
  if (!op || value.position() != 0) return;
  const Tensor result = decisions_.resultOf(op, turns_[op.impl()]++);
  if (result && result.shape() == tensor.shape()) tensor = convert(result, tensor.type());
}

void Replayer::perturbOperands(ir::Op op, std::span<Tensor* const> operands) {
  if (others_ != nullptr) others_->perturbOperands(op, operands);
}

}  // namespace assay
