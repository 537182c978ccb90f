#include "interpreter/rewrite/comment.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

namespace assay::ir {

std::string commented(std::string_view text) {
  std::string comment;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n'))
    comment += "// " + line.str() + "\n";
  std::ranges::replace(comment, '\r', ' ');
  static const RE2 kDirective(R"((RUN|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|CHECK[\w-]*)(:)|(expected)(-)|(//\s*-)(-))",
                              RE2::Latin1);
  RE2::GlobalReplace(&comment, kDirective, R"(\1\3\5 \2\4\6)");
  return comment;
}

}  // namespace assay::ir
