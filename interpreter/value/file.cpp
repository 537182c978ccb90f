#include "interpreter/value/file.h"

#include <array>
#include <cstdio>
#include <memory>

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include "interpreter/value/error.h"

namespace assay {
namespace {

namespace fs = llvm::sys::fs;

void checkSize(uint64_t size, const std::string& path) {
  if (size <= static_cast<uint64_t>(fileSizeLimit())) return;
  throw Error(ErrorKind::limit, concat("the file exceeds the limit of ", fileSizeLimit(), " bytes (--max-file-bytes)"),
              {path});
}

std::error_code writeInPlace(const std::string& path, std::string_view contents) {
  std::error_code code;
  llvm::raw_fd_ostream stream(path, code);
  if (code) return code;
  stream << contents;
  stream.flush();
  code = stream.error();
  stream.clear_error();
  return code;
}

std::error_code writeAndRename(const std::string& path, std::string_view contents) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  if (const std::error_code code = folder.empty() ? std::error_code() : fs::create_directories(folder)) return code;
  llvm::SmallString<128> suffix;
  fs::createUniquePath(".%%%%%%.tmp", suffix, false);
  const std::string temporary = path + suffix.c_str();
  std::error_code code = writeInPlace(temporary, contents);
  if (!code) code = fs::rename(temporary, path);
  if (code) std::remove(temporary.c_str());
  return code;
}

}  // namespace

int64_t& fileSizeLimit() {
  static int64_t bytes = int64_t{2} << 30;
  return bytes;
}

std::string readFile(const std::string& path) {
  const auto refuse = [&] { throw Error(ErrorKind::invalid, concat("cannot read: ", llvm::sys::StrError()), {path}); };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"),
                                                   std::fclose);
  if (file == nullptr) refuse();
  std::string contents;
  if (uint64_t size = 0; !fs::file_size(path, size)) {
    checkSize(size, path);
    contents.reserve(size);
  }
  std::array<char, 1 << 14> buffer{};
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    checkSize(contents.size() + count, path);
    contents.append(buffer.data(), count);
  }
  if (std::ferror(file.get()) != 0) refuse();
  if (contents.starts_with("version https://git-lfs."))
    throw Error(ErrorKind::invalid, "this is a Git LFS pointer; `git lfs pull` fetches the file", {path});
  return contents;
}

void writeFile(const std::string& path, std::string_view contents) {
  // Renaming would replace a device, pipe or link such as /dev/stdout instead of writing to it.
  const bool special = path == "-" || (fs::exists(path) && !fs::is_regular_file(path)) || fs::is_symlink_file(path);
  if (const std::error_code code = special ? writeInPlace(path, contents) : writeAndRename(path, contents)) {
    throw Error(ErrorKind::invalid, "cannot write: " + code.message(), {path});
  }
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace assay
