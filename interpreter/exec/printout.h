// What an op with Fact::printsValues writes to standard output: text, and the numbers that it spells.
#pragma once

#include "interpreter/exec/context.h"

namespace assay {

// Stands in the text for what is left open, so that no check on the text can take it for a value.
inline constexpr std::string_view kOpenText = "<?>";

struct PrintedPiece {
  enum class Kind : uint8_t {
    text,
    number,
    aside,  // an address or a layout, which two right programs need not share
    open,   // whether anything is printed here is left open
  };

  Kind kind;
  std::string text;
  Tensor value;  // of a number: an i64 or a real scalar, with its mark
};

// An observer that is one of these too hears what the run prints.
class PrintListener {
 public:
  virtual ~PrintListener() = default;
  virtual void onPrint(std::span<const PrintedPiece> pieces) = 0;
};

class Printout {
 public:
  void addText(std::string text) { pieces_.push_back({PrintedPiece::Kind::text, std::move(text)}); }
  void addAside(std::string text) { pieces_.push_back({PrintedPiece::Kind::aside, std::move(text)}); }
  // An element, as C's `%g`, `%d`, `%u` or `%c` spells it.
  void addReal(const Tensor& x, int64_t at);
  void addInteger(const Tensor& x, int64_t at, bool isSigned);
  void addCharacter(const Tensor& x, int64_t at);

  void send(Context& context);

 private:
  void addNumber(std::string text, Tensor value, Mark mark);

  std::vector<PrintedPiece> pieces_;
};

}  // namespace assay
