#include "interpreter/read/load.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "interpreter/read/formats.h"
#include "interpreter/read/hlo/syntax.h"
#include "interpreter/read/large_constants.h"
#include "interpreter/read/reader.h"
#include "interpreter/read/tflite/tflite.h"
#include "interpreter/read/vhlo/exported.h"
#include "interpreter/value/file.h"

namespace assay::ir {
namespace {

// A smaller source is read as it is.
constexpr uint64_t kLargeSourceBytes = 1 << 16;

struct Format {
  bool (*matches)(const Source&);  // by its first bytes
  OwnedModule (*read)(const Source&, QuietContext&);
};

// What matches no row is MLIR's text.
constexpr std::array kFormats{
    Format{[](const Source& source) { return source.isBytecode(); }, readBytecode},
    Format{isTflite, readTflite},
    Format{[](const Source& source) { return hlo::isHloText(source.text); }, readHlo},
    Format{[](const Source& source) { return isExported(source.text); }, readExported},
};

const Format* formatOf(const Source& source) {
  const auto* found = std::ranges::find_if(kFormats, [&](const Format& format) { return format.matches(source); });
  return found == kFormats.end() ? nullptr : found;
}

Module read(const Source& source) {
  const Format* format = formatOf(source);
  std::shared_ptr<QuietContext> quiet = contextFor(source, format == nullptr);
  OwnedModule root = (format == nullptr ? readText : format->read)(source, *quiet);
  return Module(std::make_unique<Module::State>(std::move(quiet), std::move(root)));
}

// Nothing if the text has no large constants, or anything is amiss: the text as it stands then has the say.
std::optional<Module> readAroundConstants(const Source& source, bool isMapped,
                                          const std::function<Source(const Source&)>& choosePart) try {
  if (source.text.size() < kLargeSourceBytes || formatOf(source) != nullptr) return std::nullopt;
  const LiftedText lifted = liftConstants(source.text, isMapped);
  if (lifted.constants.empty()) return std::nullopt;
  const Source rest{source.file, lifted.text, source.firstLine};
  Module module = read(choosePart ? choosePart(rest) : rest);
  return attachConstants(module, lifted.constants) ? std::optional(std::move(module)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

// Null unless it is a large file on a disk. What is written to the pages stays in this process.
std::shared_ptr<llvm::WritableMemoryBuffer> mapFile(const std::string& path) {
  uint64_t size = 0;
  if (path == "-" || !llvm::sys::fs::is_regular_file(path) || llvm::sys::fs::file_size(path, size) ||
      size < kLargeSourceBytes || std::cmp_greater(size, fileSizeLimit())) {
    return nullptr;
  }
  auto buffer = llvm::WritableMemoryBuffer::getFile(path);
  return buffer ? std::move(*buffer) : nullptr;
}

}  // namespace

bool isBinary(const Source& source) {
  return formatOf(source) != nullptr && source.text.find('\0') != std::string_view::npos;
}

bool isMlir(const Source& source) { return formatOf(source) == nullptr || source.isBytecode(); }

Module load(const Source& source) {
  std::optional<Module> module = readAroundConstants(source, /*isMapped=*/false, nullptr);
  return module ? std::move(*module) : read(source);
}

Module loadFile(const std::string& path, const std::function<Source(const Source&)>& choosePart) {
  const std::shared_ptr<llvm::WritableMemoryBuffer> file = mapFile(path);
  const std::string contents = file ? "" : readFile(path);
  const Source source{path, file ? std::string_view(file->getBufferStart(), file->getBufferSize()) : contents};
  if (file && isTflite(source)) {
    std::shared_ptr<QuietContext> quiet = contextFor(source, /*isText=*/false);
    OwnedModule root = viewTflite(source, {file, file->getBufferStart()}, *quiet);
    return Module(std::make_unique<Module::State>(std::move(quiet), std::move(root)));
  }
  const bool isMapped = file && file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap;
  if (std::optional<Module> module = readAroundConstants(source, isMapped, choosePart)) return std::move(*module);
  const Source part = choosePart ? choosePart(source) : source;
  return part.text.size() < source.text.size() ? load(part) : read(source);
}

}  // namespace assay::ir
