// A worker's side of the pool.
//
// The work on a file is a sequence of steps: reading it, loading a module, running a case. The worker announces each
// but the first. When it dies, another one goes through the file again, passes over the results that were delivered,
// and gives the fatal step an error in place of running it.
//
// Workers that have no file left help with one. Each goes through all of its cases, and runs those that it claims
// first.
#pragma once

#include <atomic>
#include <map>
#include <span>

#include "harness/suite/workers/pool.h"

namespace assay {

struct Task {
  size_t path = 0;
  size_t delivered = 0;  // messages about cases
  std::map<size_t, Error> fatalSteps;
};

// The first character of each line from a worker.
enum class Message : char {
  step = 'S',
  result = 'R',     // then the case as JSON
  elsewhere = 'E',  // then the hash of an id that belongs to another shard
  done = 'D',       // then the sum of the hashes of all the file's ids
};

// For each file, how many of its cases have been claimed. All workers share it.
using Claims = std::span<std::atomic<size_t>>;

// Does the task, then each file whose number arrives on the socket, until that closes.
[[noreturn]] void serve(const Job& job, Task task, Claims claims, int socket);

}  // namespace assay
