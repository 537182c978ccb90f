// What we parse ourselves, as targets for libFuzzer. The unit tests run them too, on their seeds.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace assay
