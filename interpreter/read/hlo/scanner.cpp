#include "interpreter/read/hlo/scanner.h"

#include <llvm/ADT/StringExtras.h>

namespace assay::ir::hlo {
namespace {

constexpr size_t kTextShown = 20;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '-' || c == '+'; }

}  // namespace

llvm::StringRef Scanner::rest() {
  for (rest_ = rest_.ltrim(); rest_.starts_with("/*") || rest_.starts_with("//"); rest_ = rest_.ltrim())
    rest_ = rest_.split(rest_[1] == '*' ? "*/" : "\n").second;
  return rest_;
}

bool Scanner::take(llvm::StringRef symbol) {
  rest();
  return rest_.consume_front(symbol);
}

void Scanner::expect(llvm::StringRef symbol) {
  if (!take(symbol)) refuse(concat("'", symbol, "'"));
}

bool Scanner::takeWord(llvm::StringRef word) { return rest().take_while(isWordCharacter) == word && take(word); }

llvm::StringRef Scanner::word() {
  take("%");
  const llvm::StringRef found = rest_.take_while(isWordCharacter);
  if (found.empty()) refuse("a name or a number");
  rest_ = rest_.drop_front(found.size());
  return found;
}

int64_t Scanner::integer() {
  rest();
  int64_t number = 0;
  if (rest_.consumeInteger(10, number)) refuse("an integer");
  return number;
}

Ints Scanner::integers() {
  Ints numbers;
  expect("{");
  list("}", [&] { numbers.push_back(integer()); });
  return numbers;
}

llvm::StringRef Scanner::value() {
  const llvm::StringRef text = rest();
  size_t end = 0;
  int64_t depth = 0;
  for (bool isInString = false; end < text.size(); ++end) {
    const char c = text[end];
    if (c == '"') {
      isInString = !isInString;
    } else if (isInString) {
      end += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[' || c == '(') {
      ++depth;
    } else if (c == '}' || c == ']' || c == ')') {
      if (depth == 0) break;
      --depth;
    } else if (depth == 0 && (c == ',' || llvm::isSpace(c))) {
      break;
    }
  }
  rest_ = text.substr(end);
  if (depth > 0) refuse("a closing bracket");
  if (end == 0) refuse("a value");
  return text.take_front(end);
}

void Scanner::refuse(std::string_view expected) {
  if (atEnd()) invalid("the text ends where it needs ", expected);
  invalid("expected ", expected, ", got ", quoted(rest_.take_front(kTextShown).split('\n').first));
}

std::string unquoted(llvm::StringRef value) {
  if (!value.consume_front("\"")) return value.str();
  value.consume_back("\"");
  std::string text;
  for (size_t i = 0; i < value.size(); ++i) {
    if (value[i] != '\\' || i + 1 == value.size()) {
      text += value[i];
    } else if (uint8_t code = 0; !value.substr(++i, 3).getAsInteger(8, code)) {
      text += static_cast<char>(code);
      i += 2;
    } else {
      const size_t control = std::string_view("nrt").find(value[i]);
      text += control == std::string_view::npos ? value[i] : "\n\r\t"[control];
    }
  }
  return text;
}

}  // namespace assay::ir::hlo
