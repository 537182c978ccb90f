// The processes of a parallel program: replicas by partitions. One runs at a time, in the order of their numbers, until
// it ends or has to wait, so a run is deterministic and a deadlock is seen at once. A lone program is a grid of one.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "interpreter/exec/context.h"

namespace assay::hlo {

class ProcessGrid {
 public:
  ProcessGrid();
  ProcessGrid(int64_t replicas, int64_t partitions);
  ProcessGrid(const ProcessGrid&) = delete;
  ProcessGrid& operator=(const ProcessGrid&) = delete;
  ~ProcessGrid();

  // The grid of the running process.
  static ProcessGrid& of(Context& context);

  // Calls `program` with the number of each process: replica * partitions() + partition. Raises the first error.
  void run(Context& context, const std::function<void(int64_t)>& program);

  bool isLone() const { return processes_.empty(); }
  int64_t replicas() const { return replicas_; }
  int64_t partitions() const { return partitions_; }
  // Of the running process.
  int64_t self() const { return self_; }
  int64_t replica() const { return self_ / partitions_; }
  int64_t partition() const { return self_ % partitions_; }

  // Waits until each process of the group has come to the same op on the channel, and gives the operands of each.
  std::vector<Tensors> meet(Context& context, std::string_view op, int64_t channel, const Ints& group,
                            Tensors operands);

  // A queue of messages. Sending never waits. Without a target, any process may receive.
  struct Route {
    auto operator<=>(const Route&) const = default;
    int64_t channel = 0;
    int64_t target = -1;
  };
  void send(Route route, Tensors values, bool mustArrive);
  Tensors receive(Context& context, Route route);

  // One queue for the whole grid.
  std::deque<Tensor> infeed;

 private:
  struct Process;
  struct Meeting;
  struct Message {
    Tensors values;
    bool mustArrive;
  };

  void waitUntil(Context& context, const std::function<bool()>& ready, const std::string& awaited);
  void schedule();

  int64_t replicas_ = 1;
  int64_t partitions_ = 1;
  int64_t self_ = 0;
  bool stopping_ = false;
  std::vector<std::unique_ptr<Process>> processes_;
  std::map<std::pair<int64_t, Ints>, std::shared_ptr<Meeting>> meetings_;
  std::map<Route, std::deque<Message>> messages_;
};

}  // namespace assay::hlo
