#include "reports/baseline.h"

#include <algorithm>
#include <utility>

#include <llvm/ADT/StringExtras.h>

#include "reports/terminal.h"

namespace assay::reports {
namespace {

constexpr llvm::StringLiteral kFormatLine = "# assay baseline, format ";
constexpr llvm::StringLiteral kFormat = "1";

// What would end an id or its line is written \XX.
std::string escaped(std::string_view id) {
  std::string out;
  for (size_t i = 0; i < id.size(); ++i) {
    const auto byte = static_cast<unsigned char>(id[i]);
    const bool atEdge = i == 0 || i + 1 == id.size();
    const bool special = byte < ' ' || byte == '#' || byte == '\\' || (byte == ' ' && atEdge);
    out += special ? "\\" + llvm::utohexstr(byte, false, 2) : std::string(1, id[i]);
  }
  return out;
}

std::string unescaped(llvm::StringRef text, int line) {
  std::string id;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (byte == '\\') {
      if (i + 2 >= text.size() || !llvm::tryGetHexFromNibbles(text[i + 1], text[i + 2], byte)) {
        throw BaselineError(line, "a backslash in an id must be followed by two hex digits");
      }
      i += 2;
    }
    id += static_cast<char>(byte);
  }
  return id;
}

}  // namespace

Baseline Baseline::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw BaselineError(1, "the baseline is not UTF-8 text; save it as UTF-8");
  Baseline baseline;
  std::string comments;
  int number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    line = line.trim();
    if (line.contains('\r')) throw BaselineError(number, "lines must end with LF or CRLF, not with CR alone");
    if (line.consume_front(kFormatLine)) {
      if (line != kFormat) throw BaselineError(number, "this assay does not know baseline format " + line.str());
    } else if (line.empty()) {
      if (baseline.entries_.empty()) baseline.heading_ += std::exchange(comments, "");
    } else if (line.starts_with("#")) {
      comments += line.str() + "\n";
    } else {
      const auto [entry, reason] = line.split('#');
      const auto [name, id] = llvm::getToken(entry);
      const std::optional<Status> status = statusNamed(name);
      if (!status || id.trim().empty())
        throw BaselineError(number, "expected a status and an id, as in `fail corpus/a.mlir::@b`");
      if (!baseline.entries_
               .emplace(unescaped(id.trim(), number), Entry{*status, reason.trim().str(), std::exchange(comments, "")})
               .second) {
        throw BaselineError(number, "the case is listed twice");
      }
    }
  }
  baseline.ending_ = comments;
  return baseline;
}

std::string Baseline::text() const {
  std::string out = (kFormatLine + kFormat + "\n" + heading_ + "\n").str();
  for (const auto& [id, entry] : entries_) {
    out += entry.comments + std::string(statusName(entry.status)) + " " + escaped(id);
    out += (entry.reason.empty() ? "" : "  # " + entry.reason) + "\n";
  }
  return out + ending_;
}

std::vector<Change> Baseline::compare(Report& report, const std::function<bool(const std::string&)>& inScope) const {
  std::vector<Change> changes;
  for (CaseResult& result : report.cases) {
    const auto entry = entries_.find(result.id);
    result.expected = entry == entries_.end() ? Status::pass : entry->second.status;
    if (result.expected != result.status) changes.push_back({result.id, *result.expected, &result});
  }
  for (const auto& [id, entry] : entries_) {
    if (!inScope(id) || std::ranges::binary_search(report.cases, id, {}, &CaseResult::id)) continue;
    changes.push_back({id, entry.status, nullptr});
    report.vanished.push_back(id);
  }
  return changes;
}

void Baseline::apply(const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    if (change.result == nullptr || change.result->status == Status::pass) {
      entries_.erase(change.id);
    } else {
      Entry& entry = entries_[change.id];
      entry.status = change.result->status;
      entry.reason = printable(change.result->reason);
    }
  }
}

}  // namespace assay::reports
