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
// Enough for another spelling of a decision, such as floor(x + 0.5) or abs(x) - c > 0.
constexpr int kLongestApproach = 4;

uint64_t digestOf(const Tensor& x) { return llvm::xxh3_64bits({static_cast<const uint8_t*>(x.data()), x.byteSize()}); }

bool decides(ir::Op op) {
  const OpFacts facts = factsOf(op);
  if (facts.is(Fact::comparison) || facts.is(Fact::rounding)) return true;
  // A conversion, a test or a choice of bucket.
  return facts.flow == Flow::elementwise && op.regions().empty() && !op.results().empty() &&
         op.results()[0].type().element.is(kInteger | kBoolean);
}

bool leadsToDecision(ir::Value value, int ops) {
  return ops > 0 && std::ranges::any_of(value.users(), [&](ir::Op user) {
           const ir::Function callee = calleeOf(user);
           const std::vector<ir::Value> operands = user.operands();
           if (callee && callee.hasBody() && operands.size() == callee.argumentTypes().size())
             return leadsToDecision(
                 callee.regions()[0].blocks()[0].arguments()[std::ranges::find(operands, value) - operands.begin()],
                 ops - 1);
           return user.results().size() == 1 && (decides(user) || leadsToDecision(user.results()[0], ops - 1));
         });
}

}  // namespace

bool Decisions::approachesDecision(ir::Op op) {
  const auto [entry, isNew] = approaches_.try_emplace(op.impl());
  if (isNew) entry->second = !decides(op) && leadsToDecision(op.results()[0], kLongestApproach);
  return entry->second;
}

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
  const ir::Op op = value.definingOp();
  if (!op || value.position() != 0) return;
  if (op == deciding_) {
    byOp_[op.impl()].back().result = tensor;
  } else if (holdsApproaches_ && bytes_ <= kMostBytes && tensor.type().is(kReal) && tensor.type() != dtype::f64 &&
             approachesDecision(op)) {
    byOp_[op.impl()].push_back({digestOf(tensor), tensor, true});
  } else {
    return;
  }
  bytes_ += static_cast<int64_t>(sizeof(Decision) + tensor.byteSize());
}

bool Decisions::keepSharedWith(const Decisions& other) {
  std::unordered_multimap<uint64_t, uint64_t> answers;
  for (const auto& [op, made] : other.byOp_) {
    for (const auto& [question, result, isApproach] : made) {
      if (result) answers.emplace(question, digestOf(result));
    }
  }
  bool differs = false;
  for (auto& [op, made] : byOp_) {
    for (auto& [question, result, isApproach] : made) {
      const auto [first, last] = answers.equal_range(question);
      if (first == last) result = {};
      if (!result) continue;
      const uint64_t answer = digestOf(result);
      differs =
          differs || isApproach || std::any_of(first, last, [&](const auto& entry) { return entry.second != answer; });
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
