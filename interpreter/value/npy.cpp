#include "interpreter/value/npy.h"

#include <algorithm>
#include <cstring>

#include <llvm/Support/ConvertUTF.h>
#include <re2/re2.h>

#include "interpreter/value/file.h"
#include "interpreter/value/string_bytes.h"

namespace assay {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

struct NumpyType {
  std::string_view code;
  ElementType type;
};
constexpr std::array<NumpyType, 16> kNumpyTypes{{
    {"b1", dtype::i1},
    {"i1", dtype::i8},
    {"i2", dtype::i16},
    {"i4", dtype::i32},
    {"i8", dtype::i64},
    {"u1", dtype::u8},
    {"u2", dtype::u16},
    {"u4", dtype::u32},
    {"u8", dtype::u64},
    {"f2", dtype::f16},
    {"f4", dtype::f32},
    {"f8", dtype::f64},
    {"c8", dtype::c64},
    {"c16", dtype::c128},
    {"V1", dtype::void8},
    {"V2", dtype::void16},
}};

struct Header {
  bool bigEndian = false;
  char kind = 0;
  int64_t itemBytes = 0;
  bool fortranOrder = false;
  Shape shape;
};

// Removes the header from the front of `bytes`.
Header takeHeader(std::string_view& bytes) {
  verify(!bytes.starts_with("PK"), "this is a .npz archive; save each array with numpy.save");
  verify(!bytes.starts_with("\x80"), "this is a pickle; save the array with numpy.save");
  verify(bytes.starts_with(kMagic) && bytes.size() >= 12, "not a .npy file");
  const int version = static_cast<uint8_t>(bytes[6]);
  verify(version >= 1 && version <= 3, "unknown .npy version ", version);
  const size_t lengthBytes = version == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &bytes[8], lengthBytes);
  bytes.remove_prefix(8 + lengthBytes);
  verify(length <= bytes.size(), "the .npy header is cut short");
  const std::string text(bytes.substr(0, length));
  bytes.remove_prefix(length);

  // TensorFlow's qint types are saved as records of one field.
  static const RE2 kDescr(R"('descr':\s*(?:\[\('qu?int\d+',\s*)?'([<>|=]?)(\w)(\d{0,9})')");
  static const RE2 kShape(R"('shape':\s*\(((?:\s*\d{1,18}L?\s*,)*(?:\s*\d{1,18}L?)?)\s*\))");
  static const RE2 kOrder(R"('fortran_order':\s*(True|False))");
  static const RE2 kDimension(R"((\d+))");
  Header header;
  std::string order;
  std::string width;
  std::string dimensions;
  std::string fortran;
  verify(RE2::PartialMatch(text, kDescr, &order, &header.kind, &width), "the .npy header has no plain dtype");
  verify(header.kind != 'O', "the array holds pickled objects; save strings with .astype(bytes)");
  verify(RE2::PartialMatch(text, kShape, &dimensions) && RE2::PartialMatch(text, kOrder, &fortran) && !width.empty(),
         "the .npy header is malformed");
  header.bigEndian = order == ">";
  header.itemBytes = std::stoll(width) * (header.kind == 'U' ? 4 : 1);
  header.fortranOrder = fortran == "True";
  re2::StringPiece rest(dimensions);
  for (int64_t dimension = 0; RE2::FindAndConsume(&rest, kDimension, &dimension);) header.shape.push_back(dimension);
  return header;
}

ElementType elementType(const Header& header) {
  if (header.kind == 'S' || header.kind == 'U') return dtype::string;
  const std::string code = header.kind + std::to_string(header.itemBytes);
  // Of the small floats, ml_dtypes names only this one as a float.
  if (code == "f1") return ElementType::named("f8E5M2").value_or(dtype::none);
  const auto* found = std::ranges::find(kNumpyTypes, code, &NumpyType::code);
  verify(found != kNumpyTypes.end(), "the dtype '", code, "' has no MLIR element type");
  return found->type;
}

std::string inRowMajorOrder(std::string_view data, const Header& header) {
  std::string out(data.size(), 0);
  for (int64_t from = 0; from * header.itemBytes < std::ssize(data); ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (const int64_t dimension : header.shape) {
      to = to * dimension + rest % dimension;
      rest /= dimension;
    }
    data.copy(&out[to * header.itemBytes], header.itemBytes, from * header.itemBytes);
  }
  return out;
}

std::string stringElement(std::string_view item, bool unicode) {
  std::string text(item);
  if (unicode) {
    std::wstring codePoints(item.size() / sizeof(wchar_t), 0);
    std::memcpy(codePoints.data(), item.data(), item.size());
    verify(llvm::convertWideToUTF8(codePoints, text), "a string in the array is not valid Unicode");
  }
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

std::string descriptor(ElementType type) {
  if (type.storage() == Storage::bf16) return "<V2";
  if (type.storage() == Storage::float8) return "<V1";
  if (!type.isPlain() || type.is(kOpaque)) unsupported("a value of type ", type, " cannot be saved as .npy");
  const auto* found = std::ranges::find(kNumpyTypes, type.storage(), [](auto entry) { return entry.type.storage(); });
  return concat(type.bytes() == 1 ? "|" : "<", found->code);
}

}  // namespace

Tensor decodeNpy(std::string_view bytes) {
  const Header header = takeHeader(bytes);
  const ElementType type = elementType(header);
  const int64_t needed = checkedMultiply(elementCount(header.shape), header.itemBytes);
  verify(std::ssize(bytes) == needed, "an array of shape ", header.shape, " needs ", needed,
         " bytes, but the file has ", bytes.size());
  Tensor tensor = Tensor::uninitialized(type, header.shape);
  std::string rearranged;
  if (header.fortranOrder || header.bigEndian) {
    rearranged = header.fortranOrder ? inRowMajorOrder(bytes, header) : std::string(bytes);
    const int word = header.kind == 'U' ? 4 : header.kind == 'S' ? 1 : type.component().bytes();
    for (auto at = rearranged.begin(); header.bigEndian && at != rearranged.end(); at += word)
      std::reverse(at, at + word);
    bytes = rearranged;
  }

  if (type == dtype::string) {
    for (int64_t offset = 0; std::string& element : tensor.mutableElements<std::string>()) {
      element = stringElement(bytes.substr(offset, header.itemBytes), header.kind == 'U');
      offset += header.itemBytes;
    }
  } else if (type == dtype::i1) {
    std::ranges::transform(bytes, tensor.mutableElements<bool>().begin(), [](char byte) { return byte != 0; });
  } else {
    bytes.copy(static_cast<char*>(tensor.mutableData()), bytes.size());
  }
  return tensor;
}

std::string encodeNpy(const Tensor& tensor) {
  const bool strings = tensor.type() == dtype::string;
  size_t width = 1;
  if (strings) {
    for (const std::string& element : tensor.elements<std::string>()) {
      if (element.ends_with('\0'))
        unsupported("a string that ends in a zero byte cannot be saved as .npy, which pads with zeros");
      width = std::max(width, element.size());
    }
    checkStringBytes(checkedMultiply(static_cast<int64_t>(width), tensor.size()));
  }
  std::string dimensions;
  for (const int64_t dimension : tensor.shape()) dimensions += concat(dimension, ", ");
  std::string header = concat("{'descr': '", strings ? concat("|S", width) : descriptor(tensor.type()),
                              "', 'fortran_order': False, 'shape': (", dimensions, "), }");
  header.append(63 - (kMagic.size() + 4 + header.size()) % 64, ' ').push_back('\n');

  std::string out(kMagic);
  out += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  out += header;
  if (!strings) return out.append(static_cast<const char*>(tensor.data()), tensor.byteSize());
  for (const std::string& element : tensor.elements<std::string>()) {
    out.append(element).append(width - element.size(), '\0');
  }
  return out;
}

Tensor readNpy(const std::string& path) {
  try {
    return decodeNpy(readFile(path));
  } catch (Error& error) {
    error.location = {path};
    throw;
  }
}

}  // namespace assay
