// Ops that read strings as characters, through ICU as the engine does.
#include <llvm/ADT/StringExtras.h>
#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

// What becomes of bytes or numbers that are no character.
struct ErrorPolicy {
  enum class Action : uint8_t { strict, replace, ignore };

  explicit ErrorPolicy(OpView& op)
      : action(static_cast<Action>(op.choice("errors", {"strict", "replace", "ignore"}, "replace"))),
        controlsAreErrors(op.attr("replace_control_characters", false)) {
    const int64_t code = op.attr("replacement_char", 0xFFFD);
    require(code >= 0 && code <= UCHAR_MAX_VALUE, "replacement_char ", code, " is not a code point");
    replacement = static_cast<UChar32>(code);
  }

  Action action;
  bool controlsAreErrors;
  UChar32 replacement;
};

void noteMalformed(const void* flag, UConverterToUnicodeArgs* arguments, const char* bytes, int32_t length,
                   UConverterCallbackReason reason, UErrorCode* status) {
  if (reason <= UCNV_IRREGULAR) *static_cast<bool*>(const_cast<void*>(flag)) = true;
  UCNV_TO_U_CALLBACK_SUBSTITUTE(nullptr, arguments, bytes, length, reason, status);
}

class Decoder {
 public:
  Decoder(const std::string& encoding, ErrorPolicy policy) : policy_(policy) {
    UErrorCode status = U_ZERO_ERROR;
    converter_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    require(U_SUCCESS(status), "unknown encoding ", quoted(encoding));
    ucnv_setToUCallBack(converter_.getAlias(), noteMalformed, &malformed_, nullptr, nullptr, &status);
  }

  // Calls `visit` with each code point and the offset of its first byte. As in the engine, the byte order that one
  // string announces holds for those after it.
  template <class Visitor>
  void decode(std::string_view text, Visitor visit) {
    for (const char* next = text.data(); next < text.end();) {
      const int64_t offset = next - text.data();
      UErrorCode status = U_ZERO_ERROR;
      malformed_ = false;
      const UChar32 code = ucnv_getNextUChar(converter_.getAlias(), &next, text.end(), &status);
      if (U_FAILURE(status)) {
        malformed_ = true;
        next = text.end();
        ucnv_reset(converter_.getAlias());
      }
      require(!malformed_ || policy_.action != ErrorPolicy::Action::strict, "malformed text at byte ", offset);
      if (!malformed_ && !(policy_.controlsAreErrors && code < ' ')) {
        visit(code, offset);
      } else if (policy_.action != ErrorPolicy::Action::ignore) {
        visit(policy_.replacement, offset);
      }
    }
  }

 private:
  ErrorPolicy policy_;
  bool malformed_ = false;
  icu::LocalUConverterPointer converter_;
};

enum class Encoding : uint8_t { utf8, utf16, utf32 };

Encoding outputEncoding(OpView& op) {
  return static_cast<Encoding>(op.choice("output_encoding", {"UTF-8", "UTF-16-BE", "UTF-32-BE"}));
}

// Only UTF-8 replaces a lone surrogate.
std::string encoded(const icu::UnicodeString& text, Encoding encoding) {
  std::string bytes;
  if (encoding == Encoding::utf8) return text.toUTF8String(bytes);
  const bool wide = encoding == Encoding::utf32;
  for (int32_t i = 0; i < text.length(); i = wide ? text.moveIndex32(i, 1) : i + 1) {
    const UChar32 unit = wide ? text.char32At(i) : text[i];
    for (int shift = wide ? 24 : 8; shift >= 0; shift -= 8) bytes += static_cast<char>(unit >> shift);
  }
  return bytes;
}

template <bool WithOffsets>
Kernel decode(OpView& op) {
  return [encoding = op.attr<std::string>("input_encoding"), splitType = op.resultType(0).element,
          policy = ErrorPolicy(op)](const Tensor& x) {
    Decoder decoder(encoding, policy);
    Ints splits{0};
    Ints codes;
    Ints offsets;
    for (const std::string& text : x.elements<std::string>()) {
      decoder.decode(text, [&](UChar32 code, int64_t offset) {
        codes.push_back(code);
        offsets.push_back(offset);
      });
      splits.push_back(std::ssize(codes));
    }
    Tensors results{fromVector(splitType, splits), fromVector(dtype::i32, codes)};
    if (WithOffsets) results.push_back(fromVector(dtype::i64, offsets));
    return results;
  };
}

// Noncharacters and surrogates are errors, but ignoring errors leaves them in.
Kernel encode(OpView& op) {
  return [encoding = outputEncoding(op), policy = ErrorPolicy(op)](const Tensor& values, const Tensor& rowSplits) {
    math::requireRank(values, 1, "the code points");
    const Ints splits = tf::rowSplits(rowSplits, values.size());
    std::vector<std::string> strings;
    for (size_t row = 0; row + 1 < splits.size(); ++row) {
      icu::UnicodeString text;
      for (const UChar32 code : values.elements<int32_t>().subspan(splits[row], splits[row + 1] - splits[row])) {
        const bool valid = U_IS_UNICODE_CHAR(code);
        require(valid || policy.action != ErrorPolicy::Action::strict, code, " is not a character");
        text.append(valid || policy.action == ErrorPolicy::Action::ignore ? code : policy.replacement);
      }
      strings.push_back(encoded(text, encoding));
    }
    return tf::stringVector(std::move(strings));
  };
}

Kernel transcode(OpView& op) {
  return [from = op.attr<std::string>("input_encoding"), to = outputEncoding(op),
          policy = ErrorPolicy(op)](const Tensor& x) {
    Decoder decoder(from, policy);
    return tf::mapStrings(x, [&](const std::string& bytes) {
      icu::UnicodeString text;
      decoder.decode(bytes, [&](UChar32 code, int64_t /*offset*/) { text.append(code); });
      return encoded(text, to);
    });
  };
}

Tensor script(Tensor codes) {
  for (int32_t& code : codes.mutableElements<int32_t>()) {
    UErrorCode status = U_ZERO_ERROR;
    code = uscript_getScript(code, &status);
  }
  return codes;
}

// Without an encoding only ASCII letters change. With one, the engine reads no further than a NUL.
template <bool Upper>
Kernel changeCase(OpView& op) {
  const std::string encoding = op.attr("encoding", "");
  require(encoding.empty() || encoding == "utf-8", "the encoding must be empty or \"utf-8\", got ", quoted(encoding));
  return [ascii = encoding.empty()](const Tensor& x) {
    return tf::mapStrings(x, [&](const std::string& bytes) {
      if (ascii) return Upper ? llvm::StringRef(bytes).upper() : llvm::StringRef(bytes).lower();
      icu::UnicodeString text(bytes.c_str(), "UTF-8");
      return encoded(Upper ? text.toUpper(icu::Locale::getRoot()) : text.toLower(icu::Locale::getRoot()),
                     Encoding::utf8);
    });
  };
}

// TensorFlow Text's tokenizer, on rows of code points. It gives the tokens' code points and their splits, where each
// token starts and ends in its row, and the splits of the tokens into rows.
Tensors whitespaceTokenize(const Tensor& values, const Tensor& rowSplits) {
  math::requireRank(values, 1, "the code points");
  const std::span<const int32_t> codes = values.elements<int32_t>();
  const Ints splits = tf::rowSplits(rowSplits, values.size());
  Ints kept;
  Ints tokenSplits{0};
  Ints starts;
  Ints ends;
  Ints outerSplits{0};
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      if (u_isUWhiteSpace(codes[i])) continue;
      starts.push_back(i - splits[row]);
      for (; i < splits[row + 1] && !u_isUWhiteSpace(codes[i]); ++i) kept.push_back(codes[i]);
      ends.push_back(i - splits[row]);
      tokenSplits.push_back(std::ssize(kept));
    }
    outerSplits.push_back(std::ssize(starts));
  }
  return {fromVector(dtype::i32, kept), fromVector(rowSplits.type(), tokenSplits), fromVector(dtype::i64, starts),
          fromVector(dtype::i64, ends), fromVector(rowSplits.type(), outerSplits)};
}

}  // namespace

void addTfUnicode(Registry& ops) {
  constexpr OpTraits kStrings{.types = kString};
  constexpr OpTraits kCodePoints{.types = kSigned};
  ops.add("tf.StringLower", changeCase<false>, kStrings, Flow::elementwise);
  ops.add("tf.StringUpper", changeCase<true>, kStrings, Flow::elementwise);
  ops.add("tf.UnicodeDecode", decode<false>, kStrings, Fact::sizedByValues);
  ops.add("tf.UnicodeDecodeWithOffsets", decode<true>, kStrings, Fact::sizedByValues);
  ops.add("tf.UnicodeEncode", encode, kCodePoints);
  ops.add("tf.UnicodeScript", script, kCodePoints, Flow::elementwise);
  ops.add("tf.UnicodeTranscode", transcode, kStrings, Flow::elementwise);
  ops.add("tf.WhitespaceTokenizeWithOffsets", whitespaceTokenize, kCodePoints, Fact::sizedByValues);
}

}  // namespace assay
