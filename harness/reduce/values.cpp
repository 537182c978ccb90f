#include "harness/reduce/values.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "interpreter/ir/slice.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

std::vector<ir::Op> constantsOf(const Specimen& specimen) {
  std::vector<ir::Op> ops = specimen.ops();
  std::erase_if(ops, [&](ir::Op op) {
    return !ir::isConstant(op) || op.results().size() != 1 || !specimen.traced(op.results()[0]);
  });
  return ops;
}

// The inputs, and then the values of the constants.
Tensors leavesOf(const Specimen& specimen) {
  Tensors leaves = specimen.inputs();
  for (const ir::Op op : constantsOf(specimen)) leaves.push_back(specimen.traced(op.results()[0]));
  return leaves;
}

std::pair<std::string, Tensors> withExtent(const Specimen& specimen, int64_t extent, int64_t smaller,
                                           RunOptions options) {
  const auto hasExtent = [&](const Tensor& x) { return std::ranges::count(x.shape(), extent) > 0; };
  const auto shrunk = [&](const Tensor& x) {
    Shape shape = x.shape();
    std::ranges::replace(shape, extent, smaller);
    return math::slice(x, Ints(shape.size()), shape);
  };
  Candidate sliced(specimen);
  for (Tensor& argument : sliced.arguments) {
    if (hasExtent(argument)) argument = shrunk(argument);
  }
  for (const ir::Op op : constantsOf(specimen)) {
    if (const Tensor value = specimen.traced(op.results()[0]); hasExtent(value))
      sliced.draft.setValue(op, shrunk(value));
  }
  sliced.draft.replaceExtent(extent, smaller);
  auto [text, inputs] = sliced.finish();

  options.onContradiction = [](const Error&) {};
  const Specimen mistyped(std::move(text), std::move(inputs), std::move(options));
  Candidate typed(mistyped);
  const auto derive = [&](const std::vector<ir::Value>& values) {
    for (const ir::Value value : values) {
      if (const Tensor seen = mistyped.traced(value)) typed.draft.setShape(value, seen.shape());
    }
  };
  for (const ir::Op op : mistyped.entry().parent().nestedOps()) {
    derive(op.results());
    for (const ir::Region region : op.regions()) {
      for (const ir::Block block : region.blocks()) derive(block.arguments());
    }
  }
  return typed.finish();
}

// From the plainest on, as far as they are plainer than the tensor.
Tensors plainerForms(const Tensor& tensor) {
  if (!tensor.type().is(kReal | kInteger)) return {};
  const std::vector<double> values = toVector<double>(tensor);
  std::vector<std::vector<double>> forms{std::vector(values.size(), 0.0), std::vector(values.size(), 1.0)};
  if (tensor.type().is(kReal) && std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) {
    for (double& value : forms.emplace_back(values)) value = std::round(value) + 0.0;
  }
  // It may be a loop's bound or a dataset's length.
  if (tensor.type().is(kInteger) && values.size() == 1 && values[0] > 2) forms.push_back({std::floor(values[0] / 2)});
  Tensors plainer;
  for (const std::vector<double>& form : forms) {
    if (form == values) break;
    plainer.push_back(fromVector(tensor.type(), tensor.shape(), form));
  }
  return plainer;
}

}  // namespace

void shrinkDimensions(ReductionSearch& search) {
  std::set<int64_t, std::greater<>> extents;
  for (const Tensor& leaf : leavesOf(search.best())) extents.insert(leaf.shape().begin(), leaf.shape().end());
  for (const int64_t extent : extents) {
    for (const int64_t smaller : {int64_t{1}, int64_t{2}, extent / 2}) {
      if (smaller == 0 || smaller >= extent) continue;
      const auto make = [&] { return withExtent(search.best(), extent, smaller, search.bounded()); };
      if (search.attemptProgram("shrink a dimension", Blame::stays, make)) break;
    }
  }
}

void simplifyValues(ReductionSearch& search) {
  for (size_t i = 0; i < leavesOf(search.best()).size() && search.hasBudget(); ++i) {
    const Specimen& best = search.best();
    for (const Tensor& plainer : plainerForms(leavesOf(best)[i])) {
      const auto make = [&] {
        if (i < best.inputs().size()) {
          Tensors inputs = best.inputs();
          inputs[i] = plainer;
          return std::pair(best.text(), std::move(inputs));
        }
        Candidate candidate(best);
        candidate.draft.setValue(constantsOf(best)[i - best.inputs().size()], plainer);
        return candidate.finish();
      };
      if (search.attemptProgram("simplify a value", Blame::stays, make)) break;
    }
  }
}

}  // namespace assay
