#include "harness/reduce/twins.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/inputs/flow.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

// In units of the last place. It only picks what to try, and each try is judged.
constexpr double kSlack = 64;

struct Family {
  Tensor value;
  double tolerance = 0;
  Twins members;
};

double toleranceOf(const Tensor& x) {
  if (!x.type().is(kReal)) return 0;
  double largest = 0;
  for (const double value : toVector<double>(x))
    largest = std::max(largest, std::isfinite(value) ? std::abs(value) : 0);
  return largest * std::min(std::ldexp(kSlack, -x.type().precision()), 0.01);
}

bool belongsTo(const Tensor& x, const Family& family) {
  if (x.type() != family.value.type() || x.shape() != family.value.shape() || !x.type().isPlain()) return false;
  if (x.size() == 0 || std::memcmp(x.data(), family.value.data(), x.byteSize()) == 0) return true;
  if (family.tolerance == 0) return false;
  for (int64_t i = 0; i < x.size(); ++i) {
    const auto a = elementAt<double>(x, i);
    const auto b = elementAt<double>(family.value, i);
    if (a != b && !(std::abs(a - b) <= family.tolerance)) return false;
  }
  return true;
}

std::vector<ir::Value> computedBy(const Specimen& specimen) {
  std::vector<ir::Value> values;
  for (const ir::Op op : specimen.line()) {
    for (const ir::Value result : isConstant(op) ? std::vector<ir::Value>() : op.results()) {
      if (specimen.traced(result) && !result.users().empty()) values.push_back(result);
    }
  }
  return values;
}

}  // namespace

std::vector<ir::Value> inputsOf(const Specimen& specimen) {
  const std::vector<ir::Value> arguments = specimen.entry().regions()[0].blocks()[0].arguments();
  std::vector<ir::Value> inputs;
  for (const size_t position : inputPositions(builtinOps(), specimen.entry())) inputs.push_back(arguments[position]);
  return inputs;
}

Kinship kinshipOf(const Both<const Specimen*>& pair) {
  std::vector<Family> families;
  const Both<std::vector<ir::Value>> inputs{inputsOf(*pair[0]), inputsOf(*pair[1])};
  for (size_t i = 0; i < inputs[0].size(); ++i) {
    if (const Tensor value = pair[0]->traced(inputs[0][i]))
      families.push_back({value, toleranceOf(value), {std::vector{inputs[0][i]}, std::vector{inputs[1].at(i)}}});
  }
  Both<std::vector<std::pair<ir::Value, size_t>>> placed;
  for (const size_t side : {0, 1}) {
    for (const ir::Value value : computedBy(*pair[side])) {
      const Tensor tensor = pair[side]->traced(value);
      const size_t family =
          std::ranges::find_if(families, [&](const Family& each) { return belongsTo(tensor, each); }) -
          families.begin();
      if (family == families.size()) families.push_back({tensor, toleranceOf(tensor)});
      families[family].members[side].push_back(value);
      placed[side].emplace_back(value, family);
    }
  }
  Kinship kinship;
  for (const auto& [value, tolerance, members] : families) {
    if (!members[0].empty() && !members[1].empty() &&
        (members[0].back().definingOp() || members[1].back().definingOp()))
      kinship.twins.push_back(members);
  }
  for (const size_t side : {0, 1}) {
    for (const auto& [value, family] : placed[side]) {
      if (families[family].members[1 - side].empty()) kinship.loners[side].push_back(value);
    }
  }
  return kinship;
}

}  // namespace assay
