#include "interpreter/read/hex_booleans.h"

#include <algorithm>
#include <optional>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace assay::ir {
namespace {

bool consume(llvm::StringRef& text, llvm::StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

// The number of elements, if the text starts with `"> : tensor<...xi1>`.
std::optional<uint64_t> booleanCount(llvm::StringRef text) {
  for (const char* token : {"\"", ">", ":", "tensor", "<"}) {
    if (!consume(text, token)) return std::nullopt;
  }
  uint64_t count = 1;
  for (uint64_t size = 0; !consume(text, "i1"); count = llvm::SaturatingMultiply(count, size)) {
    if (text.consumeInteger(10, size) || !consume(text, "x")) return std::nullopt;
  }
  return consume(text, ">") || consume(text, ",") ? std::optional(count) : std::nullopt;
}

}  // namespace

void packHexBooleans(std::string& text) {
  constexpr std::string_view kOpening = "dense<\"0x";
  for (size_t at = text.find(kOpening); at != std::string::npos; at = text.find(kOpening, at)) {
    const size_t start = at + kOpening.size();
    at = std::min(text.find('"', start), text.size());
    const llvm::StringRef digits = llvm::StringRef(text).slice(start, at);
    const std::optional<uint64_t> count = booleanCount(llvm::StringRef(text).substr(at));
    std::string bytes;
    if (!count || digits.size() % 2 != 0 || !llvm::tryGetFromHex(digits, bytes)) continue;

    std::string packed;
    if (bytes == "\x01" && *count > 8) {
      packed = "\xFF";  // a splat of true
    } else if (bytes.size() == *count) {
      packed.resize((bytes.size() + 7) / 8);
      for (size_t i = 0; i < bytes.size(); ++i) {
        if (bytes[i] != 0) packed[i / 8] = static_cast<char>(packed[i / 8] | 1 << i % 8);
      }
    } else {
      continue;
    }
    std::string replacement = llvm::toHex(packed) + '"';
    replacement.resize(digits.size() + 1, ' ');
    text.replace(start, replacement.size(), replacement);
  }
}

}  // namespace assay::ir
