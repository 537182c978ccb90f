// A program's text before it is parsed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::ir {

// One module's text or bytecode, and where it starts in its file.
struct Source {
  std::string file;
  std::string_view text;
  int firstLine = 1;

  bool isBytecode() const { return text.starts_with("ML\xEFR"); }
};

// The parts of a file between `// -----` comments. Bytecode is one part.
std::vector<Source> splitSource(const Source& whole);

// How deep brackets may nest, for the whole process. MLIR's parser recurses on them.
int64_t& nestingLimit();

// Refuses, by name, what is not MLIR text at all, and text that nests past the limit.
void screenText(const Source& source);

}  // namespace assay::ir
