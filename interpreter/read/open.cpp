// Sources that own their bytes.
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "interpreter/read/source.h"
#include "interpreter/value/file.h"

namespace assay::ir {
namespace {

constexpr uint64_t kLeastMappedBytes = 1 << 16;

// Null unless it is a large file on a disk. What is written to the pages stays in this process.
std::shared_ptr<llvm::WritableMemoryBuffer> mapFile(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (path == "-" || llvm::sys::fs::status(path, status) || !is_regular_file(status) ||
      status.getSize() < kLeastMappedBytes || std::cmp_greater(status.getSize(), fileSizeLimit())) {
    return nullptr;
  }
  auto buffer = llvm::WritableMemoryBuffer::getFile(path);
  return buffer ? std::move(*buffer) : nullptr;
}

}  // namespace

Source sourceOf(std::string name, std::string bytes) {
  const auto held = std::make_shared<std::string>(std::move(bytes));
  return {.file = std::move(name), .text = *held, .owner = held};
}

Source openFile(const std::string& path) {
  const std::shared_ptr<llvm::WritableMemoryBuffer> file = mapFile(path);
  if (file == nullptr) return sourceOf(path, readFile(path));
  return {.file = path,
          .text = {file->getBufferStart(), file->getBufferSize()},
          .owner = file,
          .isMapped = file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap};
}

}  // namespace assay::ir
