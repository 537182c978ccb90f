// Reads the tokens of XLA's HLO text in turn, past blanks and comments.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "interpreter/value/error.h"
#include "interpreter/value/shape.h"

namespace assay::ir::hlo {

class Scanner {
 public:
  explicit Scanner(llvm::StringRef text) : rest_(text) {}

  // From the next token on.
  llvm::StringRef rest();
  bool atEnd() { return rest().empty(); }
  // Whether the very next character is this one.
  bool touches(char c) const { return rest_.starts_with(llvm::StringRef(&c, 1)); }

  bool take(llvm::StringRef symbol);
  void expect(llvm::StringRef symbol);
  bool takeWord(llvm::StringRef word);
  // A name, a keyword or a number, without the % of a name.
  llvm::StringRef word();
  int64_t integer();
  // `{1, 2}`
  Ints integers();
  // Up to a blank, a comma or a closing bracket that is in no brackets or string of its own.
  llvm::StringRef value();
  void skipLine() { rest_ = rest_.split('\n').second; }

  // Calls `item` for what the commas separate, up to and past `close`.
  template <class Item>
  void list(llvm::StringRef close, Item item) {
    if (take(close)) return;
    item();
    while (take(",")) item();
    expect(close);
  }

  [[noreturn]] void refuse(std::string_view expected);

 private:
  llvm::StringRef rest_;
};

// What a string in quotes holds; any other value as it is.
std::string unquoted(llvm::StringRef value);

}  // namespace assay::ir::hlo
