#include "interpreter/ops/hlo/ties.h"

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/identical.h"
#include "interpreter/value/marks.h"

namespace assay::hlo {
namespace {

// The positions of each run of two or more.
std::vector<Ints> runsOfTies(const Shape& shape, int64_t axis, const std::function<bool(int64_t, int64_t)>& tie) {
  const auto [outer, length, inner] = math::AxisSplit(shape, axis);
  std::vector<Ints> runs;
  for (int64_t vector = 0; length > 1 && vector < outer * inner; ++vector) {
    const int64_t first = vector / inner * length * inner + vector % inner;
    for (int64_t at = first + inner; at < first + length * inner; at += inner) {
      if (!tie(at - inner, at)) continue;
      if (runs.empty() || runs.back().back() != at - inner) runs.push_back({at - inner});
      runs.back().push_back(at);
    }
  }
  return runs;
}

void mark(Tensor& x, const std::vector<Ints>& runs) {
  MarkBuffer marks(x);
  for (const Ints& run : runs) {
    if (std::ranges::all_of(run, [&](int64_t at) { return math::areIdentical(x, at, x, run[0]); })) continue;
    for (const int64_t at : run) marks.add(at, Mark::free);
  }
  marks.moveTo(x);
}

// Choice 1 keeps the order, 2 moves every element on by one, and 3 reverses it. Later ones move them further.
Ints reordering(int64_t size, const std::vector<Ints>& runs, uint64_t choice) {
  Ints positions = math::sequence(size);
  for (const Ints& run : runs) {
    const size_t shift = choice < 3 ? choice - 1 : choice - 2;
    for (size_t i = 0; i < run.size(); ++i)
      positions[run[i]] = run[choice == 3 ? run.size() - 1 - i : (i + shift) % run.size()];
  }
  return positions;
}

}  // namespace

void openTies(const Context& context, Tensors& sorted, int64_t axis, const std::function<bool(int64_t, int64_t)>& tie) {
  const std::vector<Ints> runs = runsOfTies(sorted[0].shape(), axis, tie);
  if (runs.empty()) return;
  const uint64_t choice = context.options().choice;
  for (Tensor& x : sorted) {
    if (choice == 0) {
      mark(x, runs);
    } else {
      x = math::takeRuns(x, reordering(x.size(), runs, choice), 1, x.shape());
    }
  }
}

}  // namespace assay::hlo
