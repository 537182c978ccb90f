// A safetensors file is the length of a header, the header in JSON, and the tensors' bytes without a gap.
#include <algorithm>
#include <cstring>

#include <nlohmann/json.hpp>

#include "interpreter/value/archive.h"

namespace assay {
namespace {

constexpr uint64_t kMostHeaderBytes = 100'000'000;  // the format's own limit

ElementType elementType(const std::string& name) {
  static const std::map<std::string, ElementType> kTypes{
      {"BOOL", dtype::i1},
      {"I8", dtype::i8},
      {"I16", dtype::i16},
      {"I32", dtype::i32},
      {"I64", dtype::i64},
      {"U8", dtype::u8},
      {"U16", dtype::u16},
      {"U32", dtype::u32},
      {"U64", dtype::u64},
      {"F16", dtype::f16},
      {"BF16", dtype::bf16},
      {"F32", dtype::f32},
      {"F64", dtype::f64},
      {"C64", dtype::c64},
      {"F8_E5M2", *ElementType::named("f8E5M2")},
      {"F8_E4M3", *ElementType::named("f8E4M3FN")},
      {"F8_E8M0", *ElementType::named("f8E8M0FNU")},
  };
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) unsupported("the dtype ", assay::quoted(name), " of safetensors");
  return found->second;
}

struct Entry {
  std::string name;
  ElementType type;
  Shape shape;
  Ints offsets;  // of its start and its end
};

Entry entryOf(const std::string& name, const nlohmann::json& fields) {
  const auto counts = [&](const char* key) {
    const auto isCount = [](const nlohmann::json& item) {
      return item.is_number_unsigned() && item.get<int64_t>() >= 0;
    };
    verify(fields.contains(key) && fields[key].is_array() && std::ranges::all_of(fields[key], isCount), "the tensor ",
           assay::quoted(name), " needs a list of counts as its ", key);
    return fields[key].get<Ints>();
  };
  verify(fields.contains("dtype") && fields["dtype"].is_string(), "the tensor ", assay::quoted(name), " has no dtype");
  Entry entry{name, elementType(fields["dtype"]), counts("shape"), counts("data_offsets")};
  const int64_t needed = checkedMultiply(elementCount(entry.shape), entry.type.bytes());
  verify(entry.offsets.size() == 2 && entry.offsets[1] - entry.offsets[0] == needed, "the tensor ", assay::quoted(name),
         " needs ", needed, " bytes, but its data_offsets are ", entry.offsets);
  return entry;
}

}  // namespace

NamedTensors decodeSafetensors(std::string_view bytes) {
  uint64_t length = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&length), sizeof(length)));
  verify(length <= std::min<uint64_t>(bytes.size(), kMostHeaderBytes), "the safetensors header is cut short");
  const auto header = nlohmann::json::parse(bytes.substr(0, length), nullptr, /*allow_exceptions=*/false);
  verify(header.is_object(), "the safetensors header is not a JSON object");
  bytes.remove_prefix(length);

  std::vector<Entry> entries;
  for (const auto& [name, fields] : header.items()) {
    if (name != "__metadata__") entries.push_back(entryOf(name, fields));
  }
  std::ranges::stable_sort(entries, {}, &Entry::offsets);
  int64_t end = 0;
  for (const Entry& entry : entries) {
    verify(entry.offsets[0] == end, "the tensor ", assay::quoted(entry.name),
           " does not start where the one before it ends");
    end = entry.offsets[1];
  }
  verify(end == std::ssize(bytes), "the tensors need ", end, " bytes, but the file has ", bytes.size());

  NamedTensors tensors;
  for (const Entry& entry : entries) {
    Tensor tensor = Tensor::uninitialized(entry.type, entry.shape);
    const std::string_view data = bytes.substr(entry.offsets[0], tensor.byteSize());
    if (entry.type == dtype::i1) {
      std::ranges::transform(data, tensor.mutableElements<bool>().begin(), [](char byte) { return byte != 0; });
    } else {
      data.copy(static_cast<char*>(tensor.mutableData()), data.size());
    }
    tensors.push_back({entry.name, std::move(tensor)});
  }
  return tensors;
}

}  // namespace assay
