// A file that lives in memory, for the standard streams of code that can only write to a descriptor.
#pragma once

#include <string>
#include <string_view>

namespace assay {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  // Valid in this process, and in a child until it starts its program.
  std::string path() const;
  std::string contents() const;

 private:
  int descriptor_;
};

}  // namespace assay
