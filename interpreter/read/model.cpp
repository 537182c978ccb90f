#include "interpreter/read/model.h"

#include <bit>
#include <charconv>
#include <cstring>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <re2/re2.h>
#include <sys/mman.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/math/cpu.h"
#include "interpreter/value/file.h"

namespace assay::ir {
namespace {

namespace fs = llvm::sys::fs;

constexpr uint64_t kLeastFileBytes = 1 << 16;
constexpr size_t kLeastDigits = 256;
constexpr llvm::StringLiteral kResourcePrefix = "assay_constant_";

struct ModelConstants : mlir::Dialect {
  explicit ModelConstants(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<ModelConstants>()) {}
  static llvm::StringLiteral getDialectNamespace() { return "assay_constants"; }

  Tensors tensors;
};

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

// The text with a resource in the place of each large constant. What has been read is given back to the system.
std::string withoutConstants(const fs::mapped_file_region& file, Tensors& constants) {
  constexpr std::string_view kOpening = "dense<\"0x";
  const std::string_view text(file.const_data(), file.size());
  const size_t page = llvm::sys::Process::getPageSizeEstimate();
  std::string rest;
  size_t copied = 0;
  for (size_t at = 0; (at = llvm::StringRef(text).find(kOpening, at)) != std::string_view::npos;) {
    const size_t opening = std::exchange(at, std::min(text.find('"', at + kOpening.size()), text.size()));
    Tensor constant = decodeConstant(text.substr(opening, at - opening).substr(kOpening.size()), text.substr(at));
    if (!constant) continue;
    rest += text.substr(copied, opening - copied);
    rest += concat("dense_resource<", std::string_view(kResourcePrefix), constants.size());
    constants.push_back(std::move(constant));
    const size_t firstPage = std::exchange(copied, at + 1) / page * page;
    madvise(const_cast<char*>(text.data()) + firstPage, copied - firstPage, MADV_DONTNEED);
  }
  if (!constants.empty()) rest += text.substr(copied);
  return rest;
}

// MLIR takes microseconds over a decimal, and a quantized model has one for each channel in each mention of a type.
// The bits of the same f64 are written over those that are long enough.
void spellScalesInHex(std::string& text) {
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

std::string readWithoutConstants(const std::string& path, uint64_t size, Tensors& constants) {
  int descriptor = -1;
  if (fs::openFileForRead(path, descriptor)) return {};
  const llvm::scope_exit close([&] { std::ignore = fs::closeFile(descriptor); });
  std::error_code error;
  const fs::mapped_file_region file(descriptor, fs::mapped_file_region::readonly, size, 0, error);
  return error ? "" : withoutConstants(file, constants);
}

}  // namespace

std::optional<Module> loadModel(const std::string& path) {
  uint64_t size = 0;
  if (path == "-" || !fs::is_regular_file(path) || fs::file_size(path, size) || size < kLeastFileBytes ||
      std::cmp_greater(size, fileSizeLimit())) {
    return std::nullopt;
  }
  try {
    Tensors constants;
    std::string text = readWithoutConstants(path, size, constants);
    const Source source{path, text};
    if (constants.empty() || source.isBytecode() || splitSource(source).size() > 1) return std::nullopt;
    spellScalesInHex(text);
    Module module(source);
    unwrap(module.root())->getContext()->getOrLoadDialect<ModelConstants>()->tensors = std::move(constants);
    return module;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A resource that is parsed again, from within a dialect's attribute, gets a suffix.
Tensor modelConstant(const Attribute& resource) {
  const auto elements = mlir::cast<mlir::DenseResourceElementsAttr>(unwrap(resource));
  const auto* constants = elements.getContext()->getLoadedDialect<ModelConstants>();
  llvm::StringRef name = elements.getRawHandle().getKey();
  size_t index = 0;
  const bool known = constants != nullptr && name.consume_front(kResourcePrefix) && !name.consumeInteger(10, index) &&
                     index < constants->tensors.size();
  return known ? constants->tensors[index] : Tensor();
}

}  // namespace assay::ir
