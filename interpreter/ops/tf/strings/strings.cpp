// Ops that measure, cut, split and join byte strings.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/tf/operands.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

using Strings = std::vector<std::string>;

// Characters are told apart by their first bytes alone, so text need not be valid UTF-8.
bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

bool countsCharacters(OpView& op) { return op.choice("unit", {"BYTE", "UTF8_CHAR"}, "BYTE") == 1; }

Kernel length(OpView& op) {
  return [characters = countsCharacters(op)](const Tensor& x) {
    return tf::mapStrings(x, [&](const std::string& text) {
      return static_cast<int32_t>(text.size() - (characters ? std::ranges::count_if(text, continuesCharacter) : 0));
    });
  };
}

// A negative position counts from the end, and a negative length takes all the bytes that follow.
std::string substringOfBytes(const std::string& text, int64_t position, int64_t count) {
  const int64_t size = std::ssize(text);
  require(position >= -size && position <= size, "position ", position, " is outside a string of ", size, " bytes");
  return text.substr(position < 0 ? position + size : position, count);
}

std::string substringOfCharacters(const std::string& text, int64_t position, int64_t count) {
  require(position >= 0 || count >= 0, "cannot take the length ", count, " from the position ", position);
  Ints starts;
  for (int64_t i = 0; i <= std::ssize(text); ++i) {
    if (i == 0 || !continuesCharacter(text.c_str()[i])) starts.push_back(i);
  }
  const int64_t size = std::ssize(starts) - 1;
  require(position >= -size && position <= size, "position ", position, " is outside a string of ", size,
          " characters");
  const int64_t first = position < 0 ? position + size : position;
  return text.substr(starts[first], starts[first + std::clamp<int64_t>(count, 0, size - first)] - starts[first]);
}

Kernel substr(OpView& op) {
  return [cut = countsCharacters(op) ? substringOfCharacters : substringOfBytes](
             const Tensor& x, const Tensor& positions, const Tensor& lengths) {
    math::requireSameShape(positions, lengths);
    const Shape shape = math::broadcastShape(x.shape(), positions.shape());
    const Ints starts = integers(math::broadcastTo(positions, shape));
    const Ints counts = integers(math::broadcastTo(lengths, shape));
    Tensor result = math::broadcastTo(x, shape);
    const std::span<std::string> texts = result.mutableElements<std::string>();
    for (size_t i = 0; i < texts.size(); ++i) texts[i] = cut(texts[i], starts[i], counts[i]);
    return result;
  };
}

Tensor strip(const Tensor& x) {
  return tf::mapStrings(x, [](const std::string& text) { return std::string(tf::stripped(text)); });
}

// Any one of `delimiters` ends a token. Without any, each byte is one.
Strings splitAtBytes(std::string_view text, std::string_view delimiters, bool skipEmpty) {
  Strings tokens;
  if (delimiters.empty()) {
    for (const char byte : text) tokens.emplace_back(1, byte);
    return tokens;
  }
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find_first_of(delimiters, start), text.size());
    if (end > start || !skipEmpty) tokens.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return tokens;
}

// An empty separator stands for runs of white space. A negative `most` allows any number of splits.
Strings splitAtSeparator(std::string_view text, std::string_view separator, int64_t most) {
  Strings tokens;
  const auto skipSpace = [&] { text.remove_prefix(std::min(text.find_first_not_of(tf::kWhiteSpace), text.size())); };
  if (separator.empty() && most != 0) skipSpace();
  while (std::ssize(tokens) != most) {
    if (separator.empty() && text.empty()) return tokens;
    const size_t end =
        separator.empty() ? std::min(text.find_first_of(tf::kWhiteSpace), text.size()) : text.find(separator);
    if (end == std::string_view::npos) break;
    tokens.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
    if (separator.empty()) skipSpace();
  }
  tokens.emplace_back(text);
  return tokens;
}

// A sparse matrix with a row of tokens for each string.
template <class Split>
Tensors tokenMatrix(const Tensor& x, Split split) {
  math::requireRank(x, 1, "the strings");
  Ints indices;
  Strings values;
  Shape shape{0, 0};
  for (const std::string& text : x.elements<std::string>()) {
    int64_t column = 0;
    for (std::string& token : split(text)) {
      indices.insert(indices.end(), {shape[0], column++});
      values.push_back(std::move(token));
    }
    shape = {shape[0] + 1, std::max(shape[1], column)};
  }
  return tf::SparseTensor(std::move(indices), tf::stringVector(std::move(values)), shape).results();
}

Kernel split(OpView& op) {
  return [skipEmpty = op.attr("skip_empty", true)](const Tensor& x, const std::string& delimiters) {
    return tokenMatrix(x, [&](std::string_view text) { return splitAtBytes(text, delimiters, skipEmpty); });
  };
}

Kernel splitV2(OpView& op) {
  return [most = op.attr("maxsplit", -1)](const Tensor& x, const std::string& separator) {
    return tokenMatrix(x, [&](std::string_view text) { return splitAtSeparator(text, separator, most); });
  };
}

// Scalars broadcast, and nothing else does.
Kernel stringJoin(OpView& op) {
  return [separator = op.attr("separator", "")](const Tensors& parts) {
    const auto shaped = std::ranges::find_if(parts, [](const Tensor& part) { return part.rank() > 0; });
    Tensor result(dtype::string, shaped == parts.end() ? Shape() : shaped->shape());
    const std::span<std::string> out = result.mutableElements<std::string>();
    for (const Tensor& part : parts) {
      if (part.rank() > 0) math::requireSameShape(part, result);
      for (size_t i = 0; i < out.size(); ++i) {
        tf::appendWithinLimit(out[i], &part == parts.data() ? "" : separator,
                              part.elements<std::string>()[part.rank() == 0 ? 0 : i]);
        noteStringsWritten(result, static_cast<int64_t>(i), 1);
      }
    }
    return result;
  };
}

// Axes are joined in the order listed, so the first varies fastest.
Kernel reduceJoin(OpView& op) {
  return [separator = op.attr("separator", ""), keep = op.attr("keep_dims", false)](const Tensor& x,
                                                                                    const Tensor& listed) {
    Ints axes = integers(listed);
    for (int64_t& axis : axes) axis = math::wrapAxis(axis, x.rank());
    math::requireDistinctAxes(axes, x.rank(), "axes");
    Ints order = math::otherAxes(axes, x.rank());
    Tensor result(dtype::string, keep ? math::keptShape(x.shape(), axes) : math::pick(x.shape(), order));
    order.insert(order.end(), axes.rbegin(), axes.rend());
    const Tensor rows = math::transpose(x, order);
    const std::span<std::string> out = result.mutableElements<std::string>();
    for (int64_t i = 0; i < rows.size(); ++i) {
      const int64_t count = rows.size() / result.size();
      tf::appendWithinLimit(out[i / count], i % count == 0 ? "" : separator, rows.elements<std::string>()[i]);
    }
    return result;
  };
}

// No separator follows a segment's text while that is empty.
Kernel unsortedSegmentJoin(OpView& op) {
  return [separator = op.attr("separator", "")](const Tensor& x, const Tensor& ids, int64_t count) {
    Shape shape = tf::shapePerIndex(x, ids, "the segment ids");
    const int64_t width = elementCount(shape);
    shape.insert(shape.begin(), count);
    Tensor result(dtype::string, shape);
    const std::string* text = x.elements<std::string>().data();
    for (const int64_t id : integers(ids)) {
      require(id >= 0 && id < count, "segment id ", id, " is not in [0, ", count, ")");
      for (std::string& out : result.mutableElements<std::string>().subspan(id * width, width)) {
        tf::appendWithinLimit(out, out.empty() ? "" : separator, *text++);
      }
    }
    return result;
  };
}

struct NGrams {
  // Joins each run of `width` tokens, counting `padding` pads at either end.
  void append(Context& context, Strings& out, std::span<const std::string> tokens, int64_t width,
              int64_t padding) const {
    const int64_t count = std::ssize(tokens);
    size_t bytes = 0;
    for (int64_t first = -padding; checkedAdd(first, width) <= checkedAdd(count, padding); ++first) {
      std::string& gram = out.emplace_back();
      for (int64_t i = first; i < first + width; ++i) {
        context.step();
        const std::string& pad = i < 0 ? leftPad : rightPad;
        tf::appendWithinLimit(gram, i == first ? "" : separator, i >= 0 && i < count ? tokens[i] : pad);
      }
      checkStringBytes(bytes += gram.size());
    }
  }

  Tensors operator()(Context& context, const Tensor& data, const Tensor& rowSplits) const {
    for (const int64_t width : widths) require(width > 0, "an n-gram's width must be positive, got ", width);
    const std::span<const std::string> tokens = data.elements<std::string>();
    const Ints splits = tf::rowSplits(rowSplits, data.size());
    if (tokens.empty()) return {tf::stringVector({}), rowSplits};
    Strings grams;
    Ints gramSplits{0};
    for (size_t row = 0; row + 1 < splits.size(); ++row) {
      const auto sequence = tokens.subspan(splits[row], splits[row + 1] - splits[row]);
      for (const int64_t width : widths) {
        append(context, grams, sequence, width, padWidth < 0 ? width - 1 : std::min(padWidth, width - 1));
      }
      if (preserveShort && !sequence.empty() && std::ssize(grams) == gramSplits.back()) {
        require(padWidth >= 0, "a short sequence cannot be preserved with a negative pad_width");
        append(context, grams, sequence, checkedAdd(std::ssize(sequence), checkedMultiply(padWidth, 2)), padWidth);
      }
      gramSplits.push_back(std::ssize(grams));
    }
    return {tf::stringVector(std::move(grams)), fromVector(rowSplits.type(), gramSplits)};
  }

  std::string separator;
  std::string leftPad;
  std::string rightPad;
  Ints widths;
  int64_t padWidth;
  bool preserveShort;
};

Kernel nGrams(OpView& op) {
  return NGrams{op.attr<std::string>("separator"), op.attr<std::string>("left_pad"),
                op.attr<std::string>("right_pad"), op.attr<Ints>("ngram_widths"),
                op.attr<int64_t>("pad_width"),     op.attr<bool>("preserve_short_sequences")};
}

}  // namespace

void addTfStrings(Registry& ops) {
  constexpr OpTraits kStrings{.types = kString};
  ops.add("tf.ReduceJoin", reduceJoin, kStrings);
  ops.add("tf.StringJoin", stringJoin, kStrings, Flow::elementwise);
  ops.add("tf.StringLength", length, kStrings, Flow::elementwise);
  ops.add("tf.StringNGrams", nGrams, kStrings, Fact::sizedByValues);
  ops.add("tf.StringSplit", split, kStrings, Fact::sizedByValues);
  ops.add("tf.StringSplitV2", splitV2, kStrings, Fact::sizedByValues);
  ops.add("tf.StringStrip", strip, kStrings, Flow::elementwise);
  ops.add("tf.Substr", substr, kStrings);
  ops.add("tf.UnsortedSegmentJoin", unsortedSegmentJoin, kStrings, indexedBy({1}));
}

}  // namespace assay
