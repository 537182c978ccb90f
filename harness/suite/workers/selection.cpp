#include "harness/suite/workers/selection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <re2/re2.h>

#include "interpreter/value/error.h"
#include "reports/ids.h"

namespace assay {

uint64_t hashOfId(std::string_view id) { return llvm::xxh3_64bits(llvm::StringRef(id)); }

std::string digestText(uint64_t digest) { return llvm::utohexstr(digest, true, 16); }

reports::Shard parseShard(std::string_view text) {
  const auto [index, count] = llvm::StringRef(text).split('/');
  reports::Shard shard;
  verify(!index.getAsInteger(10, shard.index) && !count.getAsInteger(10, shard.count) && shard.index >= 1 &&
             shard.index <= shard.count,
         "a shard is I/N with I from 1 to N, got ", quoted(text));
  return shard;
}

Selection::Selection(const std::string& filter, std::optional<reports::Shard> shard) : shard_(shard) {
  if (filter.empty()) return;
  filter_ = std::make_shared<RE2>(filter, RE2::Quiet);
  verify(filter_->ok(), "--filter is not a regular expression: ", filter_->error());
}

bool Selection::passesFilter(const std::string& id) const {
  return filter_ == nullptr || RE2::PartialMatch(id, *filter_);
}

bool Selection::takes(const std::string& id) const {
  return passesFilter(id) &&
         (!shard_ || std::cmp_equal(hashOfId(reports::stemOf(id)) % shard_->count, shard_->index - 1));
}

}  // namespace assay
