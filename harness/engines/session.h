// The talk with one process of a backend, in which no reply is taken for that of another request.
#pragma once

#include <optional>

#include "harness/engines/process.h"

namespace assay {

struct Request {
  std::string program;
  Tensors inputs;
  size_t results = 0;
  bool wantsScript = false;
};

struct Reply {
  Tensors outputs;
  std::optional<Error> error;  // that the program raised, the refusal, or a crash that the process outlived
  std::optional<std::string> printed;
  std::string script;
};

// A breach of the protocol is an internal error. The messages of all errors are predicates, as those of LineProcess.
class Session {
 public:
  static constexpr int kProtocol = 1;

  // Starts the process and reads its greeting. The files of requests go under `folder`.
  Session(std::vector<std::string> command, std::string folder, const RunOptions& options);

  const std::string& version() const { return version_; }

  // Nothing if the reply may have been meant for an earlier request. The session is then of no more use.
  // That never happens to its first request.
  std::optional<Reply> ask(const Request& request, const RunOptions& options);

 private:
  // Returns whether the reply shows that it answers this request.
  bool exchange(const Request& request, const RunOptions& options, Reply& reply);
  bool isInStep(size_t results, const RunOptions& options);

  std::string folder_;
  LineProcess process_;
  std::string version_;
  int64_t requests_ = 0;
};

}  // namespace assay
