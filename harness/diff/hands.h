// The pair of each thread that runs trials. Which of them runs a trial changes nothing.
#pragma once

#include "harness/diff/pair.h"
#include "harness/inputs/backlog.h"

namespace assay {

class Hands {
 public:
  // All that a trial depends on.
  struct Order {
    std::shared_ptr<const Tensors> leaves;
    uint64_t seed;
    bool isGuessed;
    Pair::Experience experience;
  };
  struct Outcome {
    Trial trial;
    Pair::Experience experience;
    int64_t work = 0;
  };

  // Any thread may call `build`.
  Hands(Pair& own, Pair::Builder build, int64_t helpers)
      : build_(std::move(build)), pairs_(helpers + 1, &own), reaches_(helpers) {}

  // On a helper's thread, whose trials the copy runs during `serve`.
  void join(Hand hand, Pair& copy, const std::function<void()>& serve);
  // A helper's trial lacks the arguments and results, since objects such as datasets belong to its copy.
  Outcome run(Hand hand, const Order& order) const;
  // Leaves the own pair as if it had just run the trial.
  void adopt(const Order& order, const Outcome& outcome) const;
  // Once the helpers have ended, adds what they reached to the own pair.
  void finish() const;

 private:
  Pair::Builder build_;
  std::vector<Pair*> pairs_;
  std::vector<Pair::Reach> reaches_;
};

}  // namespace assay
