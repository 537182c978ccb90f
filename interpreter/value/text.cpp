#include "interpreter/value/text.h"

#include <array>
#include <charconv>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace assay {

void appendText(std::string& out, std::string_view text) { out += text; }

void appendText(std::string& out, double number) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

void appendText(std::string& out, std::span<const int64_t> numbers) {
  out += '[';
  for (size_t i = 0; i < numbers.size(); ++i) out += (i == 0 ? "" : ", ") + std::to_string(numbers[i]);
  out += ']';
}

std::string concatPieces(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.appendTo(out);
  return out;
}

std::string counted(size_t count, std::string_view noun) { return concat(count, " ", noun, count == 1 ? "" : "s"); }

std::string quoted(std::string_view bytes) {
  std::string out = "\"";
  llvm::raw_string_ostream stream(out);
  llvm::printEscapedString(bytes, stream);
  return out + '"';
}

}  // namespace assay
