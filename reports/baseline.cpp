#include "reports/baseline.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_map>
#include <utility>

#include "reports/ids.h"
#include "reports/matrix.h"
#include "reports/terminal.h"

namespace assay::reports {
namespace {

constexpr std::string_view kAnyManner = "*";

// Spells the path in an id as a run in this folder would.
class Speller {
 public:
  explicit Speller(const Report& report) : hasBackends_(isMatrix(report)) {}

  std::string operator()(const std::string& id) {
    const size_t end = std::min(id.find("::"), id.size());
    const size_t start = hasBackends_ && id.find(':') < end ? id.find(':') + 1 : 0;
    const auto [known, isNew] = paths_.try_emplace(id.substr(start, end - start));
    if (isNew) known->second = idPath(known->first);
    return id.substr(0, start) + known->second + id.substr(end);
  }

 private:
  bool hasBackends_;
  std::unordered_map<std::string, std::string> paths_;
};

}  // namespace

bool Baseline::Entry::admits(const CaseResult& result) const {
  return status == result.status &&
         (manner.empty() || manner == kAnyManner || result.manner.empty() || manner == result.manner);
}

// A namesake that is added, or an edit, can move a digest from one id to another. So cases are matched by their
// digests first, then by what became of them, and last by their ids alone.
Baseline::Matching Baseline::match(const Report& report) const {
  Matching matching{std::vector<const Entry*>(report.cases.size()), std::vector<bool>(entries_.size())};
  Speller spelled(report);
  for (const Entry& entry : entries_) matching.ids.push_back(spelled(entry.id));
  std::vector<std::string> ids;
  for (const CaseResult& result : report.cases) ids.push_back(spelled(result.id));

  // Pairs those that are still alone and have one key. An empty key pairs with none.
  const auto pairBy = [&](const auto& keyOfEntry, const auto& keyOfCase) {
    std::unordered_map<std::string, std::deque<size_t>> waiting;
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (!matching.isTaken[i]) waiting[keyOfEntry(entries_[i], matching.ids[i])].push_back(i);
    }
    waiting.erase("");
    for (size_t i = 0; i < ids.size() && !waiting.empty(); ++i) {
      const auto found = matching.entries[i] ? waiting.end() : waiting.find(keyOfCase(report.cases[i], ids[i]));
      if (found == waiting.end()) continue;
      matching.entries[i] = &entries_[found->second.front()];
      matching.isTaken[found->second.front()] = true;
      found->second.pop_front();
      if (found->second.empty()) waiting.erase(found);
    }
  };
  const auto byId = [](const auto&, const std::string& id) { return id; };
  const auto sharesStem = [&](const std::vector<std::string>& all) {
    std::set<std::string> stems;
    for (const std::string& id : all) {
      if (!digestIn(id).empty()) stems.insert(stemOf(id));
    }
    return stems;
  };
  std::set<std::string> crowded = sharesStem(ids);
  crowded.merge(sharesStem(matching.ids));
  pairBy([&](const Entry&, const std::string& id) { return crowded.contains(id) ? "" : id; }, byId);
  const auto byFate = [](const auto& listed, const std::string& id) {
    return concat(stemOf(id), "\n", statusName(listed.status), "\n", listed.manner);
  };
  const auto byStatus = [](const auto& listed, const std::string& id) {
    return concat(stemOf(id), "\n", statusName(listed.status));
  };
  pairBy([&](const Entry& entry, const std::string& id) { return isComplete_ ? byFate(entry, id) : ""; }, byFate);
  pairBy([&](const Entry& entry,
             const std::string& id) { return isComplete_ || digestIn(id).empty() ? byStatus(entry, id) : ""; },
         byStatus);
  // The first format gave a digest to the first of its namesakes too.
  pairBy([&](const Entry&, const std::string& id) { return isComplete_ ? id : stemOf(id); }, byId);
  return matching;
}

std::vector<Change> Baseline::compare(Report& report, const Scope& inScope) const {
  const Matching matching = match(report);
  std::vector<Change> changes;
  for (size_t i = 0; i < report.cases.size(); ++i) {
    CaseResult& result = report.cases[i];
    const Entry* entry = matching.entries[i];
    result.expected = entry == nullptr ? Status::pass : entry->status;
    result.isChange = entry == nullptr ? result.status != Status::pass : !entry->admits(result);
    result.isUnlisted = result.isChange && entry == nullptr;
    if (result.isChange)
      changes.push_back({result.id, *result.expected, entry ? entry->manner : "", &result, entry != nullptr});
    if (entry == nullptr && result.status == Status::pass) ++report.unlistedPasses;
  }
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (matching.isTaken[i] || !inScope(matching.ids[i])) continue;
    changes.push_back({matching.ids[i], entries_[i].status, entries_[i].manner, nullptr});
    report.vanished.push_back(matching.ids[i]);
  }
  return changes;
}

void Baseline::update(const Report& report, const Scope& inScope) {
  const Matching matching = match(report);
  Speller spelled(report);
  std::vector<Entry> updated;
  for (size_t i = 0; i < report.cases.size(); ++i) {
    const CaseResult& result = report.cases[i];
    Entry& entry = updated.emplace_back(matching.entries[i] ? *matching.entries[i] : Entry{});
    // The first format kept a case's own reason where the user's words go.
    if (!isComplete_ && entry.words == printable(result.reason)) entry.words.clear();
    if (entry.manner != kAnyManner || entry.status != result.status) entry.manner = result.manner;
    entry.id = spelled(result.id);
    entry.status = result.status;
  }
  std::set<std::string> ids;
  for (const Entry& entry : updated) ids.insert(entry.id);
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (matching.isTaken[i]) continue;
    Entry entry = entries_[i];
    entry.id = matching.ids[i];
    if (!inScope(entry.id) && ids.insert(entry.id).second) {
      updated.push_back(std::move(entry));
    } else if (!entry.comments.empty() || !entry.words.empty()) {
      ending_ += entry.comments + "# vanished: " + entry.line();
    }
  }
  std::ranges::sort(updated, {}, &Entry::id);
  entries_ = std::move(updated);
  isComplete_ = true;
}

bool Baseline::expectsAPass() const { return std::ranges::count(entries_, Status::pass, &Entry::status) > 0; }

}  // namespace assay::reports
