// Finds races among the iterations of parallel loops, though they run one after another.
//
// A clock ticks at each iteration. An earlier access is concurrent with the present one if it falls between the start
// of a running loop and the start of that loop's present iteration. As in Feng and Leiserson's SP-bags, an element
// then needs to remember only one reader and one writer.
#pragma once

#include "interpreter/exec/context.h"
#include "interpreter/value/buffer.h"

namespace assay {

// A run's state.
class Schedule {
 public:
  enum class Use : uint8_t { read, write, atomicRead, atomicWrite };

  bool isParallel() const { return !loops_.empty(); }
  // Notes a use of the elements of Allocation::data from `first` up to `end`. A race is undefined behaviour.
  void visit(const Buffer& buffer, int64_t first, int64_t end, ir::Op op, Use use);
  bool hasConcurrentWriter(const Allocation& memory, int64_t element) const;

 private:
  friend class ParallelLoop;
  struct Loop {
    ir::Op op;
    int64_t start;
    int64_t iterationStart;
  };

  const Loop* loopApartFrom(int64_t time) const;

  std::vector<Loop> loops_;
  int64_t now_ = 0;
};

// While this lives, the iterations of the op may run in any order or at once.
class ParallelLoop {
 public:
  ParallelLoop(Context& context, ir::Op op);
  ParallelLoop(const ParallelLoop&) = delete;
  ParallelLoop& operator=(const ParallelLoop&) = delete;
  ~ParallelLoop() { schedule_.loops_.pop_back(); }

  void beginIteration() { schedule_.loops_.back().iterationStart = ++schedule_.now_; }

 private:
  Schedule& schedule_;
};

}  // namespace assay
