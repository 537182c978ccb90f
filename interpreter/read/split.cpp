// Cuts a file into the modules between its markers.
#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include "interpreter/read/source.h"

namespace assay::ir {

std::vector<Source> splitSource(const Source& whole) {
  if (whole.isBytecode()) return {whole};
  std::vector<Source> parts;
  size_t partStart = 0;
  int partLine = whole.firstLine;
  int line = whole.firstLine;
  for (size_t start = 0; start < whole.text.size(); ++line) {
    const size_t next = std::min(whole.text.find('\n', start), whole.text.size() - 1) + 1;
    if (llvm::StringRef(whole.text.substr(start, next - start)).trim() == "// -----") {
      parts.push_back({whole.file, whole.text.substr(partStart, start - partStart), partLine});
      partStart = next;
      partLine = line + 1;
    }
    start = next;
  }
  parts.push_back({whole.file, whole.text.substr(partStart), partLine});
  return parts;
}

}  // namespace assay::ir
