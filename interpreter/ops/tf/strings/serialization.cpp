// Tensors to and from TensorProto messages, and examples from their JSON form.
#include <algorithm>
#include <bit>
#include <cstring>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/LEB128.h>
#include <nlohmann/json.hpp>

#include "interpreter/exec/registry.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/strings/string_mapping.h"
#include "interpreter/value/protobuf.h"

namespace assay {
namespace {

// Keeps the order of the keys, as the engine does.
using Json = nlohmann::ordered_json;

std::string varint(uint64_t value) {
  std::array<uint8_t, 10> bytes{};
  return {bytes.begin(), bytes.begin() + llvm::encodeULEB128(value, bytes.data())};
}

std::string integerField(uint64_t number, int64_t value) { return varint(number << 3) + varint(value); }
std::string bytesField(uint64_t number, std::string_view bytes) {
  return varint(number << 3 | 2).append(varint(bytes.size())).append(bytes);
}

// A case of TensorFlow's DataType, and the field of a TensorProto that lists its values.
struct ProtoType {
  ElementType type;
  int64_t number;
  uint64_t field;
};

const ProtoType& protoType(ElementType type) {
  using namespace dtype;
  static constexpr std::array<ProtoType, 21> kTypes{{
      {f32, 1, 5},     {f64, 2, 6},      {i32, 3, 7},  {u8, 4, 7},     {i16, 5, 7},     {i8, 6, 7},      {string, 7, 8},
      {c64, 8, 9},     {i64, 9, 10},     {i1, 10, 11}, {qint8, 11, 7}, {quint8, 12, 7}, {qint32, 13, 7}, {bf16, 14, 13},
      {qint16, 15, 7}, {quint16, 16, 7}, {u16, 17, 7}, {c128, 18, 12}, {f16, 19, 13},   {u32, 22, 16},   {u64, 23, 17},
  }};
  const auto* found = std::ranges::find(kTypes, type, &ProtoType::type);
  if (found == kTypes.end()) unsupported("a serialized tensor of ", type, " is not supported");
  return *found;
}

Tensor serializeTensor(const Tensor& x) {
  std::string shape;
  for (const int64_t size : x.shape()) shape += bytesField(2, size == 0 ? "" : integerField(1, size));
  std::string proto = integerField(1, protoType(x.type()).number) + bytesField(2, shape);
  if (x.type() == dtype::string) {
    for (const std::string& element : x.elements<std::string>()) proto += bytesField(8, element);
  } else if (x.size() > 0) {
    proto += bytesField(4, {static_cast<const char*>(x.data()), x.byteSize()});
  }
  return Tensor::scalar(std::move(proto));
}

Tensor fromBytes(ElementType type, std::string_view bytes) {
  require(bytes.size() % type.bytes() == 0, "a serialized tensor ends in the middle of an element");
  Tensor values(type == dtype::i1 ? dtype::u8 : type, {std::ssize(bytes) / type.bytes()});
  bytes.copy(static_cast<char*>(values.mutableData()), bytes.size());
  return convert(values, type);
}

Tensor listedValues(const protobuf::Message& proto, const ProtoType& known) {
  const ElementType type = known.type;
  if (type == dtype::f16 || type == dtype::bf16)
    return fromVector(dtype::u16, proto.integers(known.field)).retyped(type);
  if (!type.is(kInexact | kString)) return fromVector(type, proto.integers(known.field));
  const std::vector<std::string_view> pieces = proto.strings(known.field);
  if (type.is(kString)) return tf::stringVector({pieces.begin(), pieces.end()});
  std::string bytes;
  for (const std::string_view piece : pieces) bytes += piece;
  return fromBytes(type, bytes);
}

// A list of values that is too short repeats its last.
Kernel parseTensor(OpView& op) {
  return [known = protoType(op.resultType().element)](const std::string& serialized) {
    const protobuf::Message proto(serialized);
    require(proto.integer(1) == known.number, "the serialized tensor does not have elements of type ", known.type);
    Shape shape;
    for (const std::string_view dimension : protobuf::Message(proto.string(2)).strings(2))
      shape.push_back(protobuf::Message(dimension).integer(1));
    if (const std::string_view content = proto.string(4); !content.empty()) {
      if (known.type == dtype::string) unsupported("strings in tensor_content are not supported");
      const Tensor values = fromBytes(known.type, content);
      require(values.size() == elementCount(shape), counted(values.size(), "element"), " cannot fill the shape ",
              shape);
      return values.reshaped(shape);
    }
    const Tensor values = listedValues(proto, known);
    if (values.size() == 0) return Tensor(known.type, shape);
    Tensor result = math::broadcastTo(math::itemAlong(values, 0, values.size() - 1), shape);
    math::copyRun(values, 0, result, 0, std::min(values.size(), result.size()));
    return result;
  };
}

// The one field that a message may have, or null.
const Json& onlyField(const Json& message, const char* name, Json::value_t kind) {
  static const Json kAbsent;
  require(message.is_object() && message.size() == message.count(name), "expected a JSON object with only ",
          quoted(name));
  const Json& value = message.empty() ? kAbsent : message.front();
  require(value.is_null() || value.type() == kind, "the field ", quoted(name), " cannot be a JSON ", value.type_name());
  return value;
}

std::string bytesValue(const Json& value) {
  require(value.is_string(), "bytes must be given in base 64, got ", value.dump());
  auto text = value.get<std::string>();
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.append(-text.size() % 4, '=');
  std::vector<char> bytes;
  require(!llvm::errorToBool(llvm::decodeBase64(text, bytes)), "bytes must be given in base 64, got ", value.dump());
  return bytesField(1, {bytes.data(), bytes.size()});
}

// A number may be in quotes.
std::string numberText(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

std::string floatValue(const Json& value) {
  double number = 0;
  require(llvm::to_float(numberText(value), number) && std::isinf(number) == std::isinf(static_cast<float>(number)),
          value.dump(), " is not an f32");
  const auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<float>(number));
  return varint(1 << 3 | 5).append(bytes.data(), bytes.size());
}

std::string integerValue(const Json& value) {
  const std::string text = numberText(value);
  llvm::StringRef digits = text;
  digits.consume_back(".0");
  int64_t number = 0;
  require(llvm::to_integer(digits, number, 10), value.dump(), " is not an i64");
  return integerField(1, number);
}

// The engine does not pack the lists.
std::string featureOf(const Json& feature) {
  constexpr std::array<std::string_view, 6> kNames{"bytesList",  "floatList",  "int64List",
                                                   "bytes_list", "float_list", "int64_list"};
  require(feature.is_object() && feature.size() <= 1, "a feature must be a JSON object with one list");
  if (feature.empty() || feature.front().is_null()) return "";
  const auto* const name = std::ranges::find(kNames, feature.begin().key());
  require(name != kNames.end(), "a feature has no field ", assay::quoted(feature.begin().key()));
  const size_t kind = (name - kNames.begin()) % 3;
  std::string list;
  for (const Json& value : onlyField(feature.front(), "value", Json::value_t::array))
    list += std::array{bytesValue, floatValue, integerValue}[kind](value);
  return bytesField(kind + 1, list);
}

std::string exampleOf(const std::string& text) {
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    require(depth < 16, "the JSON is nested more deeply than an example");
    return true;
  };
  const Json example = Json::parse(text, shallow, false);
  const Json& features = onlyField(example, "features", Json::value_t::object);
  if (features.is_null()) return "";
  std::string entries;
  for (const auto& entry : onlyField(features, "feature", Json::value_t::object).items())
    entries += bytesField(1, bytesField(1, entry.key()) + bytesField(2, featureOf(entry.value())));
  return bytesField(1, entries);
}

}  // namespace

void addTfSerialization(Registry& ops) {
  ops.add("tf.DecodeJSONExample", [](const Tensor& x) { return tf::mapStrings(x, exampleOf); }, {.types = kString});
  ops.add("tf.ParseTensor", parseTensor, {.types = kString}, Fact::readsBits | Fact::sizedByValues);
  ops.add("tf.SerializeTensor", serializeTensor, Fact::readsBits);
}

}  // namespace assay
