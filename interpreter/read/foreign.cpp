#include "interpreter/read/foreign.h"

#include <llvm/ADT/StringRef.h>

#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay::ir {
namespace {

const char* foreignFormat(const Source& source) {
  const std::string_view text = source.text;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "the file is UTF-16; save it as UTF-8";
  if (source.file.ends_with(".tflite") && text.substr(0, 8).find('\0') != std::string_view::npos)
    return "the TFLite model is cut short or damaged: its bytes 4 to 7 are not TFL3";
  if (text.starts_with("\x93NUMPY")) return "this is a .npy array, not a program";
  if (text.starts_with("\x1F\x8B") || text.starts_with("PK\3\4")) return "the file is compressed; unpack it first";
  if (source.file.ends_with(".pb") || source.file.ends_with(".pbtxt")) {
    return "this is a TensorFlow protobuf; scripts/import turns it into a program";
  }
  if (text.find('\0') == std::string_view::npos) return nullptr;
  return "the file is in no format that assay reads; save text as UTF-8, and name a GraphDef .pb";
}

}  // namespace

void refuseForeignFormat(const Source& source) {
  if (const char* message = foreignFormat(source)) throw Error(ErrorKind::invalid, message, {source.file});
}

void refuseVersionedText(const Source& source) {
  throw Error(ErrorKind::unsupported,
              "vhlo is read only as bytecode; give the portable artifact that this text was printed from",
              {source.file});
}

std::string_view strayCharacterAt(const Source& source, int line, int column) {
  llvm::StringRef rest = withoutByteOrderMark(source.text);
  for (int number = source.firstLine; number < line; ++number) rest = rest.split('\n').second;
  rest = rest.substr(column - 1);
  if (rest.starts_with("\xC2\xA0")) return "a no-break space; replace it with a plain one";
  if (rest.starts_with("\xE2\x80\x9C") || rest.starts_with("\xE2\x80\x9D")) return "a curly quote; replace it with \"";
  if (rest.starts_with("\xEF\xBB\xBF")) return "a byte-order mark inside the text; remove it";
  if (rest.starts_with("\x1B[")) return "a terminal's colour code; remove it";
  if (rest.starts_with("```")) return "a Markdown fence; remove it";
  return "";
}

}  // namespace assay::ir
