// Which cases a run takes, by their ids alone, so that a case keeps its shard as the corpus grows. Namesakes
// share a shard, so that a baseline can tell them apart there.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "reports/result.h"

namespace re2 {
class RE2;
}

namespace assay {

// A corpus's digest is the sum of the hashes of its ids.
uint64_t hashOfId(std::string_view id);
std::string digestText(uint64_t digest);

// "I/N", with I from 1.
reports::Shard parseShard(std::string_view text);

class Selection {
 public:
  Selection() = default;
  // An empty filter takes all.
  Selection(const std::string& filter, std::optional<reports::Shard> shard);

  bool passesFilter(const std::string& id) const;
  bool takes(const std::string& id) const;
  const std::optional<reports::Shard>& shard() const { return shard_; }

 private:
  std::shared_ptr<const re2::RE2> filter_;
  std::optional<reports::Shard> shard_;
};

}  // namespace assay
