#include "harness/inputs/shrink.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

double inForm(double x, Plain form) {
  if (form == Plain::whole) return std::round(x) + 0.0;
  if (form == Plain::eighths) return std::round(x * 8) / 8 + 0.0;
  return form == Plain::ones ? 1 : 0;
}

// Absent if those elements have the form already.
Tensor inForm(Tensor tensor, Plain form, int64_t begin, int64_t end) {
  if (!tensor.type().is(kReal | kInteger)) return {};
  bool changed = false;
  for (int64_t at = begin; at < end; ++at) {
    const auto was = elementAt<double>(tensor, at);
    const double is = inForm(was, form);
    if (is == was || (std::isnan(is) && std::isnan(was))) continue;
    changed = true;
    convertElements(dtype::f64, &is, tensor.type(),
                    static_cast<std::byte*>(tensor.mutableData()) + at * tensor.type().bytes(), 1);
  }
  return changed ? tensor : Tensor();
}

struct Shrinker {
  void run() {
    shrinkExtents();
    for (size_t i = 0; i < inputs.size(); ++i)
      simplify(Tensor(inputs[i]), {Plain::whole, Plain::eighths}, [&](const Tensor& input) { return offer(i, input); });
    for (size_t i = 0; i < inputs.size(); ++i) clear(i, 0, inputs[i].size());
  }

  bool offer(Tensors changed) {
    if (!hasBudget() || !keep(changed)) return false;
    inputs = std::move(changed);
    return true;
  }

  bool offer(size_t index, const Tensor& input) {
    Tensors changed = inputs;
    changed[index] = input;
    return offer(std::move(changed));
  }

  // Extents that are equal shrink together. A program refuses a static one that has shrunk.
  void shrinkExtents() {
    std::set<int64_t, std::greater<>> extents;
    for (const Tensor& input : inputs) extents.insert(input.shape().begin(), input.shape().end());
    for (const int64_t extent : extents) {
      for (int64_t smaller = 1; smaller < std::min<int64_t>(extent, 3); ++smaller) {
        Tensors changed = inputs;
        for (Tensor& input : changed) {
          Shape shape = input.shape();
          std::ranges::replace(shape, extent, smaller);
          input = math::slice(input, Ints(shape.size()), shape);
        }
        if (offer(std::move(changed))) break;
      }
    }
  }

  void clear(size_t index, int64_t begin, int64_t end) {
    if (!hasBudget()) return;
    const Tensor cleared = inForm(inputs[index], Plain::zeros, begin, end);
    if (!cleared || offer(index, cleared) || end - begin < 2) return;
    clear(index, begin, (begin + end) / 2);
    clear(index, (begin + end) / 2, end);
  }

  Tensors inputs;
  const std::function<bool(const Tensors&)>& keep;
  const std::function<bool()>& hasBudget;
};

}  // namespace

void simplify(const Tensor& tensor, std::initializer_list<Plain> forms,
              const std::function<bool(const Tensor&)>& keep) {
  for (const Plain form : forms) {
    const Tensor plainer = inForm(tensor, form, 0, tensor.size());
    if (!plainer || keep(plainer)) return;
  }
}

void shrink(Tensors inputs, const std::function<bool(const Tensors&)>& keep, const std::function<bool()>& hasBudget) {
  Shrinker{std::move(inputs), keep, hasBudget}.run();
}

}  // namespace assay
