// The text of a dialect's attribute or type, which MLIR keeps unread, as tokens that nest by their brackets.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/ir/attribute.h"

namespace assay::ir {

// A word or number, a "string", a @symbol, one other character, `->`, or a pair of brackets with what they hold.
struct Term {
  bool isGroup(char opening) const { return text.size() > 1 && text.front() == opening; }
  bool isString() const { return isGroup('"'); }
  bool isSymbol() const { return isGroup('@'); }

  // What a string holds or a symbol names, with MLIR's escapes read; else the text.
  std::string name() const;
  // Ill-formed unless it is one.
  int64_t integer() const;

  std::string_view text;  // as it was written
  std::vector<Term> inside;
};
using Terms = std::span<const Term>;

// They point into the text. A bracket without its partner is a character like any other.
std::vector<Term> termsOf(std::string_view text);

// What the brackets after the name of a dialect's attribute hold, as in #dialect.name<...>; nothing for MLIR's own
// attributes. It is read once, and is valid while the module lives.
Terms bodyOf(const Attribute& attribute);

// "!stablehlo.future" for !stablehlo.future<...>.
std::string_view nameOf(const Type& type);

// What the commas separate.
std::vector<Terms> itemsOf(Terms terms);

// What follows `name =` in the item that starts so.
std::optional<Terms> entryOf(Terms terms, std::string_view name);

// From the first to the last, as it was written.
std::string_view textOf(Terms terms);

}  // namespace assay::ir
