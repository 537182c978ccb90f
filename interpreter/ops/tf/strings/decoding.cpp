// Ops that read numbers, records and bytes out of strings.
#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <llvm/Support/Base64.h>
#include <llvm/Support/Error.h>

#include "interpreter/exec/registry.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

template <Integer T>
Tensor parseInteger(std::string_view digits, ElementType type) {
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  T value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  const bool fits =
      std::cmp_greater_equal(value, type.lowestInteger()) && std::cmp_less_equal(value, type.highestInteger());
  return error == std::errc() && end == digits.end() && fits ? fromScalar(type, value) : Tensor();
}

// White space may surround the number. A float that is too large is infinite, and an integer an error.
Tensor parseNumber(const std::string& text, ElementType type) {
  const std::string number(tf::stripped(text));
  Tensor value;
  if (type.is(kInteger)) {
    value = type.is(kSigned) ? parseInteger<int64_t>(number, type) : parseInteger<uint64_t>(number, type);
  } else {
    verify(type == dtype::f32 || type == dtype::f64, "cannot read numbers of type ", type);
    char* end = nullptr;
    const double real = type == dtype::f32 ? std::strtof(number.c_str(), &end) : std::strtod(number.c_str(), &end);
    if (!number.empty() && end == number.c_str() + number.size()) value = fromScalar(type, real);
  }
  if (!value) fail(quoted(text), " is not a number of type ", type);
  return value;
}

Kernel stringToNumber(OpView& op) {
  return [type = op.resultType().element](const Tensor& x) {
    Tensor result(type, x.shape());
    int64_t position = 0;
    for (const std::string& text : x.elements<std::string>())
      math::copyRun(parseNumber(text, type), 0, result, position++, 1);
    return result;
  };
}

struct Csv {
  // These two take a field off the front of `rest`, and leave its delimiter.
  std::string takeQuoted(std::string_view& rest) const {
    std::string field;
    do {
      const size_t quote = rest.find('"', 1);
      require(quote != std::string_view::npos, "a quoted field is not closed");
      field += rest.substr(0, quote);
      rest.remove_prefix(quote + 1);
    } while (rest.starts_with('"'));
    require(rest.empty() || rest[0] == delimiter, "a quoted field goes on after its closing quote");
    return field.substr(1);
  }

  std::string takePlain(std::string_view& rest) const {
    const std::string_view field = rest.substr(0, rest.find(delimiter));
    require(field.find_first_of(quotes ? "\"\r\n" : "\r\n") == std::string_view::npos,
            "a field with a quote or a line break must be quoted");
    rest.remove_prefix(field.size());
    return std::string(field);
  }

  // Nothing past the last selected column is looked at.
  std::vector<std::string> fields(std::string_view record) const {
    std::vector<std::string> found;
    int64_t column = 0;
    const auto complete = [&] { return !selected.empty() && found.size() == selected.size(); };
    const auto offer = [&](std::string field) {
      if (selected.empty() || selected[found.size()] == column) found.push_back(std::move(field));
      ++column;
    };
    for (std::string_view rest = record; !rest.empty() && !complete();) {
      if (rest[0] != '\n' && rest[0] != '\r') offer(quotes && rest[0] == '"' ? takeQuoted(rest) : takePlain(rest));
      if (!rest.empty()) rest.remove_prefix(1);
    }
    if (record.ends_with(delimiter) && !complete()) offer("");
    return found;
  }

  Tensors operator()(const Tensor& records, const Tensors& defaults) const {
    Tensors columns;
    for (const Tensor& fallback : defaults) {
      require(fallback.rank() <= 1 && fallback.size() <= 1, "a default must be a scalar or a list of at most one, got ",
              fallback);
      columns.emplace_back(fallback.type(), records.shape());
    }
    for (int64_t row = 0; row < records.size(); ++row) {
      const std::vector<std::string> found = fields(records.elements<std::string>()[row]);
      require(found.size() == columns.size(), "record ", row, " has ", found.size(), " fields, not ", columns.size());
      for (size_t i = 0; i < found.size(); ++i) {
        Tensor value = defaults[i];
        if (!found[i].empty() && found[i] != absent) {
          value = value.type() == dtype::string ? Tensor::scalar(found[i]) : parseNumber(found[i], value.type());
        }
        require(value.size() == 1, "record ", row, " lacks field ", i, ", which has no default");
        math::copyRun(value, 0, columns[i], row, 1);
      }
    }
    return columns;
  }

  char delimiter;
  bool quotes;
  std::string absent;
  Ints selected;
};

Kernel decodeCsv(OpView& op) {
  op.ignore({"OUT_TYPE"});
  const std::string delimiter = op.attr("field_delim", ",");
  const Ints selected = op.attr("select_cols", Ints());
  require(delimiter.size() == 1, "the delimiter must be one byte, got ", quoted(delimiter));
  require(selected.empty() || (selected.size() == op.resultCount() && selected[0] >= 0 &&
                               std::ranges::adjacent_find(selected, std::greater_equal()) == selected.end()),
          "select_cols must list one column for each result, in increasing order, got ", selected);
  return Csv{delimiter[0], op.attr("use_quote_delim", true), op.attr("na_value", ""), selected};
}

// Each string is cut or padded with zeros to `length` bytes, which become a new innermost axis.
Tensor reinterpret(const Tensor& x, int64_t length, ElementType type, bool littleEndian) {
  verify(type.is(kBoolean | kNumeric), "cannot decode elements of type ", type);
  require(length % type.bytes() == 0, length, " bytes are no whole number of elements of type ", type);
  Shape shape = x.shape();
  shape.push_back(length / type.bytes());
  Tensor result(type == dtype::i1 ? dtype::u8 : type, shape);
  char* const bytes = static_cast<char*>(result.mutableData());
  for (int64_t i = 0; i < x.size(); ++i) x.elements<std::string>()[i].copy(bytes + i * length, length);
  const int width = type.component().bytes();
  for (size_t start = 0; !littleEndian && start < result.byteSize(); start += width) {
    std::reverse(bytes + start, bytes + start + width);
  }
  return convert(result, type);
}

Kernel decodeRaw(OpView& op) {
  return [type = op.resultType().element, littleEndian = op.attr("little_endian", true)](const Tensor& x) {
    const std::span<const std::string> strings = x.elements<std::string>();
    const int64_t length = strings.empty() ? 0 : std::ssize(strings[0]);
    for (const std::string& text : strings) {
      require(std::ssize(text) == length, "the strings must have one length, got ", length, " and ", text.size());
    }
    return reinterpret(x, length, type, littleEndian);
  };
}

Kernel decodePaddedRaw(OpView& op) {
  return
      [type = op.resultType().element, littleEndian = op.attr("little_endian", true)](const Tensor& x, int64_t length) {
        require(length > 0, "the length must be positive, got ", length);
        return reinterpret(x, length, type, littleEndian);
      };
}

// Exchanges the last two digits of base 64 with those of its web-safe form.
std::string withOtherAlphabet(std::string text) {
  for (char& digit : text) {
    if (const size_t found = std::string_view("+/-_").find(digit); found != std::string_view::npos)
      digit = "-_+/"[found];
  }
  return text;
}

Kernel encodeBase64(OpView& op) {
  return [pad = op.attr("pad", false)](const Tensor& x) {
    return tf::mapStrings(x, [&](const std::string& bytes) {
      const std::string text = withOtherAlphabet(llvm::encodeBase64(bytes));
      checkStringBytes(text.size());
      return pad ? text : text.substr(0, text.find('='));
    });
  };
}

Tensor decodeBase64(const Tensor& x) {
  return tf::mapStrings(x, [](const std::string& text) {
    std::string padded = withOtherAlphabet(text);
    if (!padded.ends_with('=')) padded.append(-padded.size() % 4, '=');
    std::vector<char> bytes;
    if (llvm::errorToBool(llvm::decodeBase64(padded, bytes))) fail(quoted(text), " is not web-safe base 64");
    return std::string(bytes.begin(), bytes.end());
  });
}

}  // namespace

void addTfDecoding(Registry& ops) {
  constexpr OpTraits kStrings{.types = kString};
  ops.add("tf.DecodeBase64", decodeBase64, kStrings, Flow::elementwise);
  ops.add("tf.DecodeCSV", decodeCsv, kStrings);
  ops.add("tf.DecodePaddedRaw", decodePaddedRaw, kStrings, Fact::readsBits);
  ops.add("tf.DecodeRaw", decodeRaw, kStrings, Fact::readsBits);
  ops.add("tf.EncodeBase64", encodeBase64, kStrings, Flow::elementwise);
  ops.add("tf.StringToNumber", stringToNumber, kStrings, Flow::elementwise);
}

}  // namespace assay
