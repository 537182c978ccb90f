#include "interpreter/ir/source.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include "interpreter/value/error.h"

namespace assay::ir {
namespace {

Location locationOf(const Source& source, size_t offset) {
  const std::string_view before = source.text.substr(0, offset);
  return {source.file, source.firstLine + static_cast<int>(std::ranges::count(before, '\n')),
          static_cast<int>(offset - (before.rfind('\n') + 1)) + 1};
}

const char* foreignFormat(const Source& source) {
  const std::string_view text = source.text;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "the file is UTF-16; save it as UTF-8";
  if (text.size() >= 8 && text.substr(4, 4) == "TFL3")
    return "this is a TFLite model; scripts/import turns it into a program";
  if (text.starts_with("\x93NUMPY")) return "this is a .npy array, not a program";
  if (source.file.ends_with(".pb") || source.file.ends_with(".pbtxt")) {
    return "this is a TensorFlow protobuf; scripts/import turns it into a program";
  }
  return text.find('\0') == std::string_view::npos ? nullptr : "the file is neither UTF-8 text nor MLIR bytecode";
}

size_t endOfString(std::string_view text, size_t at) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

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

int64_t& nestingLimit() {
  static int64_t depth = 1000;
  return depth;
}

void screenText(const Source& source) {
  if (const char* message = foreignFormat(source)) throw Error(ErrorKind::invalid, message, {source.file});
  const std::string_view text = source.text;
  int64_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = endOfString(text, at);
    } else if (c == '/' && text.substr(at, 2) == "//") {
      at = std::min(text.find_first_of("\n\r", at), text.size());
    } else if (c == '-' && text.substr(at, 2) == "->") {
      ++at;
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      depth = std::max<int64_t>(depth - 1, 0);
    } else if ((c == '(' || c == '[' || c == '{' || c == '<') && ++depth > nestingLimit()) {
      throw Error(ErrorKind::limit,
                  concat("brackets nest deeper than the limit of ", nestingLimit(), " (--max-nesting)"),
                  locationOf(source, at));
    }
  }
}

}  // namespace assay::ir
