#include "interpreter/ops/tf/protobuf.h"

#include <llvm/Support/LEB128.h>

#include "interpreter/value/error.h"

namespace assay::tf {
namespace {

enum class WireType : uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

std::string_view take(std::string_view& bytes, uint64_t count) {
  require(count <= bytes.size(), "a protocol buffer ends in the middle of a field");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

uint64_t takeVarint(std::string_view& bytes) {
  const auto* start = reinterpret_cast<const uint8_t*>(bytes.data());
  unsigned length = 0;
  const char* error = nullptr;
  const uint64_t value = llvm::decodeULEB128(start, &length, start + bytes.size(), &error);
  require(error == nullptr, "a protocol buffer has a malformed integer");
  bytes.remove_prefix(length);
  return value;
}

std::string_view takePayload(std::string_view& bytes, WireType type) {
  switch (type) {
    case WireType::varint: {
      const std::string_view before = bytes;
      takeVarint(bytes);
      return before.substr(0, before.size() - bytes.size());
    }
    case WireType::fixed64:
      return take(bytes, 8);
    case WireType::delimited:
      return take(bytes, takeVarint(bytes));
    case WireType::fixed32:
      return take(bytes, 4);
  }
  fail("a protocol buffer has a field of the unknown wire type ", static_cast<int>(type));
}

}  // namespace

Message::Message(std::string_view bytes) {
  while (!bytes.empty()) {
    const uint64_t tag = takeVarint(bytes);
    fields_.push_back({tag >> 3, takePayload(bytes, static_cast<WireType>(tag & 7))});
  }
}

Ints Message::integers(uint64_t number) const {
  Ints values;
  for (std::string_view bytes : strings(number)) {
    while (!bytes.empty()) values.push_back(static_cast<int64_t>(takeVarint(bytes)));
  }
  return values;
}

std::vector<float> Message::floats(uint64_t number) const {
  std::vector<float> values;
  for (std::string_view bytes : strings(number)) {
    while (!bytes.empty()) take(bytes, 4).copy(reinterpret_cast<char*>(&values.emplace_back()), 4);
  }
  return values;
}

std::vector<std::string_view> Message::strings(uint64_t number) const {
  std::vector<std::string_view> payloads;
  for (const Field& field : fields_) {
    if (field.number == number) payloads.push_back(field.payload);
  }
  return payloads;
}

int64_t Message::integer(uint64_t number) const {
  const Ints values = integers(number);
  return values.empty() ? 0 : values.back();
}

std::string_view Message::string(uint64_t number) const {
  const std::vector<std::string_view> values = strings(number);
  return values.empty() ? std::string_view() : values.back();
}

Ints Message::between(std::initializer_list<uint64_t> before, uint64_t repeated,
                      std::initializer_list<uint64_t> after) const {
  Ints values;
  for (const uint64_t number : before) values.push_back(integer(number));
  for (const int64_t value : integers(repeated)) values.push_back(value);
  for (const uint64_t number : after) values.push_back(integer(number));
  return values;
}

}  // namespace assay::tf
