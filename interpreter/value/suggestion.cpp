#include "interpreter/value/suggestion.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include "interpreter/value/text.h"

namespace assay {
namespace {

constexpr size_t kMostEdits = 3;

// A dialect, an @ or dashes say nothing of how near two names are.
llvm::StringRef stem(llvm::StringRef name) { return name.drop_front(name.find('.') + 1).ltrim("-@"); }

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& names) {
  const llvm::StringRef typed = word;
  const size_t allowed = std::min(kMostEdits, (stem(typed).size() + 1) / 3);
  const std::string* nearest = nullptr;
  size_t least = allowed + 1;
  for (const std::string& name : names) {
    size_t edits = typed.edit_distance_insensitive(name, true, kMostEdits + 1);
    // Two letters swapped are one slip, and so is a name cut short.
    const bool isSwap = edits == 2 && std::ranges::is_permutation(typed, name);
    if (isSwap || (stem(typed).size() > kMostEdits && llvm::StringRef(name).starts_with(typed)))
      edits = std::min(edits, isSwap ? 1 : allowed);
    if (edits >= least || name == word) continue;
    nearest = &name;
    least = edits;
  }
  return nearest == nullptr ? "" : concat("; did you mean ", *nearest, "?");
}

}  // namespace assay
