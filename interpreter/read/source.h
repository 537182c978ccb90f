// A program's bytes before they are parsed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace assay::ir {

// One module in any format, and where it starts in its file.
struct Source {
  std::string file;
  std::string_view text;
  int firstLine = 1;
  // If there is one, it keeps the bytes alive, and a module may leave its weights in them.
  std::shared_ptr<void> owner;
  bool isMapped = false;

  bool isBytecode() const { return text.starts_with("ML\xEFR"); }
};

// Both own their bytes. A large file is mapped; "-" is standard input.
Source sourceOf(std::string name, std::string bytes);
Source openFile(const std::string& path);

// The parts of a file between `// -----` comments. A binary format is one part.
std::vector<Source> splitSource(const Source& whole);

// How deep brackets may nest, for the whole process. MLIR's parser recurses on them.
int64_t& nestingLimit();

// Refuses, by name, what is not MLIR text at all, and text that nests past the limit.
void screenText(const Source& source);

}  // namespace assay::ir
