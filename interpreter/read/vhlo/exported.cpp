#include "interpreter/read/vhlo/exported.h"

#include <flatbuffers/flatbuffers.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include "interpreter/value/tensor.h"

namespace assay::ir {
namespace {

// The fields of the tables Exported and AbstractValue, by their places.
enum Field : uint8_t {
  kArguments = 3,
  kPlatforms = 9,
  kArtifact = 13,
  kKeptArguments = 15,
  kDistinctValues = 19,  // with the next, in place of kArguments
  kArgumentIndices = 22,
  kShape = 1,
  kElement = 2,
};

// By JAX's code. Its float0 is lowered as booleans, and its keys, which come last, as more axes of ui32.
constexpr auto kElements = std::to_array<std::string_view>(
    {"i1",         "i8",   "i16",    "i32",           "i64",       "ui8",          "ui16",
     "ui32",       "ui64", "f16",    "f32",           "f64",       "complex<f32>", "complex<f64>",
     "bf16",       "i4",   "ui4",    "f8E4M3B11FNUZ", "f8E4M3FN",  "f8E4M3FNUZ",   "f8E5M2",
     "f8E5M2FNUZ", "i1",   "f8E4M3", "f8E3M4",        "f8E8M0FNU", "f4E2M1FN"});
constexpr size_t kKeyTypes = 3;

constexpr size_t kMostBytesBeforeRoot = 256;

using Table = flatbuffers::Table;
template <class T>
using Offsets = flatbuffers::Offset<T>;

// Verifies each part as it is read.
class Buffer {
 public:
  explicit Buffer(std::string_view bytes)
      : start_(reinterpret_cast<const uint8_t*>(bytes.data())),
        verifier_(start_, std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1), 64, 1 << 24, false) {}

  const Table& root() { return checked(flatbuffers::GetRoot<Table>(start_)); }

  const Table& checked(const Table* table) {
    expect(table->VerifyTableStart(verifier_) && verifier_.EndTable());
    return *table;
  }

  template <class T>
  const flatbuffers::Vector<T>* vector(const Table& table, Field field) {
    expect(table.VerifyOffset(verifier_, flatbuffers::FieldIndexToOffset(field)));
    const auto* items = table.GetPointer<const flatbuffers::Vector<T>*>(flatbuffers::FieldIndexToOffset(field));
    expect(verifier_.VerifyVector(items));
    return items;
  }

  template <class T>
  auto items(const Table& table, Field field) {
    const auto* found = vector<T>(table, field);
    using Items = std::vector<typename flatbuffers::Vector<T>::return_type>;
    return found == nullptr ? Items() : Items(found->begin(), found->end());
  }

  std::vector<std::string_view> strings(const Table& table, Field field) {
    std::vector<std::string_view> texts;
    for (const flatbuffers::String* text : items<Offsets<flatbuffers::String>>(table, field)) {
      expect(verifier_.VerifyString(text));
      texts.emplace_back(text->c_str(), text->size());
    }
    return texts;
  }

  uint8_t byte(const Table& table, Field field) {
    expect(table.VerifyField<uint8_t>(verifier_, flatbuffers::FieldIndexToOffset(field), 1));
    return table.GetField<uint8_t>(flatbuffers::FieldIndexToOffset(field), 0);
  }

  static void expect(bool isSound) { verify(isSound, "this file of jax.export is cut short or corrupt"); }

 private:
  const uint8_t* start_;
  flatbuffers::Verifier verifier_;
};

// A size is a number or an expression in symbols.
Exported::Argument argumentOf(Buffer& buffer, const Table& value) {
  const uint8_t element = buffer.byte(value, kElement);
  if (element >= kElements.size() + kKeyTypes) unsupported("JAX's element type ", element, " is not supported");
  if (element >= kElements.size()) return {"ui32"};
  Shape shape;
  for (const llvm::StringRef size : buffer.strings(value, kShape)) {
    if (size.getAsInteger(10, shape.emplace_back()) || shape.back() < 0) shape.back() = kDynamic;
  }
  Buffer::expect(std::ssize(shape) <= tensorLimits().rank);
  return {kElements[element], shape};
}

}  // namespace

// The file has no identifier. Its root is written last and so comes first, mostly right after its list of fields.
bool isExported(std::string_view bytes) {
  using llvm::support::endian::read32le;
  if (bytes.size() < 8) return false;
  const size_t root = read32le(bytes.data());
  if (root == 0 || root > kMostBytesBeforeRoot || root + 4 > bytes.size() || bytes.substr(4, 4) == "TFL3") return false;
  const size_t fields = read32le(&bytes[root]);
  const bool followsFields = fields <= root && fields > flatbuffers::FieldIndexToOffset(kKeptArguments) &&
                             llvm::support::endian::read16le(&bytes[root - fields]) == fields;
  return followsFields || bytes.find("ML\xEFR") != std::string_view::npos;
}

Exported::Exported(std::string_view bytes) {
  Buffer buffer(bytes);
  const Table& root = buffer.root();
  const auto* module = buffer.vector<uint8_t>(root, kArtifact);
  Buffer::expect(module != nullptr);
  artifact = {reinterpret_cast<const char*>(module->data()), module->size()};
  Buffer::expect(artifact.starts_with("ML\xEFR"));
  platforms = buffer.strings(root, kPlatforms);

  std::vector<const Table*> values = buffer.items<Offsets<Table>>(root, kArguments);
  if (values.empty()) {
    const std::vector<const Table*> distinct = buffer.items<Offsets<Table>>(root, kDistinctValues);
    for (const uint32_t index : buffer.items<uint32_t>(root, kArgumentIndices)) {
      Buffer::expect(index < distinct.size());
      values.push_back(distinct[index]);
    }
  }
  for (const Table* value : values) arguments.push_back(argumentOf(buffer, buffer.checked(value)));
  for (const uint16_t index : buffer.items<uint16_t>(root, kKeptArguments)) {
    Buffer::expect(index < arguments.size());
    arguments[index].isKept = true;
  }
}

}  // namespace assay::ir
