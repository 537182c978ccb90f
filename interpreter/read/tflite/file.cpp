#include "interpreter/read/tflite/file.h"

namespace assay::ir::tflite {
namespace {

constexpr uint32_t kVersion = 3;

// The generated verifier passes over the members of a union that the schema lacks.
bool verifyUnknownOptions(const schema::Model& model, flatbuffers::Verifier& verifier) {
  if (model.subgraphs() == nullptr) return true;
  for (const schema::Subgraph* graph : *model.subgraphs()) {
    if (graph->operators() == nullptr) continue;
    for (const schema::Operator* op : *graph->operators()) {
      for (const void* options : {op->options(), op->later_options()}) {
        if (!verifier.VerifyTable(static_cast<const schema::Unknown*>(options))) return false;
      }
    }
  }
  return true;
}

}  // namespace

File::File(const Source& source) : FlatReader(source.text), owner_(source.owner) {
  flatbuffers::Verifier parts = verifier();
  verify(schema::VerifyModelBuffer(parts) && verifyUnknownOptions(model(), parts),
         "the TFLite model is cut short or damaged: its parts do not lie within its ", bytes().size(), " bytes");
  if (model().version() != kVersion) unsupported("version ", model().version(), " of TFLite's format");
}

// Buffer 0 is empty by convention, and some writers leave it out.
std::string_view File::buffer(uint32_t index) const {
  if (index == 0) return "";
  const schema::Buffer& buffer = item(model().buffers(), index, "buffer");
  return stored(buffer.data(), buffer.offset(), buffer.size());
}

std::string_view File::customOptions(const schema::Operator& op) {
  const std::string_view options = stored(op.custom_options(), op.custom_options_offset(), op.custom_options_size());
  spend(options.size());
  return options;
}

std::string_view File::stored(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset, uint64_t size) const {
  if (!view(inside).empty() || offset <= 1) return view(inside);
  verify(offset <= bytes().size() && size <= bytes().size() - offset, "the TFLite model is cut short: it has ",
         bytes().size(), " bytes, and a buffer of ", size, " starts at ", offset);
  return bytes().substr(offset, size);
}

}  // namespace assay::ir::tflite
