#include "harness/suite/lit/confinement.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include "interpreter/value/error.h"

namespace assay {

void verifyWritable(const std::string& path, const std::string& folder) {
  if (folder.empty() || path == "/dev/null") return;
  llvm::SmallString<128> resolved(path);
  llvm::sys::path::remove_dots(resolved, true);
  verify(resolved == folder || resolved.starts_with(folder + "/"), "a RUN line can write only to %t, not to ",
         quoted(path));
}

}  // namespace assay
