// Reads the wire format of protocol buffers, in which programs hold examples, options and XLA's attributes.
#pragma once

#include <string_view>
#include <vector>

#include "interpreter/value/shape.h"

namespace assay::protobuf {

struct Field {
  uint64_t number;
  std::string_view payload;  // without the length of a value that has one
};

// The values in the payload of a field, which may be packed.
Ints integersIn(std::string_view payload);
std::vector<float> floatsIn(std::string_view payload);

// Refers to the bytes that it is made from. Malformed ones are a run-time error.
class Message {
 public:
  explicit Message(std::string_view bytes);

  const std::vector<Field>& fields() const { return fields_; }

  // The values of a repeated field, packed or not.
  Ints integers(uint64_t number) const;
  std::vector<float> floats(uint64_t number) const;
  std::vector<std::string_view> strings(uint64_t number) const;

  // A field's last value, or its default.
  int64_t integer(uint64_t number) const;
  std::string_view string(uint64_t number) const;

  // The integers of a repeated field between those of single ones, which is how a convolution's axes are listed.
  Ints between(std::initializer_list<uint64_t> before, uint64_t repeated, std::initializer_list<uint64_t> after) const;
  // The number of the first field, or 0.
  uint64_t firstNumber() const { return fields_.empty() ? 0 : fields_[0].number; }

 private:
  std::vector<Field> fields_;
};

}  // namespace assay::protobuf
