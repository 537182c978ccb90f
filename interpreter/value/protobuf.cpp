#include "interpreter/value/protobuf.h"

#include <cstring>

#include <llvm/Support/LEB128.h>

#include "interpreter/value/error.h"

namespace assay::protobuf {
namespace {

enum WireType : uint8_t { varint = 0, fixed64 = 1, lengthDelimited = 2, fixed32 = 5 };

constexpr std::string_view kMalformed = "a protocol buffer is malformed: ";

std::string_view takeBytes(std::string_view& rest, uint64_t count) {
  require(count <= rest.size(), kMalformed, "it ends in the middle of a field");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

uint64_t takeVarint(std::string_view& rest) {
  const auto* const start = reinterpret_cast<const uint8_t*>(rest.data());
  unsigned length = 0;
  const char* fault = nullptr;
  const uint64_t value = llvm::decodeULEB128(start, &length, start + rest.size(), &fault);
  require(fault == nullptr, kMalformed, "an integer is cut off or too long");
  rest.remove_prefix(length);
  return value;
}

std::string_view takePayload(std::string_view& rest, uint64_t wireType) {
  if (wireType == lengthDelimited) return takeBytes(rest, takeVarint(rest));
  if (wireType == fixed32 || wireType == fixed64) return takeBytes(rest, wireType == fixed32 ? 4 : 8);
  require(wireType == varint, kMalformed, "there is no wire type ", wireType);
  const std::string_view before = rest;
  takeVarint(rest);
  return before.substr(0, before.size() - rest.size());
}

}  // namespace

Ints integersIn(std::string_view payload) {
  Ints values;
  while (!payload.empty()) values.push_back(static_cast<int64_t>(takeVarint(payload)));
  return values;
}

std::vector<float> floatsIn(std::string_view payload) {
  std::vector<float> values;
  while (!payload.empty()) std::memcpy(&values.emplace_back(), takeBytes(payload, sizeof(float)).data(), sizeof(float));
  return values;
}

Message::Message(std::string_view bytes) {
  while (!bytes.empty()) {
    const uint64_t tag = takeVarint(bytes);
    require(tag >> 3 != 0, kMalformed, "a field has the number 0");
    fields_.push_back({tag >> 3, takePayload(bytes, tag & 7)});
  }
}

Ints Message::integers(uint64_t number) const {
  Ints values;
  for (const std::string_view payload : strings(number)) {
    for (const int64_t value : integersIn(payload)) values.push_back(value);
  }
  return values;
}

std::vector<float> Message::floats(uint64_t number) const {
  std::vector<float> values;
  for (const std::string_view payload : strings(number)) {
    for (const float value : floatsIn(payload)) values.push_back(value);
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

}  // namespace assay::protobuf
