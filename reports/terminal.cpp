#include "reports/terminal.h"

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "reports/gate.h"

namespace assay::reports {
namespace {

constexpr size_t kRanked = 15;
constexpr size_t kBarWidth = 30;
constexpr std::array kWorstFirst{Status::fail,  Status::crash,       Status::invalid,
                                 Status::limit, Status::unsupported, Status::inconclusive};

std::string indented(std::string_view text) {
  std::string out;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    out += "  " + printable(text.substr(start, end - start)) + "\n";
    start = end + 1;
  }
  return out;
}

std::string ranking(const std::string& title, const std::map<std::string, int64_t>& counts) {
  if (counts.empty()) return "";
  std::vector<std::pair<std::string, int64_t>> rows(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, std::greater(), &std::pair<std::string, int64_t>::second);
  std::string text = title + ":\n";
  for (size_t i = 0; i < rows.size() && i < kRanked; ++i) {
    const std::string count = std::to_string(rows[i].second);
    text += std::string(8 - std::min<size_t>(count.size(), 8), ' ') + count + "  " + printable(rows[i].first) + "\n";
  }
  if (rows.size() > kRanked) text += "          and " + std::to_string(rows.size() - kRanked) + " more\n";
  return text;
}

// A reason without the numbers, shapes and types that set it apart from others of its kind.
std::string generalized(std::string_view reason) {
  std::string text;
  int depth = 0;
  for (size_t at = 0; at < reason.size(); ++at) {
    const char c = reason[at];
    if (c == '<' || c == '[') {
      if (depth++ == 0) text += c == '<' ? "<...>" : "[...]";
    } else if (depth > 0) {
      depth -= c == '>' || c == ']' ? 1 : 0;
    } else if (c == '@') {
      at = std::min(reason.find(' ', at), reason.size()) - 1;
      text += "@...";
    } else if (std::isdigit(static_cast<unsigned char>(c)) == 0 || (!text.ends_with(' ') && !text.ends_with(" N"))) {
      text += c;
    } else if (text.ends_with(' ')) {
      text += 'N';
    }
  }
  return text;
}

}  // namespace

std::string Palette::paint(Status status, std::string_view text) const {
  if (!coloured) return std::string(text);
  const bool bad = status == Status::fail || status == Status::crash || status == Status::invalid;
  const char* code = status == Status::pass ? "32" : status == Status::skipped ? "2" : bad ? "1;31" : "33";
  return std::string("\033[") + code + "m" + std::string(text) + "\033[0m";
}

std::string printable(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    std::array<char, 8> spelled{c};
    if (std::iscntrl(byte) != 0 && c != '\t') std::snprintf(spelled.data(), spelled.size(), "\\%02X", byte);
    out += spelled.data();
  }
  return out;
}

std::string caseText(const CaseResult& result, Palette palette) {
  std::string label(statusName(result.status));
  std::ranges::transform(label, label.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
  return palette.paint(result.status, label) + " " + printable(result.id) + "\n" +
         indented(result.detail.empty() ? result.reason : result.detail);
}

std::string problemsText(const Report& report, Palette palette) {
  std::string text;
  for (const Status status : kWorstFirst) {
    for (const CaseResult& result : report.cases) {
      if (result.status == status) text += caseText(result, palette);
    }
  }
  return text;
}

std::string changesText(const std::vector<Change>& changes, Palette palette) {
  if (changes.empty()) return "No change from the baseline.\n";
  std::string text =
      std::to_string(changes.size()) + (changes.size() == 1 ? " change" : " changes") + " from the baseline:\n";
  std::string diagnostics;
  for (const auto& [id, expected, expectedManner, result, isListed] : changes) {
    std::string now = result == nullptr ? "vanished" : palette.paint(result->status, statusName(result->status));
    const bool keepsStatus = result != nullptr && result->status == expected;
    if (keepsStatus) now += " in another way";
    text +=
        "  " + std::string(isListed ? statusName(expected) : "unlisted") + " -> " + now + ": " + printable(id) + "\n";
    if (keepsStatus)
      text += concat("    was: ", printable(expectedManner), "\n    now: ", printable(result->manner), "\n");
    if (result != nullptr && result->status != Status::pass) diagnostics += caseText(*result, palette);
  }
  return text + diagnostics;
}

std::string remarksText(const Report& report) {
  std::map<std::string, int64_t> warnings;
  std::map<std::string, int64_t> skipped;
  std::map<std::string, int64_t> missed;
  for (const CaseResult& result : report.cases) {
    for (const std::string& warning : result.warnings) ++warnings[warning];
    if (result.status == Status::skipped) ++(isRed(result) ? missed : skipped)[result.reason];
  }
  std::string text;
  for (const auto& [warning, count] : warnings)
    text += printable(warning) + (count == 1 ? "\n" : concat(" (", count, " cases)\n"));
  return text + ranking("Skipped", skipped) + ranking("Skipped, which turns the gate red", missed);
}

std::string causesText(const Report& report) {
  std::string text;
  std::map<std::string, int64_t> missing;
  for (const Status status : kWorstFirst) {
    std::map<std::string, int64_t> causes;
    for (const CaseResult& result : report.cases) {
      if (result.status != status) continue;
      if (status == Status::unsupported && !result.op.empty()) {
        ++missing[result.op];
      } else {
        ++causes[generalized(result.reason)];
      }
    }
    text += ranking("Causes of " + std::string(statusName(status)), causes);
  }
  return text + ranking("Missing ops", missing);
}

std::string totalText(const Report& report, Palette palette) {
  std::string text = std::to_string(report.cases.size()) + (report.cases.size() == 1 ? " case" : " cases");
  const auto counts = report.counts();
  const char* separator = ": ";
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    text += separator +
            palette.paint(static_cast<Status>(i), std::to_string(counts[i]) + " " + std::string(kStatusNames[i]));
    separator = ", ";
  }
  std::array<char, 32> time{};
  std::snprintf(time.data(), time.size(), " in %.2f s", report.seconds);
  return text + time.data() + (report.partial ? " (partial: the run was interrupted)\n" : "\n");
}

std::string progressText(size_t done, size_t all, std::string_view what) {
  const size_t filled = all == 0 ? kBarWidth : done * kBarWidth / all;
  return concat("\r[", std::string(filled, '#'), std::string(kBarWidth - filled, '-'), "] ", done, "/", all, " ", what,
                "\033[K");
}

std::string progressText(size_t filesDone, size_t files, int64_t cases, int64_t problems) {
  return progressText(filesDone, files, concat("files, ", cases, " cases, ", problems, " not passing"));
}

}  // namespace assay::reports
