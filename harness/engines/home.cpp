#include "harness/engines/home.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace assay {

std::string homeFolder() {
  const std::string executable = llvm::sys::fs::getMainExecutable("", nullptr);
  const std::string prefix = llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable)).str();
  const std::string installed = prefix + "/share/assay";
  return llvm::sys::fs::is_directory(installed) ? installed : prefix;
}

}  // namespace assay
