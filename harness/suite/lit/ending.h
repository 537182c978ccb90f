// How a command of a RUN line ends, and how the suite reaches assay's own commands without knowing the command line.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace assay::lit {

struct Ending {
  // Only the first three are the tested program's doing. Of the rest, a later one outweighs an earlier.
  enum class Kind : uint8_t {
    success,
    failure,
    crash,
    emptyInput,  // FileCheck had nothing to judge
    declined,    // a tool cannot do what the line asks
    unsupported,
    limit,
    usage,  // a wrong flag, input or directive, or a missing file
    internal,
  };

  bool isProgramsOwn() const { return kind <= Kind::crash; }

  Kind kind = Kind::success;
  std::string reason;
  std::string message;  // as it was printed, of the error that ended it
};

// `out` and `err` may be one string.
struct Streams {
  std::string in;
  std::string* out;
  std::string* err;
};

// Runs `assay` with these arguments. It may write only under `scratch`.
using AssayCommand =
    std::function<Ending(std::vector<std::string> arguments, Streams& streams, const std::string& scratch)>;

}  // namespace assay::lit
