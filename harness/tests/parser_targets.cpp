#include "harness/tests/parser_targets.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <set>

#include <llvm/ADT/StringRef.h>

#include "interpreter/value/file.h"
#include "interpreter/value/tensor.h"

namespace assay {
namespace {

constexpr size_t kLongestSeed = 1500;

const ParserTarget* fuzzed = nullptr;

}  // namespace

namespace fuzzing {

Seeds filesUnder(const std::string& folder, std::initializer_list<std::string_view> suffixes) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (std::ranges::count(suffixes, entry.path().extension().string()) > 0) paths.insert(entry.path());
  }
  Seeds seeds;
  for (const std::string& path : paths) seeds.push_back(readFile(path));
  return seeds;
}

Seeds piecesOfCorpus(const RE2& piece, const RE2& name) {
  std::map<std::string, std::string> shortest;
  for (const std::string& text : filesUnder("corpus", {".mlir"})) {
    re2::StringPiece rest(text);
    for (std::string found; RE2::FindAndConsume(&rest, piece, &found);) {
      re2::StringPiece names(found);
      for (std::string key; found.size() <= kLongestSeed && RE2::FindAndConsume(&names, name, &key);) {
        if (shortest[key].empty() || found.size() < shortest[key].size()) shortest[key] = found;
      }
    }
  }
  std::set<std::string> distinct;
  for (const auto& [key, text] : shortest) distinct.insert(text);
  return {distinct.begin(), distinct.end()};
}

}  // namespace fuzzing

bool ParserTarget::accepts(std::string_view input) const {
  const TensorLimits usual = std::exchange(tensorLimits(), {.bytes = 1 << 12});
  const bool accepted = fuzzing::succeeds([&] { parse(input); });
  tensorLimits() = usual;
  return accepted;
}

std::span<const ParserTarget> parserTargets() {
  static const std::vector<ParserTarget> targets = [] {
    std::vector<ParserTarget> all = fuzzing::readerTargets();
#ifndef ASSAY_READERS_ONLY
    std::ranges::copy(fuzzing::suiteTargets(), std::back_inserter(all));
#endif
    return all;
  }();
  return targets;
}

}  // namespace assay

// NOLINTBEGIN(readability-identifier-naming)

// Takes --target=NAME and --seeds=FOLDER, which libFuzzer passes over, and writes the target's seeds.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  using namespace assay;
  std::string folder;
  for (llvm::StringRef word : std::span(*words, *count)) {
    if (word.consume_front("--seeds=")) folder = word;
    for (const ParserTarget& target : parserTargets()) {
      if (word == concat("--target=", target.name)) fuzzed = &target;
    }
  }
  if (fuzzed == nullptr) {
    std::fputs("--target= must name one of:", stderr);
    for (const ParserTarget& target : parserTargets()) std::fputs(concat(" ", target.name).c_str(), stderr);
    std::fputs("\n", stderr);
    std::exit(2);
  }
  if (folder.empty()) return 0;
  for (size_t i = 0; const std::string& seed : fuzzed->seeds()) writeFile(concat(folder, "/seed-", i++), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  assay::fuzzed->accepts({data, size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
