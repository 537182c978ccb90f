#include "harness/reduce/values.h"

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

// From the plainest on, as far as they are plainer than the tensor.
Tensors plainerForms(const Tensor& tensor) {
  if (!tensor.type().is(kReal | kInteger)) return {};
  const std::vector<double> values = toVector<double>(tensor);
  std::vector<std::vector<double>> forms{std::vector(values.size(), 0.0), std::vector(values.size(), 1.0)};
  if (tensor.type().is(kReal) && std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) {
    for (double& value : forms.emplace_back(values)) value = std::round(value) + 0.0;
  }
  Tensors plainer;
  for (const std::vector<double>& form : forms) {
    if (form == values) break;
    plainer.push_back(fromVector(tensor.type(), tensor.shape(), form));
  }
  return plainer;
}

}  // namespace

void simplifyValues(ReductionSearch& search) {
  for (size_t i = 0; i < search.best().leaves().size() && search.hasBudget(); ++i) {
    const ir::Value leaf = search.best().leaves()[i];
    for (const Tensor& plainer : plainerForms(search.best().traced(leaf))) {
      const auto change = [&](Candidate& candidate) { candidate.setValue(leaf, plainer); };
      if (search.attempt("simplify a value", Blame::stays, change)) break;
    }
  }
}

}  // namespace assay
