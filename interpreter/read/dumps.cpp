#include "interpreter/read/dumps.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

namespace assay::ir {
namespace {

bool startsWith(llvm::StringRef line, const RE2& pattern, std::string_view* part = nullptr) {
  std::array<re2::StringPiece, 2> found;
  const int wanted = part == nullptr ? 0 : 2;
  if (!pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::ANCHOR_START, found.data(), wanted)) return false;
  if (part != nullptr) *part = {found[1].data(), found[1].size()};
  return true;
}

// Reads a log line by line. Only the ops at the top of a dump start in the first column.
class LogReader {
 public:
  void read(llvm::StringRef line) {
    static const RE2 kBanner(R"(// (?:-----//|\*\*\*) (IR Dump .*?) (?://----- //|\*\*\*))", RE2::Latin1);
    static const RE2 kModule(R"((?:(?:builtin\.)?module[ {]|"builtin\.module"))", RE2::Latin1);
    static const RE2 kAlias(R"([#!][\w$-]+ = )", RE2::Latin1);
    static const RE2 kOp(R"re(\w+\.[\w.]+ |"\w+\.[\w.]+"\()re", RE2::Latin1);
    static const RE2 kOtherCode(R"(\s|$|//|[}^%]|\{-#|#-\})", RE2::Latin1);
    static const RE2 kSymbol(R"re(.*?(?:@|sym_name = )("[^"]*"|[\w$.-]+))re", RE2::Latin1);

    if (std::string_view title; startsWith(line, kBanner, &title)) {
      hasBanner_ = true;
      return open(title, line);
    }
    const bool isModule = startsWith(line, kModule);
    const bool isOp = isModule || startsWith(line, kOp);
    if (startsWith(line, kAlias)) {
      if (aliases_ == nullptr && (afterBlank_ || !isOpen_)) aliases_ = line.data();
    } else if (isOpen_ ? isModule && hasOp_ : isOp) {
      openUntitled(line);
    } else if (isOp) {
      aliases_ = nullptr;
    } else if (afterBlank_ && !startsWith(line, kOtherCode)) {
      isOpen_ = false;
      aliases_ = nullptr;
    }
    afterBlank_ = line.trim().empty();
    if (!isOpen_) return;
    Dump& dump = dumps_.back();
    dump.text = {dump.text.begin(), line.end()};
    if (isOp && !hasOp_ && !isModule && !startsWith(line, kSymbol, &dump.symbol)) dump.symbol = line;
    hasOp_ = hasOp_ || isOp;
  }

  std::vector<Dump> finish() {
    dropIfEmpty();
    return hasBanner_ ? std::move(dumps_) : std::vector<Dump>();
  }

 private:
  void dropIfEmpty() {
    if (!hasOp_ && !dumps_.empty()) dumps_.pop_back();
  }

  void open(std::string_view title, llvm::StringRef line) {
    dropIfEmpty();
    dumps_.push_back({title, "", line});
    isOpen_ = true;
    hasOp_ = afterBlank_ = false;
    aliases_ = nullptr;
  }

  // What the tool itself prints has no banner, and starts with its aliases.
  void openUntitled(llvm::StringRef line) {
    const char* start = aliases_ == nullptr ? line.data() : aliases_;
    if (isOpen_) dumps_.back().text = {dumps_.back().text.begin(), start};
    open("", std::string_view(start, line.end()));
  }

  std::vector<Dump> dumps_;
  bool hasBanner_ = false;
  bool isOpen_ = false;  // whether the last dump goes on
  bool hasOp_ = false;
  bool afterBlank_ = false;
  const char* aliases_ = nullptr;  // the start of the definitions just read, if they stand apart from what is above
};

// The dumps alone, each on its own lines of the log.
std::string inPlace(std::string_view log, const std::vector<std::string_view>& texts) {
  std::string kept;
  const char* from = log.data();
  for (const std::string_view text : texts) {
    kept.append(std::count(from, text.begin(), '\n'), '\n').append(text);
    from = text.end();
  }
  return kept;
}

}  // namespace

std::vector<Dump> dumpsOfLog(std::string_view log) {
  if (log.find("IR Dump ") == std::string_view::npos) return {};
  LogReader reader;
  for (const llvm::StringRef line : llvm::split(log, '\n')) reader.read(line);
  return reader.finish();
}

LastDumps::LastDumps(std::string_view log, const std::vector<Dump>& dumps) {
  std::set<std::string_view> seen;
  std::vector<std::string_view> texts;
  for (const Dump& dump : llvm::reverse(dumps)) {
    if (dump.symbol.empty()) {
      module = inPlace(log, {dump.text});
      break;
    }
    if (seen.insert(llvm::StringRef(dump.symbol).trim('"')).second) texts.push_back(dump.text);
  }
  std::ranges::reverse(texts);
  functions = inPlace(log, texts);
}

}  // namespace assay::ir
