#include "interpreter/math/suppression.h"

#include <algorithm>
#include <queue>

namespace assay::math {
namespace {

struct Candidate {
  bool operator<(const Candidate& other) const {
    return score == other.score ? index > other.index : score < other.score;
  }

  int64_t index;
  float score;
  size_t compared = 0;  // the picks that its score already reflects
};

// Whether the candidate is still in the running after meeting the picks that it has not met, the newest first.
bool survives(Candidate& candidate, const Ints& picked, const std::function<float(int64_t, int64_t)>& overlap,
              const Suppression& options) {
  for (size_t n = picked.size(); n > candidate.compared; --n) {
    const float amount = overlap(candidate.index, picked[n - 1]);
    if (amount > options.overlapThreshold || (options.dropsAtThreshold && amount == options.overlapThreshold)) {
      return false;
    }
    if (options.softSigma > 0) {
      const float exponent = -0.5F / options.softSigma * amount * amount;
      candidate.score *= static_cast<float>(std::exp(static_cast<double>(exponent)));
    }
    if (!(candidate.score > options.scoreThreshold)) return false;
  }
  candidate.compared = picked.size();
  return true;
}

}  // namespace

Survivors suppress(std::span<const float> scores, const std::function<float(int64_t item, int64_t picked)>& overlap,
                   const Suppression& options) {
  std::priority_queue<Candidate> queue;
  for (int64_t index = 0; index < std::ssize(scores); ++index) {
    if (scores[index] > options.scoreThreshold) queue.push({index, scores[index]});
  }
  Survivors survivors;
  while (!queue.empty() && std::ssize(survivors.indices) < options.limit) {
    Candidate best = queue.top();
    queue.pop();
    const float before = best.score;
    if (!survives(best, survivors.indices, overlap, options)) continue;
    if (best.score == before) {
      survivors.indices.push_back(best.index);
      survivors.scores.push_back(best.score);
    } else {
      queue.push(best);
    }
  }
  return survivors;
}

float intersectionOverUnion(std::span<const float> boxes, int64_t first, int64_t second) {
  float firstArea = 1;
  float secondArea = 1;
  float shared = 1;
  for (const int64_t axis : {0, 1}) {
    const auto [firstLow, firstHigh] = std::minmax(boxes[4 * first + axis], boxes[4 * first + axis + 2]);
    const auto [secondLow, secondHigh] = std::minmax(boxes[4 * second + axis], boxes[4 * second + axis + 2]);
    firstArea *= firstHigh - firstLow;
    secondArea *= secondHigh - secondLow;
    shared *= std::max(std::min(firstHigh, secondHigh) - std::max(firstLow, secondLow), 0.0F);
  }
  return firstArea <= 0 || secondArea <= 0 ? 0 : shared / (firstArea + secondArea - shared);
}

}  // namespace assay::math
