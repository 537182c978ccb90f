// Seeded programs and their mutants. An evaluator of the test's own says which mutants change the meaning.
#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "harness/diff/compare.h"
#include "harness/inputs/random.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

using Vector = std::array<double, 4>;

constexpr size_t kArguments = 2;
constexpr int kPrograms = 240;
constexpr std::array kBinary{"AddV2", "Sub", "Mul", "Maximum", "Minimum", "SquaredDifference"};
constexpr std::array kUnary{"Tanh", "Relu", "Neg", "Abs", "Sigmoid", "LeakyRelu", "Cumsum"};

struct Node {
  std::string op;  // "Const" gives `number`, which is also LeakyRelu's alpha
  size_t left = 0;
  size_t right = 0;
  double number = 0;
  bool reverse = false;
};
using Nodes = std::vector<Node>;

bool isBinary(const Node& node) { return std::ranges::find(kBinary, node.op) != kBinary.end(); }

Nodes drawProgram(Random& random) {
  Nodes nodes{{.op = "Const", .number = static_cast<double>(random.between(1, 24)) / 8}};
  for (int64_t count = random.between(3, 7); count > 0; --count) {
    const size_t last = kArguments + nodes.size() - 1;
    const bool binary = nodes.size() == 1 || random.chance(0.6);
    const size_t other = random.between(0, static_cast<int64_t>(last) - 1);
    nodes.push_back({binary ? random.pick(kBinary) : random.pick(kUnary), last, other, 0.25, random.chance(0.5)});
  }
  return nodes;
}

Nodes mutated(Nodes nodes, Random& random) {
  Node& node = nodes[random.bits() % nodes.size()];
  if (node.op == "Const" || node.op == "LeakyRelu") {
    node.number *= 1.001;
  } else if (node.op == "Cumsum") {
    node.reverse = !node.reverse;
  } else if (isBinary(node) && random.chance(0.4)) {
    std::swap(node.left, node.right);
  } else {
    node.op = isBinary(node) ? random.pick(kBinary) : random.pick(kUnary);
  }
  return nodes;
}

double apply(const Node& node, const Vector& left, const Vector& right, size_t i) {
  const double x = left[i];
  const double y = right[i];
  const std::string_view op = node.op;
  if (op == "AddV2") return x + y;
  if (op == "Sub") return x - y;
  if (op == "Mul") return x * y;
  if (op == "Maximum") return std::max(x, y);
  if (op == "Minimum") return std::min(x, y);
  if (op == "SquaredDifference") return (x - y) * (x - y);
  if (op == "Tanh") return std::tanh(x);
  if (op == "Relu") return std::max(x, 0.0);
  if (op == "Neg") return -x;
  if (op == "Abs") return std::abs(x);
  if (op == "Sigmoid") return 1 / (1 + std::exp(-x));
  if (op == "LeakyRelu") return x > 0 ? x : x * node.number;
  if (op == "Const") return node.number;
  double sum = 0;
  for (size_t j = 0; j < left.size(); ++j) sum += (node.reverse ? j >= i : j <= i) ? left[j] : 0;
  return sum;
}

Vector evaluate(const Nodes& nodes, std::vector<Vector> values) {
  for (const Node& node : nodes) {
    Vector result;
    for (size_t i = 0; i < result.size(); ++i) result[i] = apply(node, values[node.left], values[node.right], i);
    values.push_back(result);
  }
  return values.back();
}

bool meanTheSame(const Nodes& a, const Nodes& b, Random& random) {
  for (int sample = 0; sample < 300; ++sample) {
    std::vector<Vector> arguments(kArguments);
    for (Vector& argument : arguments) {
      for (double& x : argument) x = (2 * random.unit() - 1) * random.pick({0.1, 1.0, 4.0, 30.0});
    }
    const auto close = [](double x, double y) { return std::abs(x - y) <= 1e-10 * (1 + std::abs(x)); };
    if (!std::ranges::equal(evaluate(a, arguments), evaluate(b, arguments), close)) return false;
  }
  return true;
}

std::string textOf(const Nodes& nodes) {
  std::string text = R"(!v = tensor<4xf32>
func.func @main(%v0: !v, %v1: !v) -> !v {
%axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
)";
  size_t index = kArguments;
  for (const Node& node : nodes) {
    const std::string number = std::to_string(node.number);
    text += concat("%v", index++, " = \"tf.", node.op, "\"(");
    if (node.op == "Const") {
      text += concat(") {value = dense<", number, "> : !v} : ()");
    } else if (node.op == "Cumsum") {
      text += concat("%v", node.left, ", %axis) {reverse = ", node.reverse ? "true" : "false", "} : (!v, tensor<i32>)");
    } else if (isBinary(node)) {
      text += concat("%v", node.left, ", %v", node.right, ") : (!v, !v)");
    } else {
      text += concat("%v", node.left, ") ", node.op == "LeakyRelu" ? "{alpha = " + number + " : f32}" : "", " : (!v)");
    }
    text += " -> !v\n";
  }
  return concat(text, "return %v", index - 1, " : !v\n}\n");
}

TEST(DiffMutation, CatchesWhatChangesTheMeaningAndNothingElse) {
  Random random(7);
  int changed = 0;
  int caught = 0;
  for (int i = 0; i < kPrograms; ++i) {
    const Nodes program = drawProgram(random);
    const Nodes mutant = mutated(program, random);
    const ir::Module before = ir::load({"before", textOf(program)});
    const ir::Module after = ir::load({"after", textOf(mutant)});
    ModuleCache cache;
    const reports::Conclusion result =
        compareFunctions(before.functions()[0], after.functions()[0], {.leeway = {.ieee = false}}, cache).conclusion;
    if (meanTheSame(program, mutant, random)) {
      EXPECT_EQ(result.status, reports::Status::pass) << reasonOf(result) << "\n" << textOf(program) << textOf(mutant);
    } else {
      ++changed;
      caught += result.status == reports::Status::fail ? 1 : 0;
    }
  }
  RecordProperty("changed", changed);
  RecordProperty("caught", caught);
  EXPECT_GT(changed, kPrograms / 3);
  EXPECT_GE(caught * 100, changed * 95) << caught << " of " << changed;
}

}  // namespace
}  // namespace assay
