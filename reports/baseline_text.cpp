// A baseline's file.
#include <algorithm>
#include <set>
#include <utility>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/value/error.h"
#include "reports/baseline.h"

namespace assay::reports {
namespace {

constexpr llvm::StringLiteral kFormatLine = "# assay baseline, format ";
constexpr llvm::StringLiteral kFirstFormat = "1";
constexpr llvm::StringLiteral kFormat = "2";

// What would end a field or its line is written \XX.
std::string escaped(std::string_view field) {
  std::string out;
  for (size_t i = 0; i < field.size(); ++i) {
    const auto byte = static_cast<unsigned char>(field[i]);
    const bool atEdge = i == 0 || i + 1 == field.size();
    const bool special = byte < ' ' || byte == '#' || byte == '|' || byte == '\\' || (byte == ' ' && atEdge);
    out += special ? "\\" + llvm::utohexstr(byte, false, 2) : std::string(1, field[i]);
  }
  return out;
}

std::string unescaped(llvm::StringRef text) {
  std::string field;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (byte == '\\') {
      verify(i + 2 < text.size() && llvm::tryGetHexFromNibbles(text[i + 1], text[i + 2], byte),
             "a backslash must be followed by two hex digits");
      i += 2;
    }
    field += static_cast<char>(byte);
  }
  return field;
}

}  // namespace

Baseline Baseline::parse(std::string_view text, const std::string& file) {
  Baseline baseline;
  baseline.isComplete_ = false;
  std::set<std::string> ids;
  std::string comments;
  int number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) try {
      ++number;
      line = line.trim();
      verify(!line.contains('\0'), "the baseline is not UTF-8 text; save it as UTF-8");
      verify(!line.contains('\r'), "lines must end with LF or CRLF, not with CR alone");
      if (line.consume_front(kFormatLine)) {
        verify(line == kFirstFormat || line == kFormat, "this assay does not know baseline format ", line.str());
        baseline.isComplete_ = line == kFormat;
      } else if (line.empty()) {
        if (baseline.entries_.empty()) baseline.heading_ += std::exchange(comments, "");
      } else if (line.starts_with("#")) {
        comments += line.str() + "\n";
      } else {
        const auto [entry, words] = line.split('#');
        const auto [listed, manner] = baseline.isComplete_ ? entry.split('|') : std::pair(entry, llvm::StringRef());
        const auto [name, id] = llvm::getToken(listed);
        const std::optional<Status> status = statusNamed(name);
        verify(status && !id.trim().empty(), "expected a status and an id, as in `fail corpus/a.mlir::@b`");
        baseline.entries_.push_back(
            {unescaped(id.trim()), *status, unescaped(manner.trim()), words.trim().str(), std::exchange(comments, "")});
        verify(ids.insert(baseline.entries_.back().id).second, "the case is listed twice");
      }
    } catch (Error& error) {
      error.location = {file, number, 1};
      throw;
    }
  baseline.ending_ = comments;
  std::ranges::stable_sort(baseline.entries_, {}, &Entry::id);
  return baseline;
}

std::string Baseline::Entry::line() const {
  return concat(statusName(status), " ", escaped(id), manner.empty() ? "" : "  | ", escaped(manner),
                words.empty() ? "" : "  # ", words, "\n");
}

std::string Baseline::text() const {
  std::string out = (kFormatLine + kFormat + "\n" + heading_ + "\n").str();
  for (const Entry& entry : entries_) out += entry.comments + entry.line();
  return out + ending_;
}

}  // namespace assay::reports
