// Builds messages from mixed pieces: concat("axis ", 3, " of ", shape).
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace assay {

// A type joins in by overloading appendText in its own namespace.
void appendText(std::string& out, std::string_view text);
void appendText(std::string& out, double number);
void appendText(std::string& out, std::span<const int64_t> numbers);
template <std::integral T>
void appendText(std::string& out, T number) {
  out += std::to_string(number);
}

// A reference to anything printable. Nothing is formatted until the message is needed.
class Piece {
 public:
  Piece(const char* text)
      : value_(text), append_([](std::string& out, const void* value) { out += static_cast<const char*>(value); }) {}
  template <class T>
  Piece(const T& printable)
      : value_(&printable),
        append_([](std::string& out, const void* value) { appendText(out, *static_cast<const T*>(value)); }) {}

  void appendTo(std::string& out) const { append_(out, value_); }

 private:
  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string concatPieces(std::initializer_list<Piece> pieces);

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  return concatPieces({Piece(pieces)...});
}

// "1 operand", "2 operands".
std::string counted(size_t count, std::string_view noun);

// Bytes as an MLIR string literal, quotes included.
std::string quoted(std::string_view bytes);

}  // namespace assay
