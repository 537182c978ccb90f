// An outside engine that runs programs for us, through the protocol of docs/reference/protocol.md.
#pragma once

#include <memory>

#include "harness/engines/process.h"
#include "interpreter/ir/op.h"

namespace assay {

class Backend {
 public:
  static constexpr int kProtocol = 1;

  // From the NAME of an adapter, NAME=COMMAND or a COMMAND. One that cannot be started is an ill-formed input.
  // `seconds` is the time that each run may take.
  Backend(const std::string& specification, double seconds);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  const std::string& name() const { return name_; }
  const std::string& version() const { return version_; }
  // The most that a run can take, with a restart before it.
  double longestRun() const { return startSeconds_ + seconds_; }

  // Raises a run-time error if the program does, `unsupported` on a refusal, a limit error on a hang and an internal
  // one on a crash or a breach of the protocol. After the last two, the next run starts a new process.
  Tensors run(ir::Function entry, const Tensors& inputs);

  // Call this before a fork, so that each side starts a process of its own.
  void stop() { process_.reset(); }

 private:
  void start();
  std::string ownFolder() const;

  std::string name_;
  std::string version_;
  std::vector<std::string> command_;
  double seconds_;
  double startSeconds_;
  std::string folder_;
  std::unique_ptr<LineProcess> process_;
};

// Whether a .npy file can hold the value.
bool canCarry(const Tensor& value);

}  // namespace assay
