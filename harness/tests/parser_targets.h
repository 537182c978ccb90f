// What we parse ourselves, as targets for libFuzzer. The unit tests run them too, on their seeds.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <re2/re2.h>

#include "interpreter/value/error.h"

namespace assay {

struct ParserTarget {
  std::string_view name;
  // Runs no command and no program. Bad input is a clean error, and a broken promise an internal one.
  void (*parse)(std::string_view input);
  // Made from the corpus, under the working folder.
  std::vector<std::string> (*seeds)();

  // False after a clean error. Any other is thrown.
  bool accepts(std::string_view input) const;
};

std::span<const ParserTarget> parserTargets();

// For the files that define the targets.
namespace fuzzing {

using Seeds = std::vector<std::string>;

std::vector<ParserTarget> readerTargets();
std::vector<ParserTarget> suiteTargets();

Seeds filesUnder(const std::string& folder, std::initializer_list<std::string_view> suffixes);
// The shortest piece of the corpus for each name that the pieces have.
Seeds piecesOfCorpus(const RE2& piece, const RE2& name);

inline void promise(bool isKept, const char* what) {
  if (!isKept) throwError(ErrorKind::internal, {what});
}

template <class Action>
bool succeeds(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return false;
  }
}

}  // namespace fuzzing

}  // namespace assay
