#include "interpreter/exec/printout.h"

#include <array>
#include <charconv>

#include "interpreter/exec/steering.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/scalar.h"

namespace assay {

void Printout::addNumber(std::string text, Tensor value, Mark mark) {
  value.setMarks(coversShape(mark) ? loosened(mark) : mark);
  pieces_.push_back(
      {PrintedPiece::Kind::number, isOpen(mark) ? std::string(kOpenText) : std::move(text), std::move(value)});
}

void Printout::addReal(const Tensor& x, int64_t at) {
  constexpr int kDigits = 6;
  std::array<char, 32> text{};
  char* end =
      std::to_chars(text.begin(), text.end(), elementAt<double>(x, at), std::chars_format::general, kDigits).ptr;
  addNumber({text.data(), end}, math::takeElement(x, at), x.markAt(at));
}

void Printout::addInteger(const Tensor& x, int64_t at, bool isSigned) {
  const int bits = x.type().bits();
  if (bits > 64) unsupported("printing integers of over 64 bits is not supported");
  const uint64_t word = math::zeroExtended(elementAt<uint64_t>(x, at), bits);
  const int64_t value = isSigned ? math::signExtended(word, bits) : static_cast<int64_t>(word);
  addNumber(isSigned ? std::to_string(value) : std::to_string(word), Tensor::scalar(value), x.markAt(at));
}

void Printout::addCharacter(const Tensor& x, int64_t at) {
  const auto value = elementAt<int8_t>(x, at);
  addNumber(std::string(1, static_cast<char>(value)), Tensor::scalar<int64_t>(value), x.markAt(at));
}

void Printout::send(Context& context) {
  const Mark condition = context.sawUnspecified ? steeringMark(context) : Mark::defined;
  if (isOpen(condition)) pieces_ = {{PrintedPiece::Kind::open, concat(kOpenText, "\n")}};
  std::string text;
  for (PrintedPiece& piece : pieces_) {
    if (piece.value) addMark(piece.value, loosened(condition));
    text += piece.text;
  }
  context.print(text);
  if (auto* listener = dynamic_cast<PrintListener*>(context.options().observer)) listener->onPrint(pieces_);
}

}  // namespace assay
