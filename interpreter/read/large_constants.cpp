#include "interpreter/read/large_constants.h"

#include <bit>
#include <charconv>
#include <cstring>

#include <llvm/Support/Process.h>
#include <mlir/IR/BuiltinDialect.h>
#include <re2/re2.h>
#include <sys/mman.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/weights.h"
#include "interpreter/math/cpu.h"

namespace assay::ir {
namespace {

constexpr size_t kLeastDigits = 256;

std::string resourceName(size_t index) { return concat("assay_constant_", index); }

// False if any is not a hex digit. The last step may overlap the one before.
bool decodeHex(std::string_view digits, uint8_t* bytes) {
  constexpr size_t kStep = 16;
  using Characters = math::Vector<uint8_t, kStep>;
  using Pairs = math::Vector<uint16_t, kStep / 2>;
  math::Vector<int8_t, kStep> wrong{};
  for (size_t at = 0; at < digits.size(); at += kStep) {
    at = std::min(at, digits.size() - kStep);
    Characters text;
    std::memcpy(&text, digits.data() + at, kStep);
    const auto isLetter = (text | 0x20) - 'a' < 6;
    wrong |= ~(isLetter | (text - '0' < 10));
    const auto pairs = std::bit_cast<Pairs>((text & 15) + std::bit_cast<Characters>(isLetter & 9));
    const auto packed = __builtin_convertvector(pairs << 4 | pairs >> 8, math::Vector<uint8_t, kStep / 2>);
    std::memcpy(bytes + at / 2, &packed, kStep / 2);
  }
  return __builtin_reduce_or(wrong) == 0;
}

// `rest` follows the digits. No value unless they are just the elements of a type whose width is whole bytes.
Tensor decodeConstant(std::string_view digits, std::string_view rest) {
  static const RE2 kType(R"("> : tensor<([\dx]+)x(?:b?f|u?i)(8|16|32|64)>)");
  re2::StringPiece after(rest.data(), rest.size());
  std::string dimensions;
  int bits = 0;
  if (digits.size() < kLeastDigits || !RE2::Consume(&after, kType, &dimensions, &bits)) return {};
  // Another op on this line would be reported at the wrong column.
  if (const size_t next = rest.find_first_of("%\n"); next != std::string_view::npos && rest[next] == '%') return {};
  const std::optional<Shape> shape = parseDimensions(dimensions, 'x');
  if (!shape || checkedMultiply(elementCount(*shape), bits / 4) != std::ssize(digits)) return {};
  Tensor elements = Tensor::uninitialized(ElementType::integer(bits, false), *shape);
  return decodeHex(digits, static_cast<uint8_t*>(elements.mutableData())) ? elements : Tensor();
}

// MLIR takes microseconds over a decimal, and a quantized model has one for each channel in each mention of a type.
// The bits of the same f64 are written over those that are long enough.
void spellScalesInHex(std::string& text) {
  if (text.find("!quant.") == std::string::npos) return;
  static const RE2 kScales(R"(!quant\.uniform<[iu]\d+(?:<-?\d+:\d+>)?:b?f\d+:\d+, \{)", RE2::Latin1);
  constexpr ptrdiff_t kLength = 18;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, kScales);) {
    for (char* at = text.data() + (rest.data() - text.data()); llvm::isDigit(at[0]) && at[1] == '.';) {
      double scale = 0;
      const auto [end, error] = std::from_chars(at, text.data() + text.size(), scale);
      const ptrdiff_t length = end - at;
      if (error == std::errc() && length >= kLength && (*end == ',' || *end == '}')) {
        const std::string bits = "0x" + llvm::utohexstr(std::bit_cast<uint64_t>(scale));
        std::ranges::copy(bits, std::fill_n(at, length - std::ssize(bits), ' '));
      }
      if (*end != ',') break;
      at += length + 1;
    }
  }
}

// They are read from the file again if they are needed.
void releasePages(std::string_view mapped) {
  const size_t intoPage = std::bit_cast<uintptr_t>(mapped.data()) % llvm::sys::Process::getPageSizeEstimate();
  madvise(const_cast<char*>(mapped.data()) - intoPage, mapped.size() + intoPage, MADV_DONTNEED);
}

}  // namespace

LiftedText liftConstants(std::string_view text, bool isMapped) {
  constexpr std::string_view kOpening = "dense<\"0x";
  LiftedText lifted;
  size_t copied = 0;
  for (size_t at = 0; (at = llvm::StringRef(text).find(kOpening, at)) != std::string_view::npos;) {
    const size_t opening = std::exchange(at, std::min(text.find('"', at + kOpening.size()), text.size()));
    Tensor constant = decodeConstant(text.substr(opening, at - opening).substr(kOpening.size()), text.substr(at));
    if (!constant) continue;
    lifted.text += text.substr(copied, opening - copied);
    lifted.text += "dense_resource<" + resourceName(lifted.constants.size());
    lifted.constants.push_back(std::move(constant));
    if (isMapped) releasePages(text.substr(copied, at - copied));
    copied = at + 1;
  }
  if (!lifted.constants.empty()) lifted.text += text.substr(copied);
  spellScalesInHex(lifted.text);
  return lifted;
}

bool attachConstants(const Module& module, const Tensors& constants) {
  mlir::MLIRContext* context = unwrap(module.root())->getContext();
  auto& blobs = mlir::DenseResourceElementsHandle::getManagerInterface(context).getBlobManager();
  for (size_t i = 0; i < constants.size(); ++i) {
    auto* entry = blobs.lookup(resourceName(i));
    if (entry == nullptr || entry->getBlob() != nullptr) return false;
    entry->setBlob(holdWeights(context, constants[i]));
  }
  return true;
}

}  // namespace assay::ir
