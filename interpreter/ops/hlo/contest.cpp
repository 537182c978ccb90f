#include "interpreter/ops/hlo/contest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "interpreter/math/copy.h"
#include "interpreter/ops/hlo/comparison.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/value/convert.h"

namespace assay::hlo {
namespace {

constexpr int64_t kKeyOfNaN = INT64_MIN;
// A left and a right number in each order.
constexpr std::array<std::array<double, 2>, Contest::kOrders> kExamples{
    {{0, 1}, {0, 0}, {1, 0}, {NAN, 0}, {0, NAN}, {NAN, NAN}}};

size_t orderOf(int64_t left, int64_t right, bool isReal) {
  const size_t nans = !isReal ? 0 : (left == kKeyOfNaN ? 1 : 0) + (right == kKeyOfNaN ? 2 : 0);
  return nans > 0 ? 2 + nans : left < right ? 0 : left == right ? 1 : 2;
}

Ints keysOf(const Tensor& tensor) {
  if (!tensor.type().is(kReal)) return toVector<int64_t>(tensor);
  Ints keys;
  keys.reserve(tensor.size());
  for (const double x : toVector<double>(tensor)) {
    const auto size = std::bit_cast<int64_t>(std::abs(x));
    keys.push_back(std::isnan(x) ? kKeyOfNaN : x < 0 ? -size : size);
  }
  return keys;
}

// Runs a body on the examples of two orders.
class Rehearsal {
 public:
  // One of the body's arguments, or a truth.
  struct Value {
    std::optional<size_t> argument;
    bool truth = false;
  };

  Rehearsal(ir::Block body, std::array<size_t, Contest::kInputs> orders) : orders_(orders) {
    for (const ir::Value argument : body.arguments()) values_[argument.impl()] = {argument.position()};
  }

  // Empty if the body does more than compare and choose.
  std::vector<Value> run(const std::vector<ir::Op>& ops) {
    for (const ir::Op op : ops) {
      std::vector<Value> operands;
      for (const ir::Value operand : op.operands()) {
        const auto found = values_.find(operand.impl());
        if (found == values_.end()) return {};
        operands.push_back(found->second);
      }
      if (op == ops.back()) return mnemonic(op) == "return" ? operands : std::vector<Value>();
      const std::optional<Value> result = op.results().size() == 1 ? apply(op, operands) : std::nullopt;
      if (!result) return {};
      values_[op.results()[0].impl()] = *result;
    }
    return {};
  }

 private:
  double numberOf(size_t argument) const {
    return kExamples[orders_[argument % Contest::kInputs]][argument / Contest::kInputs];
  }

  std::optional<Value> apply(ir::Op op, const std::vector<Value>& operands) const {
    const std::string_view name = mnemonic(op);
    if (name == "select" && operands.size() == 3 && !operands[0].argument) return operands[operands[0].truth ? 1 : 2];
    if (operands.size() != 2) return std::nullopt;
    const auto [x, y] = std::pair(operands[0], operands[1]);
    if (!x.argument && !y.argument && (name == "and" || name == "or"))
      return Value{.truth = name == "and" ? x.truth && y.truth : x.truth || y.truth};
    if (!x.argument || !y.argument || *x.argument % Contest::kInputs != *y.argument % Contest::kInputs)
      return std::nullopt;
    const double left = numberOf(*x.argument);
    const double right = numberOf(*y.argument);
    if ((name == "minimum" || name == "maximum") && op.results()[0].type().element.is(kInteger))
      return (left < right) == (name == "minimum") ? x : y;
    if (name != "compare") return std::nullopt;
    const Comparison comparison(op);
    if (comparison.totalOrder) return std::nullopt;
    return Value{.truth = scalarBoolean(comparison(Tensor::scalar(left), Tensor::scalar(right)))};
  }

  std::array<size_t, Contest::kInputs> orders_;
  std::unordered_map<void*, Value> values_;
};

}  // namespace

std::optional<Contest::Rules> Contest::rulesOf(ir::Block body) {
  const auto hasKeys = [](ir::Value argument) {
    const ElementType type = argument.type().element;
    return type.is(kBoolean | kInteger | kReal) && type != dtype::u64;
  };
  if (body.arguments().size() != 2 * kInputs || !std::ranges::all_of(body.arguments(), hasKeys)) return std::nullopt;
  const std::vector<ir::Op> ops = body.ops();
  Rules rules{};
  for (size_t first = 0; first < kOrders; ++first) {
    for (size_t second = 0; second < kOrders; ++second) {
      const std::vector<Rehearsal::Value> results = Rehearsal(body, {first, second}).run(ops);
      if (results.size() != kInputs) return std::nullopt;
      for (size_t i = 0; i < kInputs; ++i) {
        if (results[i].argument != i && results[i].argument != kInputs + i) return std::nullopt;
        rules[first][second][i] = results[i].argument != i;
      }
    }
  }
  return rules;
}

Contest::Contest(const Rules& rules, const Tensors& targets, const Tensors& sources) : rules_(rules) {
  for (size_t i = 0; i < kInputs; ++i)
    inputs_[i] = {targets[i].type().is(kReal), keysOf(targets[i]), keysOf(sources[i]), Ints(targets[i].size(), -1)};
}

void Contest::combine(math::Loop loop, int64_t from, int64_t to) {
  const auto [length, fromStride, toStride] = loop;
  for (int64_t step = 0; step < length; ++step, from += fromStride, to += toStride) {
    const auto order = [&](const Input& input) {
      return orderOf(input.targetKeys[to], input.sourceKeys[from], input.isReal);
    };
    const std::array<bool, kInputs> takes = rules_[order(inputs_[0])][order(inputs_[1])];
    for (size_t i = 0; i < kInputs; ++i) {
      if (!takes[i]) continue;
      inputs_[i].targetKeys[to] = inputs_[i].sourceKeys[from];
      inputs_[i].winners[to] = from;
    }
  }
}

void Contest::finish(Tensors& targets, const Tensors& sources) const {
  for (size_t i = 0; i < kInputs; ++i) {
    for (int64_t to = 0; const int64_t from : inputs_[i].winners) {
      if (from >= 0) math::copyRun(sources[i], from, targets[i], to, 1);
      ++to;
    }
  }
}

}  // namespace assay::hlo
