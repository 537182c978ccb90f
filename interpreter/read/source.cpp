#include "interpreter/read/source.h"

#include <algorithm>
#include <utility>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "interpreter/read/foreign.h"
#include "interpreter/value/file.h"
#include "interpreter/value/tensor.h"

namespace assay::ir {
namespace {

// MLIR takes quadratic time on digits and on dimensions, and memory in proportion to the other two.
constexpr size_t kMostDigits = 1100;  // an f64 written out in full has 1,074 decimals
constexpr int64_t kMostDimensions = 4096;
constexpr uint64_t kMostResults = 1 << 20;
constexpr uint64_t kWidestInteger = 1 << 16;

constexpr int64_t kAliasShareOfFile = 1024;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$' || c == '?'; }

// MLIR overflows the stack, or takes hours, on some short texts. This knows just enough of its tokens to find them.
class TextScreen {
 public:
  explicit TextScreen(const Source& source) : source_(source), text_(source.text) {}

  void run() {
    while (at_ < text_.size()) {
      start_ = at_;
      const char c = text_[at_++];
      if (c == '"') {
        skipString();
        if (text_.substr(at_).starts_with("(")) endDefinition();
      } else if (c == '/' && take('/')) {
        at_ = std::min(text_.find_first_of("\n\r", at_), text_.size());
      } else if (c == '#' || c == '!') {
        alias();
      } else if (c == '%' || c == '@' || c == '^') {
        takeWord();
        if (c == '%') endDefinition();
      } else if (isWordCharacter(c)) {
        word(takeWord());
      } else if (c != '-' || !take('>')) {
        punctuation(c);
      }
    }
  }

 private:
  // What an alias stands for, with the aliases in it written out.
  struct Extent {
    int64_t depth = 0;
    int64_t bytes = 0;
  };

  template <class... Pieces>
  [[noreturn]] void refuse(ErrorKind kind, const Pieces&... message) const {
    const std::string_view before = text_.take_front(start_);
    throw Error(kind, concat(message...),
                {source_.file, source_.firstLine + static_cast<int>(std::ranges::count(before, '\n')),
                 static_cast<int>(start_ - (before.rfind('\n') + 1)) + 1});
  }

  bool take(char c) {
    const bool found = at_ < text_.size() && text_[at_] == c;
    if (found) ++at_;
    return found;
  }

  llvm::StringRef takeWord() {
    while (at_ < text_.size() && isWordCharacter(text_[at_])) ++at_;
    return text_.slice(start_, at_);
  }

  // A hex constant is most of a model's text, and has no escapes.
  void skipString() {
    const size_t quote = text_.find('"', at_);
    const std::string_view body = text_.slice(at_, quote);
    if (body.find('\\') == std::string_view::npos && body.find('\n') == std::string_view::npos) at_ += body.size();
    while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n') at_ += text_[at_] == '\\' ? 2 : 1;
    ++at_;
  }

  void reach(int64_t below) {
    const int64_t depth = std::ssize(open_) + below;
    if (depth > nestingLimit())
      refuse(ErrorKind::limit, "the text nests deeper than the limit of ", nestingLimit(), " (--max-nesting)");
    if (defined_ != nullptr) defined_->depth = std::max(defined_->depth, depth);
  }

  // Called where an op may start.
  void endDefinition() {
    if (open_.empty()) defined_ = nullptr;
  }

  void punctuation(char c) {
    if (c == '(' || c == '[' || c == '{' || (c == '<' && !take('='))) {
      open_ += c;
      reach(operators_);
    } else if (c == ')' || c == ']' || c == '}' || (c == '>' && open_.ends_with('<'))) {
      if (!open_.empty()) open_.pop_back();
      if (std::ssize(open_) <= affineDepth_) affineDepth_ = -1;
      if (affineDepth_ < 0) operators_ = 0;
      if (open_.empty() && defined_ != nullptr) defined_->bytes += at_ - std::exchange(counted_, at_);
    } else if (c == ',') {
      operators_ = 0;
    } else if (affineDepth_ >= 0 && (c == '-' || c == '+' || c == '*')) {
      reach(++operators_);
    }
  }

  void word(llvm::StringRef text) {
    if (text == "affine_map" || text == "affine_set") affineDepth_ = std::ssize(open_);
    if (affineDepth_ >= 0 && (text == "mod" || text.ends_with("div"))) reach(++operators_);
    if (text == "module" || (llvm::isAlpha(text[0]) && text.contains('.'))) endDefinition();
    if (text.size() > kMostDigits && !llvm::isAlpha(text[0])) longNumber(text);
    if (text.size() > 5 && llvm::isDigit(text.back())) integerType(text.substr(text.rfind('x') + 1));
  }

  void longNumber(llvm::StringRef text) const {
    const auto rank = static_cast<int64_t>(text.count('x'));
    if (rank > std::max(kMostDimensions, tensorLimits().rank))
      refuse(ErrorKind::limit, "rank ", rank, " exceeds the limit of ", tensorLimits().rank, " (--max-rank)");
    for (const llvm::StringRef number : llvm::split(text, 'x')) {
      if (number.size() > kMostDigits) refuse(ErrorKind::limit, "a number has more than ", kMostDigits, " digits");
    }
  }

  void integerType(llvm::StringRef text) const {
    uint64_t bits = 0;
    if ((text.consume_front("i") || text.consume_front("si") || text.consume_front("ui")) &&
        !text.getAsInteger(10, bits) && bits > kWidestInteger) {
      refuse(ErrorKind::unsupported, "integers of ", bits, " bits are not supported");
    }
  }

  void alias() {
    while (at_ < text_.size() && (isWordCharacter(text_[at_]) || text_[at_] == '-')) ++at_;
    if (text_.substr(at_ - 1).starts_with("->")) --at_;
    const llvm::StringRef name = text_.slice(start_, at_);
    if (llvm::StringRef rest = text_.substr(at_).ltrim(); open_.empty() && rest.consume_front("=")) {
      // Passes build locations that are deep and share much, and nothing here walks them.
      defined_ = rest.ltrim().starts_with("loc") ? nullptr : &aliases_[name];
      counted_ = at_;
    } else if (const auto found = aliases_.find(name); found != aliases_.end()) {
      use(found->second);
    } else if (uint64_t result = 0;
               !name.drop_front().consumeInteger(10, result) && result > kMostResults + text_.size()) {
      refuse(ErrorKind::invalid, "no op has a result ", result);
    }
  }

  void use(Extent used) {
    reach(used.depth);
    if (defined_ == nullptr) return;
    defined_->bytes += used.bytes;
    const int64_t most = static_cast<int64_t>(text_.size()) + fileSizeLimit() / kAliasShareOfFile;
    if (defined_->bytes > most)
      refuse(ErrorKind::limit, "an alias stands for more than the limit of ", most, " bytes (--max-file-bytes)");
  }

  const Source& source_;
  llvm::StringRef text_;
  size_t start_ = 0;  // of the token
  size_t at_ = 0;
  std::string open_;  // the brackets

  // Each operator of an affine expression nests it one deeper.
  int64_t affineDepth_ = -1;
  int64_t operators_ = 0;

  llvm::StringMap<Extent> aliases_;
  Extent* defined_ = nullptr;  // the alias whose definition is being read
  size_t counted_ = 0;         // how far its own bytes have been counted
};

}  // namespace

int64_t& nestingLimit() {
  static int64_t depth = 1000;
  return depth;
}

void screenText(const Source& source) {
  refuseForeignFormat(source);
  TextScreen(source).run();
}

}  // namespace assay::ir
