#include "checkers/memory_file.h"

#include <cerrno>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay {

MemoryFile::MemoryFile(std::string_view contents) : descriptor_(memfd_create("assay", MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throwError(ErrorKind::limit, {"cannot make a file in memory: ", std::string_view(std::strerror(errno))});
  if (!contents.empty()) writeFile(path(), contents);
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const { return concat("/proc/self/fd/", descriptor_); }

std::string MemoryFile::contents() const { return readFile(path()); }

}  // namespace assay
