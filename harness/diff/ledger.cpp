#include "harness/diff/ledger.h"

#include <algorithm>
#include <utility>

#include "harness/diff/special.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/identical.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using reports::Doubt;

// What some inputs could not compare, this many others must have, and no fewer than one for every three.
constexpr int kLeastComparisons = 4;
constexpr int kMostSkippedPerCompared = 3;

// The items of a list and the entries of a table come and go with the input.
Observable accountName(Observable name) {
  for (Observable::Part& part : name.parts) {
    if (part.kind == Observable::Part::Kind::item || part.kind == Observable::Part::Kind::entry) part = {part.kind};
  }
  name.call.reset();
  return name;
}

}  // namespace

// What was never written is the same on every input.
bool Ledger::Account::isFiller(const Tensor& value, int64_t at) {
  if (isPooled && !filler) filler = math::takeElement(value, at);
  const Tensor& model = isPooled ? filler : first;
  return model.type() == value.type() && math::areIdentical(model, isPooled ? 0 : at, value, at);
}

void Ledger::Account::add(const Tensor& value, const std::vector<Agreement>& agreements) {
  ++inputs;
  if (first && first.shape() != value.shape() && !isPooled) {
    isPooled = true;
    Counts total{.compared = std::exchange(allCompared, 0) * std::max<int64_t>(std::ssize(counts), 1)};
    for (const Counts& count : counts)
      total = {total.compared + count.compared, total.clipped + count.clipped, total.unstable + count.unstable,
               total.free + count.free};
    counts = {total};
  }
  if (!first) first = value;
  partlyOpen += isOpen(value) ? 1 : 0;
  const Agreement worst = agreements.empty() ? Agreement::identical : std::ranges::max(agreements);
  bool comparesAny = false;
  if (worst <= Agreement::quantization && !isOpen(value) && !isPooled) {
    ++allCompared;
    comparesAny = value.size() > 0;
  } else {
    if (!isPooled) counts.resize(std::max<int64_t>(value.size(), 1));
    for (int64_t at = 0; at < std::max<int64_t>(value.size(), std::ssize(agreements)); ++at) {
      const Agreement agreement = agreements.size() > 1 ? agreements[at] : worst;
      const bool isCompared = agreement <= Agreement::quantization && !isOpen(value.markAt(at));
      Counts& count = counts[isPooled ? 0 : at];
      count.compared += isCompared ? 1 : 0;
      count.clipped += agreement == Agreement::clipped ? 1 : 0;
      count.unstable += agreement == Agreement::unstable ? 1 : 0;
      differsWhereOpen = differsWhereOpen || agreement == Agreement::open;
      if (agreement == Agreement::open && at < value.size() && value.markAt(at) == Mark::free)
        count.free += isFiller(value, at) ? 0 : 1;
      comparesAny = comparesAny || isCompared;
    }
  }
  if (comparesAny) {
    ++(isAllNaN(value) ? onlyNaN : comparing);
  } else if (worst == Agreement::open || worst == Agreement::excused) {
    ++(worst == Agreement::open ? open : excused);
  }
}

Doubt Ledger::Account::doubt(bool isGiven) const {
  const int least = isGiven ? 1 : kLeastComparisons;
  for (const Counts& count : counts) {
    const int64_t compared = count.compared + allCompared;
    const int64_t skipped = count.clipped + count.unstable + count.free;
    const bool isEnough = compared >= least && kMostSkippedPerCompared * compared >= skipped;
    if (skipped == 0 || isEnough) continue;
    if (count.free > count.unstable + count.clipped) return Doubt::unspecified;
    return count.unstable >= count.clipped ? Doubt::unstable : Doubt::mostlyClipped;
  }
  if (comparing + (isGiven ? onlyNaN : 0) >= least) return Doubt::none;
  if (open > 0) return Doubt::unspecified;
  if (excused > 0) return Doubt::specialOnly;
  return onlyNaN > 0 ? Doubt::onlyNaN : Doubt::none;
}

void Ledger::add(const Trial& trial) {
  for (size_t i = 0; i < trial.agreements.size(); ++i)
    accounts_[accountName(trial.before.values[i].name)].add(trial.before.values[i].value, trial.agreements[i]);
}

std::optional<Ledger::Gap> Ledger::gap(bool isGiven, const std::function<bool(const Observable&)>& isNaNDue) const {
  for (const auto& [name, account] : accounts_) {
    const Doubt doubt = account.doubt(isGiven);
    if (doubt != Doubt::none && (doubt != Doubt::onlyNaN || !isNaNDue(name))) return Gap{doubt, name};
  }
  return std::nullopt;
}

std::vector<Observable> Ledger::alwaysOpen() const {
  std::vector<Observable> names;
  for (const auto& [name, account] : accounts_) {
    const auto isNeverCompared = [](const Counts& count) { return count.compared == 0; };
    if (account.differsWhereOpen && account.partlyOpen == account.inputs &&
        std::ranges::any_of(account.counts, isNeverCompared))
      names.push_back(name);
  }
  return names;
}

}  // namespace assay
