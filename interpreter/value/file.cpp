#include "interpreter/value/file.h"

#include <array>
#include <cstdio>
#include <filesystem>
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

constexpr int kMostLinks = 40;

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
  path == "-" ? stream.flush() : stream.close();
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
  if (const llvm::ErrorOr<fs::perms> old = fs::getPermissions(path); old && !code)
    code = fs::setPermissions(temporary, *old);
  if (!code) code = fs::rename(temporary, path);
  if (code) std::remove(temporary.c_str());
  return code;
}

// The file, there or not, that a path names behind its links. Empty for a device, a pipe or an open descriptor such as
// /dev/stdout, which renaming would replace instead of writing to it.
std::string plainFileBehind(std::filesystem::path path) {
  std::error_code code;
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(path, code); ++links) {
    const std::filesystem::path folder =
        std::filesystem::canonical(std::filesystem::absolute(path).parent_path(), code);
    if (folder.string().starts_with("/proc/")) return "";
    path = folder / std::filesystem::read_symlink(path, code);
  }
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, code);
  return path == "-" || (exists(status) && !is_regular_file(status)) ? "" : path;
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
  if (fs::file_status status; !fs::status(fileno(file.get()), status)) {
    checkSize(status.getSize(), path);
    contents.reserve(status.getSize());
  }
  std::setvbuf(file.get(), nullptr, _IONBF, 0);
  std::array<char, 1 << 14> buffer;
  for (size_t count = buffer.size(); count == buffer.size();) {
    count = std::fread(buffer.data(), 1, buffer.size(), file.get());
    checkSize(contents.size() + count, path);
    contents.append(buffer.data(), count);
  }
  if (std::ferror(file.get()) != 0) refuse();
  if (contents.starts_with("version https://git-lfs."))
    throw Error(ErrorKind::invalid, "this is a Git LFS pointer; `git lfs pull` fetches the file", {path});
  return contents;
}

void writeFile(const std::string& path, std::string_view contents) {
  const std::string plain = plainFileBehind(path);
  if (const std::error_code code = plain.empty() ? writeInPlace(path, contents) : writeAndRename(plain, contents)) {
    throw Error(ErrorKind::invalid, "cannot write: " + code.message(), {path});
  }
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace assay
