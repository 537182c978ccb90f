#include "interpreter/ops/tfl/custom_options.h"

#include <bit>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/math/scalar.h"

namespace assay::tfl {
namespace {

enum class FlexType : uint8_t { integer = 1, unsignedInteger = 2, real = 3, map = 9, boolean = 26 };

struct FlexBuffer {
  // Little-endian.
  uint64_t word(uint64_t at, uint64_t width) const {
    verify(std::has_single_bit(width) && width <= 8 && at < bytes.size() && width <= bytes.size() - at,
           "the custom options are not a FlexBuffers map");
    uint64_t value = 0;
    for (uint64_t i = width; i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[at + i]);
    return value;
  }

  // Offsets point backward from where they stand.
  uint64_t follow(uint64_t at, uint64_t width) const { return at - word(at, width); }
  FlexType type(uint64_t at) const { return static_cast<FlexType>(word(at, 1) >> 2); }

  std::string key(uint64_t at) const {
    std::string text;
    while (const uint64_t letter = word(at++, 1)) text += static_cast<char>(letter);
    return text;
  }

  std::string bytes;
};

}  // namespace

CustomOptions readCustomOptions(const ir::Attribute& attribute) {
  const std::string text = attribute.text();
  FlexBuffer buffer;
  verify(llvm::tryGetFromHex(llvm::StringRef(text).split("\"0x").second.split('"').first, buffer.bytes),
         "the custom options are not hexadecimal bytes");

  // The buffer ends with the root, its type and its width.
  const uint64_t typeAt = buffer.bytes.size() - 2;
  verify(buffer.type(typeAt) == FlexType::map, "the custom options are not a FlexBuffers map");
  const uint64_t rootWidth = buffer.word(typeAt + 1, 1);
  const uint64_t values = buffer.follow(typeAt - rootWidth, rootWidth);
  const uint64_t width = uint64_t{1} << (buffer.word(typeAt, 1) & 3);
  // The keys' place, their width and their count come before the values, and the values' types after them.
  const uint64_t keys = buffer.follow(values - 3 * width, width);
  const uint64_t keyWidth = buffer.word(values - 2 * width, width);
  const uint64_t count = buffer.word(values - width, width);

  CustomOptions options;
  for (uint64_t i = 0; i < count; ++i) {
    const std::string key = buffer.key(buffer.follow(keys + i * keyWidth, keyWidth));
    const uint64_t bits = buffer.word(values + i * width, width);
    const FlexType type = buffer.type(values + count * width + i);
    if (type == FlexType::real && width >= 4) {
      options[key] = width == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
    } else if (type == FlexType::integer) {
      options[key] = static_cast<double>(math::signExtended(bits, static_cast<int>(8 * width)));
    } else if (type == FlexType::unsignedInteger || type == FlexType::boolean) {
      options[key] = static_cast<double>(bits);
    } else {
      unsupported("the custom option ", quoted(key), ", which is not a number");
    }
  }
  return options;
}

}  // namespace assay::tfl
