#include "interpreter/ops/tf/protobuf.h"

#include <protozero/pbf_reader.hpp>

#include "interpreter/value/error.h"

namespace assay::tf {
namespace {

[[noreturn]] void failMalformed(const protozero::exception& error) {
  fail("a protocol buffer is malformed: ", error.what());
}

std::string_view textOf(protozero::data_view bytes) { return {bytes.data(), bytes.size()}; }

// The bytes of the field's value, without the length of one that has a length.
std::string_view takePayload(protozero::pbf_reader& reader) {
  if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) return textOf(reader.get_view());
  const std::string_view rest = textOf(reader.data());
  reader.skip();
  return rest.substr(0, rest.size() - reader.length());
}

}  // namespace

Message::Message(std::string_view bytes) try {
  for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    const uint64_t number = reader.tag();
    fields_.push_back({number, takePayload(reader)});
  }
} catch (const protozero::exception& error) {
  failMalformed(error);
}

Ints Message::integers(uint64_t number) const try {
  Ints values;
  for (const std::string_view bytes : strings(number)) {
    const char* const end = bytes.data() + bytes.size();
    for (const char* next = bytes.data(); next != end;)
      values.push_back(static_cast<int64_t>(protozero::decode_varint(&next, end)));
  }
  return values;
} catch (const protozero::exception& error) {
  failMalformed(error);
}

std::vector<float> Message::floats(uint64_t number) const {
  using Floats = protozero::const_fixed_iterator<float>;
  std::vector<float> values;
  for (const std::string_view bytes : strings(number)) {
    require(bytes.size() % sizeof(float) == 0, "a protocol buffer ends in the middle of a float");
    values.insert(values.end(), Floats(bytes.data()), Floats(bytes.data() + bytes.size()));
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
