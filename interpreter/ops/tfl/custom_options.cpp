#include "interpreter/ops/tfl/custom_options.h"

// Only numbers are read, so the parts that parse text, and the archive that holds their locale, are not needed.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>
#include <llvm/ADT/StringExtras.h>

namespace assay::tfl {

CustomOptions readCustomOptions(const ir::Attribute& attribute) {
  const std::string text = attribute.text();
  std::string bytes;
  verify(llvm::tryGetFromHex(llvm::StringRef(text).split("\"0x").second.split('"').first, bytes),
         "the custom options are not hexadecimal bytes");
  // The verifier does not look for the end of a key. The zero that ends a string bounds each.
  const auto* buffer = reinterpret_cast<const uint8_t*>(bytes.c_str());
  verify(flexbuffers::VerifyBuffer(buffer, bytes.size()) && flexbuffers::GetRoot(buffer, bytes.size()).IsMap(),
         "the custom options are not a FlexBuffers map");

  const flexbuffers::Map entries = flexbuffers::GetRoot(buffer, bytes.size()).AsMap();
  const flexbuffers::TypedVector keys = entries.Keys();
  verify(keys.size() == entries.size(), "the custom options have not as many keys as values");
  CustomOptions options;
  for (size_t i = 0; i < keys.size(); ++i) {
    const flexbuffers::Reference value = entries.Values()[i];
    if (!value.IsNumeric() && !value.IsBool())
      unsupported("the custom option ", quoted(keys[i].AsKey()), ", which is not a number");
    options[keys[i].AsKey()] = value.AsDouble();
  }
  return options;
}

}  // namespace assay::tfl
