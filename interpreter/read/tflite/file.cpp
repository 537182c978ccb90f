#include "interpreter/read/tflite/file.h"

namespace assay::ir::tflite {
namespace {

constexpr uint32_t kVersion = 3;
constexpr size_t kMostReadsOfEachByte = 64;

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

File::File(std::string_view bytes, std::shared_ptr<char> owner) : bytes_(bytes), owner_(std::move(owner)) {
  // What lies past a flatbuffer's greatest size is only ever reached by an offset. No table is under four bytes.
  const size_t size = std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  const flatbuffers::Verifier::Options limits{.max_tables = static_cast<flatbuffers::uoffset_t>(size)};
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), size, limits);
  verify(schema::VerifyModelBuffer(verifier) && verifyUnknownOptions(model(), verifier),
         "the TFLite model is cut short or damaged: its parts do not lie within its ", bytes.size(), " bytes");
  if (model().version() != kVersion) unsupported("version ", model().version(), " of TFLite's format");
}

std::string_view File::text(const flatbuffers::String* stored) {
  if (stored == nullptr) return "";
  spend(stored->size());
  return {stored->c_str(), stored->size()};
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

void File::spend(size_t bytes) {
  spent_ += bytes;
  if (spent_ / kMostReadsOfEachByte > bytes_.size())
    throwError(ErrorKind::limit, {"the model stands for more than ", kMostReadsOfEachByte, " times its size"});
}

std::string_view File::stored(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset, uint64_t size) const {
  if (inside != nullptr && inside->size() > 0) return {reinterpret_cast<const char*>(inside->data()), inside->size()};
  if (offset <= 1) return "";
  verify(offset <= bytes_.size() && size <= bytes_.size() - offset, "the TFLite model is cut short: it has ",
         bytes_.size(), " bytes, and a buffer of ", size, " starts at ", offset);
  return bytes_.substr(offset, size);
}

}  // namespace assay::ir::tflite
