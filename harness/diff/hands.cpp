#include "harness/diff/hands.h"

#include <algorithm>
#include <utility>

#include <llvm/ADT/ScopeExit.h>

namespace assay {

void Hands::join(Hand hand, Pair& copy, const std::function<void()>& serve) {
  pairs_[hand] = &copy;
  serve();
  reaches_[hand - 1] = copy.reach();
}

Hands::Outcome Hands::run(Hand hand, const Order& order) const {
  Pair& pair = *pairs_[hand];
  const llvm::scope_exit restore(
      [&, own = std::exchange(pair.experience(), order.experience)] { pair.experience() = own; });
  pair.reseed(order.seed);
  const int64_t workBefore = pair.work();
  Trial trial = pair.attempt(*order.leaves, build_, order.isGuessed);
  if (hand != kOwnHand)
    trial.before.arguments = trial.before.results = trial.after.arguments = trial.after.results = {};
  return {std::move(trial), pair.experience(), pair.work() - workBefore};
}

void Hands::adopt(const Order& order, const Outcome& outcome) const {
  pairs_[kOwnHand]->reseed(order.seed);
  Pair::Experience& own = pairs_[kOwnHand]->experience();
  const Pair::Experience& is = outcome.experience;
  // Only guessed trials overlap, and they change no more than this.
  if (!order.isGuessed) {
    own = is;
    return;
  }
  if (const int was = order.experience.spreadsLeft; is.spreadsLeft != was)
    own.spreadsLeft = is.spreadsLeft > was ? is.spreadsLeft : std::max(own.spreadsLeft - 1, 0);
  own.largestTensor = std::max(own.largestTensor, is.largestTensor);
  own.usualSteps = std::min(own.usualSteps, is.usualSteps);
}

void Hands::finish() const {
  for (const Pair::Reach& reach : reaches_) pairs_[kOwnHand]->add(reach);
}

}  // namespace assay
