// The literals of HLO's constants. Their elements are in row-major order, whatever the layout.
#include <charconv>
#include <cstring>

#include <llvm/ADT/APFloat.h>

#include "interpreter/read/hlo/syntax.h"
#include "interpreter/value/cause.h"

namespace assay::ir::hlo {
namespace {

class Literal {
 public:
  explicit Literal(llvm::StringRef text) : scanner_(text) {}

  // Each array in a tuple has its type before it.
  Tensors all(const Arrays& type) {
    Tensors values;
    for (const Array& leaf : type.leaves) {
      if (!type.memberEnds.empty()) {
        skipPunctuation();
        parseType(scanner_);
      }
      values.push_back(array(leaf));
    }
    if (type.leaves.empty() || !type.memberEnds.empty()) skipPunctuation();
    if (!scanner_.atEnd()) scanner_.refuse("the end of the constant");
    return values;
  }

 private:
  void skipPunctuation() {
    while (scanner_.take("(") || scanner_.take(")") || scanner_.take(",")) continue;
  }

  Tensor array(const Array& type) {
    if (scanner_.take("{...}") || scanner_.take("...")) {
      throwError(ErrorKind::invalid, Cause::elided,
                 {"XLA left this constant's data out of the dump; add --xla_dump_large_constants=true to XLA_FLAGS"});
    }
    if (!type.element.is(kBoolean | kNumeric)) unsupported("constants of type ", type.element, " are not supported");
    verify(std::cmp_less_equal(elementCount(type.shape), scanner_.rest().size()), "the constant has too few elements");
    Tensor tensor(type.element, type.shape);
    next_ = static_cast<char*>(tensor.mutableData());
    elements(type.element, type.shape);
    return tensor;
  }

  void elements(ElementType type, std::span<const int64_t> shape) {
    if (shape.empty()) return element(type);
    scanner_.expect("{");
    for (int64_t i = 0; i < shape[0]; ++i) {
      if (i > 0) scanner_.expect(",");
      elements(type, shape.subspan(1));
    }
    scanner_.expect("}");
  }

  void element(ElementType type) {
    if (type.is(kComplex)) {
      for (const char* before : {"(", ","}) {
        scanner_.expect(before);
        element(type.component());
      }
      return scanner_.expect(")");
    }
    const uint64_t bits = type.is(kReal) ? real(type) : integer(type);
    std::memcpy(next_, &bits, type.bytes());
    next_ += type.bytes();
  }

  uint64_t integer(ElementType type) {
    const llvm::StringRef word = scanner_.word();
    if (type == dtype::i1 && (word == "true" || word == "false")) return word == "true" ? 1 : 0;
    if (int64_t negative = 0; word[0] == '-' && !word.getAsInteger(10, negative) && negative >= type.lowestInteger())
      return negative;
    uint64_t number = 0;
    verify(!word.getAsInteger(10, number) && number <= type.highestInteger(), word, " is no ", type);
    return number;
  }

  // A NaN may have the bits of its significand after it, as in nan(0x1).
  uint64_t real(ElementType type) {
    const llvm::StringRef word = scanner_.word();
    double number = 0;
    const auto [end, code] = std::from_chars(word.begin(), word.end(), number);
    verify(code == std::errc() && end == word.end(), word, " is no ", type);
    llvm::APFloat value(number);
    if (value.isNaN() && !llvm::APFloat::semanticsHasNaN(type.semantics())) invalid(type, " has no NaN");
    if (value.isNegative() && !llvm::APFloat::semanticsHasSignedRepr(type.semantics())) {
      verify(value.isNaN(), word, " is no ", type);
      value.clearSign();
    }
    bool isInexact = false;
    value.convert(type.semantics(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
    const uint64_t bits = value.bitcastToAPInt().getZExtValue();
    if (!value.isNaN() || !scanner_.take("(")) return bits;
    const uint64_t significand = (uint64_t{1} << (type.precision() - 1)) - 1;
    uint64_t payload = 0;
    verify(!scanner_.word().getAsInteger(0, payload) && payload > 0 && payload <= significand, "a NaN has bad bits");
    scanner_.expect(")");
    return (bits & ~significand) | payload;
  }

  Scanner scanner_;
  char* next_ = nullptr;
};

}  // namespace

Tensors parseConstant(llvm::StringRef literal, const Arrays& type) { return Literal(literal).all(type); }

}  // namespace assay::ir::hlo
