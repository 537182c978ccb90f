#include "interpreter/value/archive.h"

#include <llvm/ADT/StringRef.h>

#include "interpreter/value/file.h"
#include "interpreter/value/npy.h"

namespace assay {

NamedTensors decodeArrays(std::string_view bytes) {
  // A safetensors file has no magic: the length of its header, whose high bytes are zero, and then JSON.
  if (bytes.size() > 8 && bytes.substr(5, 4) == std::string_view("\0\0\0{", 4)) return decodeSafetensors(bytes);
  if (bytes.starts_with("PK")) return decodeNpz(bytes);
  verify(bytes.starts_with("\x93") || bytes.starts_with("\x80"), "not a .npy file, nor a .npz or safetensors one");
  return {{"", decodeNpy(bytes)}};
}

NamedTensors readArrays(const std::string& path) {
  try {
    return decodeArrays(readFile(path));
  } catch (Error& error) {
    error.location = {path};
    // A count that overflows is the file's fault here, and no running program's.
    if (error.kind == ErrorKind::runtime) error.kind = ErrorKind::invalid;
    throw;
  }
}

bool hasArraySuffix(std::string_view path) {
  const std::string suffix = llvm::StringRef(path).rsplit('.').second.lower();
  return suffix == "npy" || suffix == "npz" || suffix == "safetensors";
}

}  // namespace assay
