#include "interpreter/ir/terms.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/ir/bridge.h"

namespace assay::ir {
namespace {

constexpr std::string_view kOpenings = "<[({";
constexpr std::string_view kClosings = ">])}";

// Terms are walked and freed by recursion, so brackets that lie deeper make no group.
constexpr size_t kDeepestGroup = 1000;

size_t stringLength(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

size_t wordLength(std::string_view text) {
  const auto isPart = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("_.$+-?#!").contains(c); };
  const llvm::StringRef word = llvm::StringRef(text).take_while(isPart);
  return word.size() - (word.ends_with("-") && text.substr(word.size()).starts_with('>') ? 1 : 0);
}

size_t tokenLength(std::string_view text) {
  if (text.starts_with("->")) return 2;
  if (text.starts_with('"')) return stringLength(text);
  if (text.starts_with("@\"")) return 1 + stringLength(text.substr(1));
  return text.starts_with('@') ? 1 + wordLength(text.substr(1)) : std::max<size_t>(wordLength(text), 1);
}

}  // namespace

std::string Term::name() const {
  llvm::StringRef rest = isSymbol() ? text.substr(1) : text;
  if (!rest.consume_front("\"")) return rest.str();
  rest.consume_back("\"");
  std::string bytes;
  for (; !rest.empty(); rest = rest.drop_front()) {
    uint8_t byte = rest.front();
    if (byte == '\\' && rest.size() > 2 && llvm::tryGetHexFromNibbles(rest[1], rest[2], byte)) {
      rest = rest.drop_front(2);
    } else if (rest.size() > 1 && rest.consume_front("\\")) {
      const size_t named = llvm::StringRef("nt").find(rest.front());
      byte = named == llvm::StringRef::npos ? rest.front() : "\n\t"[named];
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

int64_t Term::integer() const {
  int64_t value = 0;
  verify(!llvm::StringRef(text).getAsInteger(10, value), "expected an integer, got ", text);
  return value;
}

std::vector<Term> termsOf(std::string_view text) {
  std::vector<Term> terms;
  std::vector<size_t> open;  // the places of the brackets that wait for their partners
  for (llvm::StringRef rest = text; !(rest = rest.ltrim()).empty();) {
    if (rest.starts_with("//")) {
      rest = rest.split('\n').second;
      continue;
    }
    const std::string_view token = rest.take_front(tokenLength(rest));
    rest = rest.drop_front(token.size());
    if (!open.empty() && token[0] == kClosings[kOpenings.find(terms[open.back()].text[0])]) {
      const auto opening = terms.begin() + static_cast<int64_t>(open.back());
      opening->text = {opening->text.begin(), token.end()};
      opening->inside.assign(std::make_move_iterator(opening + 1), std::make_move_iterator(terms.end()));
      terms.erase(opening + 1, terms.end());
      open.pop_back();
      continue;
    }
    if (kOpenings.find(token[0]) != std::string_view::npos && open.size() < kDeepestGroup) open.push_back(terms.size());
    terms.push_back({token});
  }
  return terms;
}

Terms bodyOf(const Attribute& attribute) {
  const mlir::Attribute whole = unwrap(attribute);
  if (!whole || attribute.kind() != Attribute::Kind::dialect) return {};
  const auto [found, isNew] = ModuleData::of(whole.getContext()).terms.try_emplace(attribute.impl());
  if (isNew) {
    const auto opaque = mlir::dyn_cast<mlir::OpaqueAttr>(whole);
    found->second =
        termsOf(opaque ? opaque.getAttrData() : mlir::StringAttr::get(whole.getContext(), printed(whole)).strref());
  }
  return found->second.size() < 2 ? Terms() : found->second[1].inside;
}

std::string_view nameOf(const Type& type) { return llvm::StringRef(type.text).take_front(wordLength(type.text)); }

std::vector<Terms> itemsOf(Terms terms) {
  std::vector<Terms> items;
  while (!terms.empty()) {
    const size_t length = std::ranges::find(terms, ",", &Term::text) - terms.begin();
    items.push_back(terms.first(length));
    terms = terms.subspan(std::min(length + 1, terms.size()));
  }
  return items;
}

std::optional<Terms> entryOf(Terms terms, std::string_view name) {
  for (const Terms item : itemsOf(terms)) {
    if (item.size() > 2 && item[0].text == name && item[1].text == "=") return item.subspan(2);
  }
  return std::nullopt;
}

std::string_view textOf(Terms terms) {
  return terms.empty() ? std::string_view() : std::string_view(terms.front().text.begin(), terms.back().text.end());
}

}  // namespace assay::ir
