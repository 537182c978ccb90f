// An outside engine that runs programs for us, through the protocol of docs/reference/protocol.md.
#pragma once

#include <memory>

#include "harness/engines/engine.h"
#include "harness/engines/session.h"

namespace assay {

class Backend : public Engine {
 public:
  // From the NAME of an adapter with its options, NAME=COMMAND or a COMMAND. One that cannot be started is an
  // ill-formed input.
  Backend(const std::string& specification, const RunOptions& options);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend() override;

  std::string name() const override { return name_; }
  std::string version() const override { return version_; }
  // The most that a run can take, with a restart before it.
  double longestRun() const { return startSeconds_ + seconds_; }

  // A breach of the protocol counts as a crash. After a crash or a hang, the next run starts a new process.
  Tensors run(ir::Function entry, const Tensors& inputs, const RunOptions& options) override;
  std::string script(ir::Function entry, const Tensors& inputs, const RunOptions& options) override;

  // Call this before a fork, so that each side starts a process of its own.
  void stop() { session_.reset(); }

 private:
  void start(RunOptions options);
  Reply ask(const Request& request, const RunOptions& options);

  std::string name_;
  std::string version_;
  std::vector<std::string> command_;
  double seconds_;
  double startSeconds_;
  std::string folder_;
  std::unique_ptr<Session> session_;
};

// What all engines outside the interpreter share: `run` gets the function as a module of its own, and its results and
// errors are fitted to the function. Unsupported if a value cannot cross.
Tensors runOutside(const std::string& name, ir::Function entry, const Tensors& inputs,
                   const std::function<Tensors(const std::string& text)>& run);

// Whether a .npy file can hold the value.
bool canCarry(const Tensor& value);

}  // namespace assay
