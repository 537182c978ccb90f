#include "interpreter/read/split.h"

#include <llvm/ADT/StringExtras.h>

#include "interpreter/read/formats.h"
#include "interpreter/read/lines.h"

namespace assay::ir {

std::vector<Source> splitSource(const Source& whole) {
  if (isBinary(whole)) return {whole};
  std::vector<Source> parts{whole};
  int next = whole.firstLine;
  for (const llvm::StringRef line : llvm::split(whole.text, '\n')) {
    ++next;
    llvm::StringRef comment = commentOf(line);
    const char* marker = comment.data();
    // A rule of dashes, or a heading after five of them, is only a comment.
    if (!comment.consume_front(kSplitMarker) || !(comment.trim().empty() || comment.starts_with(" //"))) continue;
    const std::string_view rest = parts.back().text;
    parts.back().text = rest.substr(0, marker - rest.data());
    parts.push_back({whole.file, llvm::StringRef(rest).substr(line.end() - rest.data() + 1), next});
  }
  return parts;
}

Split splitAtMarker(const Source& whole, std::string_view marker) {
  Split split{{whole}};
  if (isBinary(whole) || marker.empty()) return split;
  const std::string_view stem = marker.substr(0, marker.size() > 2 ? marker.size() - 2 : marker.size());
  int number = whole.firstLine - 1;
  for (const llvm::StringRef line : llvm::split(whole.text, '\n')) {
    ++number;
    if (!line.contains(stem)) continue;
    const llvm::StringRef comment = commentOf(line);
    const std::string text = blankStrings(line.drop_back(comment.size())) + comment.str();
    for (size_t at = text.find(stem); at != std::string::npos; at = text.find(stem, at)) {
      const std::string_view rest = split.parts.back().text;
      const size_t start = line.data() + at - rest.data();
      const std::string_view found = rest.substr(start);
      // MLIR wants a character after the marker, and will not have a zero.
      if (found.starts_with(marker) && found.size() > marker.size() && found[marker.size()] != '0') {
        split.parts.back().text = rest.substr(0, start);
        split.parts.push_back({whole.file, found.substr(marker.size()), number});
        at += marker.size();
      } else {
        split.nearMisses.push_back(number);
        at += stem.size();
      }
    }
  }
  return split;
}

}  // namespace assay::ir
