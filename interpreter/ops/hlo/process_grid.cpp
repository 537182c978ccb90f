#include "interpreter/ops/hlo/process_grid.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include <pthread.h>

namespace assay::hlo {
namespace {

constexpr int64_t kMostProcesses = 1024;
// A stack counts against limits on memory whether it is used or not, so it has just the room that calls may need.
constexpr size_t kStackBytes = 8 << 20;
constexpr size_t kStackBytesPerCall = 4 << 10;

struct CurrentGrid {
  ProcessGrid lone;
  ProcessGrid* grid = &lone;
  int64_t processes = 0;  // of all grids, as one may run inside another
};

}  // namespace

// A thread used as a coroutine: either it or its scheduler runs, never both.
struct ProcessGrid::Process {
  // False if the system has no room for it.
  bool start(size_t stackBytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    const auto enter = [](void* self) -> void* {
      static_cast<Process*>(self)->body();
      return nullptr;
    };
    const bool started = pthread_create(&thread, &attributes, enter, this) == 0;
    pthread_attr_destroy(&attributes);
    return started;
  }
  void handOver(bool toProcess) {
    const std::scoped_lock lock(mutex);
    running = toProcess;
    changed.notify_one();
  }
  void awaitTurn(bool ofProcess) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return running == ofProcess; });
  }
  void resume() {
    handOver(true);
    awaitTurn(false);
  }

  std::mutex mutex;
  std::condition_variable changed;
  bool running = false;
  bool finished = false;
  const std::function<bool()>* ready = nullptr;  // while it waits
  std::string awaited;
  std::exception_ptr error;
  std::function<void()> body;
  pthread_t thread{};
};

struct ProcessGrid::Meeting {
  std::string_view op;
  std::map<int64_t, Tensors> operands;
};

ProcessGrid::ProcessGrid() = default;

ProcessGrid::ProcessGrid(int64_t replicas, int64_t partitions) : replicas_(replicas), partitions_(partitions) {}

ProcessGrid::~ProcessGrid() = default;

ProcessGrid& ProcessGrid::of(Context& context) { return *context.state<CurrentGrid>().grid; }

void ProcessGrid::run(Context& context, const std::function<void(int64_t)>& program) {
  auto& current = context.state<CurrentGrid>();
  if (replicas_ * partitions_ > kMostProcesses - current.processes) {
    throwError(ErrorKind::limit, {"the run exceeds the limit of ", kMostProcesses, " processes"});
  }
  current.processes += replicas_ * partitions_;
  ProcessGrid* const outer = std::exchange(current.grid, this);
  Tensor* const frame = context.frame;
  const int64_t callDepth = context.callDepth;
  for (int64_t number = 0; number < replicas_ * partitions_; ++number) {
    Process* process = processes_.emplace_back(std::make_unique<Process>()).get();
    process->body = [&, process, number] {
      process->awaitTurn(true);
      try {
        context.callDepth = callDepth;
        if (!stopping_) program(number);
      } catch (...) {
        process->error = std::current_exception();
      }
      process->finished = true;
      process->handOver(false);
    };
    if (process->start(kStackBytes + context.options().maxCallDepth * kStackBytesPerCall)) continue;
    processes_.pop_back();
    break;
  }

  std::exception_ptr error;
  try {
    if (std::ssize(processes_) < replicas_ * partitions_) {
      throwError(ErrorKind::limit, {"there is no memory for the stacks of ", replicas_ * partitions_,
                                    " processes; a lower --max-call-depth makes them smaller"});
    }
    schedule();
  } catch (...) {
    error = std::current_exception();
  }
  stopping_ = true;
  for (const auto& process : processes_) {
    if (!process->finished) process->resume();
    pthread_join(process->thread, nullptr);
  }
  current.processes -= replicas_ * partitions_;
  current.grid = outer;
  context.frame = frame;
  context.callDepth = callDepth;
  if (error) std::rethrow_exception(error);

  for (const auto& [route, queue] : messages_) {
    require(std::ranges::none_of(queue, &Message::mustArrive), "deadlock: what was sent on channel ", route.channel,
            " is never received");
  }
}

void ProcessGrid::schedule() {
  for (bool moved = true; moved;) {
    moved = false;
    for (self_ = 0; self_ < std::ssize(processes_); ++self_) {
      Process& process = *processes_[self_];
      if (process.finished || (process.ready != nullptr && !(*process.ready)())) continue;
      process.resume();
      if (process.error) std::rethrow_exception(process.error);
      moved = true;
    }
  }
  std::string waits;
  for (size_t number = 0; number < processes_.size(); ++number) {
    if (processes_[number]->finished) continue;
    waits += concat(waits.empty() ? "" : "; ", "process ", number, " waits for ", processes_[number]->awaited);
  }
  require(waits.empty(), "deadlock: ", waits);
}

void ProcessGrid::waitUntil(Context& context, const std::function<bool()>& ready, const std::string& awaited) {
  if (ready()) return;
  require(!isLone(), "deadlock: the only process waits for ", awaited);
  Process& process = *processes_[self_];
  Tensor* const frame = context.frame;
  const int64_t callDepth = context.callDepth;
  process.ready = &ready;
  process.awaited = awaited;
  process.handOver(false);
  process.awaitTurn(true);
  process.ready = nullptr;
  context.frame = frame;
  context.callDepth = callDepth;
  require(!stopping_, "another process failed");
}

std::vector<Tensors> ProcessGrid::meet(Context& context, std::string_view op, int64_t channel, const Ints& group,
                                       Tensors operands) {
  std::shared_ptr<Meeting>& open = meetings_[{channel, group}];
  if (open == nullptr) open = std::make_shared<Meeting>(Meeting{.op = op});
  const std::shared_ptr<Meeting> meeting = open;
  require(meeting->op == op, "process ", self_, " has come to ", op, ", where others of ", group, " wait in ",
          meeting->op);
  meeting->operands[self_] = std::move(operands);
  const std::function<bool()> complete = [&] { return meeting->operands.size() == group.size(); };
  if (complete()) open = nullptr;
  waitUntil(context, complete, concat("processes ", group, " to reach ", op, " on channel ", channel));
  std::vector<Tensors> all;
  for (const int64_t member : group) all.push_back(meeting->operands.at(member));
  return all;
}

void ProcessGrid::send(Route route, Tensors values, bool mustArrive) {
  messages_[route].push_back({std::move(values), mustArrive});
}

Tensors ProcessGrid::receive(Context& context, Route route) {
  std::deque<Message>& queue = messages_[route];
  waitUntil(context, [&] { return !queue.empty(); }, concat("a send on channel ", route.channel));
  Tensors values = std::move(queue.front().values);
  queue.pop_front();
  return values;
}

}  // namespace assay::hlo
