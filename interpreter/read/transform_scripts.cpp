#include "interpreter/read/transform_scripts.h"

#include <llvm/ADT/StringExtras.h>

#include "interpreter/read/lines.h"

namespace assay::ir {
namespace {

bool startsWithAny(llvm::StringRef code, std::initializer_list<llvm::StringRef> words) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return code.starts_with(word); });
}

}  // namespace

void blankTransformScripts(std::string& text) {
  if (text.find("transform.") == std::string::npos) return;
  bool isInScript = false;
  int64_t depth = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const std::string blanked = blankStrings(line.drop_back(commentOf(line).size()));
    const llvm::StringRef code = llvm::StringRef(blanked).trim();
    if (code.empty()) continue;
    const bool continues = isInScript && (depth > 0 || startsWithAny(code, {"{", "->", ":", "attributes", "failures"}));
    isInScript = continues || startsWithAny(code, {"transform.named_sequence ", "transform.sequence ",
                                                   "transform.with_pdl_patterns "});
    if (!isInScript) continue;
    for (const char c : code) depth += (c == '{' || c == '(' ? 1 : 0) - (c == '}' || c == ')' ? 1 : 0);
    // A line that also closes what is around the script stays, and is refused.
    if (depth < 0) return;
    std::fill_n(text.begin() + (line.data() - text.data()), line.size(), ' ');
  }
}

}  // namespace assay::ir
