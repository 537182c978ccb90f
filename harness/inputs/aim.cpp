#include "harness/inputs/aim.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

using Kind = Move::Kind;

// Runs for one search.
constexpr int kMostSteps = 40;
constexpr int kMostCostlySteps = 10;
constexpr int64_t kCostlyWork = 200'000;
constexpr int kMostPolishes = 3;
constexpr int kBeside = 4;
constexpr int64_t kMostLanes = 64;
constexpr size_t kMostSuspects = 3;
// How far beside a boundary trials lie, relative to the point on it; for integers, how many steps.
constexpr std::array<double, 4> kDistances{1, 0x1p-10, 16, 0x1p-17};
constexpr std::array<double, 4> kIntegerDistances{2, 1000, 16, 3};

// Along a scale, the ratio of the two numbers is a straight line where their difference is not.
double marginOf(double left, double right, Kind kind) {
  if (kind != Kind::scale || left * right <= 0 || !std::isnormal(left / right) || left == right) return left - right;
  const double ratio = std::max(left / right, right / left);
  const int power = std::ilogb(ratio);
  return std::copysign(power + (std::ldexp(ratio, -power) - 1), left - right);
}

// The element whose margin is the smallest, among the finite ones.
std::optional<size_t> nearestIn(const Reading& reading) {
  std::optional<size_t> nearest;
  for (size_t i = 0; i < reading.size(); ++i) {
    const double distance = std::abs(reading.margin(i));
    if (std::isfinite(distance) && (!nearest || distance < std::abs(reading.margin(*nearest)))) nearest = i;
  }
  return nearest;
}

// Whichever element is the first to reach the boundary from that side, however many there are by then.
std::optional<size_t> foremostIn(const Reading& reading, double side) {
  std::optional<size_t> foremost;
  for (size_t i = 0; i < reading.size(); ++i) {
    if (reading.margin(i) == 0) return i;
    if (!std::isnan(reading.margin(i)) && (!foremost || side * reading.margin(i) < side * reading.margin(*foremost)))
      foremost = i;
  }
  return foremost;
}

// Of the leaf, and of all other tensors of floats.
Move scaleOfAll(const Tensors& trial, size_t leaf) {
  Move move{Kind::scale, {leaf}};
  for (size_t i = 0; i < trial.size(); ++i) {
    if (i != leaf && trial[i].type().is(kReal) && trial[i].size() > 1) move.leaves.push_back(i);
  }
  return move;
}

// The first and the last.
Ints lanesOf(int64_t size) {
  Ints lanes;
  for (int64_t i = 0; i < std::min(size, kMostLanes); ++i) lanes.push_back(i % 2 == 0 ? i / 2 : size - 1 - i / 2);
  return lanes;
}

}  // namespace

bool Aim::isCostly() const { return probe_.lastWork() > kCostlyWork; }

Aim::Shot Aim::read(const Boundary& boundary, const Tensors& trial) {
  struct Reader : Listener {
    Reader(const Boundary& boundary, const Dataflow::Instance& instance) : boundary(boundary), instance(instance) {}
    void onOperands(size_t index, Operands operands) override {
      if (index == boundary.instance && boundary.left != Boundary::kResult) shot.add(boundary, instance, operands);
    }
    void onResult(size_t index, const Tensor& result) override {
      if (index != boundary.instance) return;
      if (boundary.left == Boundary::kResult) shot.add(boundary, instance, std::array{&result});
      if (!result.type().is(kBoolean)) return;
      shot.outcomes.insert(shot.outcomes.end(), result.elements<bool>().begin(), result.elements<bool>().end());
    }

    const Boundary& boundary;
    const Dataflow::Instance& instance;
    Shot shot;
  } reader(boundary, probe_.flow().instances()[boundary.instance]);
  probe_.run(trial, reader);
  return std::move(reader.shot);
}

std::vector<Dataflow::Source> Aim::sourcesOf(const Boundary& boundary, const Tensors& trial) const {
  const Dataflow::Instance& instance = probe_.flow().instances()[boundary.instance];
  std::vector nodes{boundary.left == Boundary::kResult ? instance.result : instance.operands[boundary.left]};
  if (boundary.right != Boundary::kLevel) nodes.push_back(instance.operands[boundary.right]);
  std::vector<Dataflow::Source> sources = probe_.flow().sourcesOf(nodes);
  std::erase_if(sources, [&](const Dataflow::Source& source) {
    return !trial[source.leaf].type().is(kReal | kInteger) || trial[source.leaf].size() == 0;
  });
  return sources;
}

// The likeliest first.
std::vector<Move> Aim::movesOf(const Boundary& boundary, const Tensors& trial, const Shot& shot) {
  std::vector<Dataflow::Source> sources = sourcesOf(boundary, trial);
  Move all{Kind::scale};
  for (const auto [leaf, isDirect] : sources) {
    if (trial[leaf].type().is(kReal) && trial[leaf].size() > 1) all.leaves.push_back(leaf);
  }
  if (sources.size() > kMostSuspects) {
    sources[kMostSuspects - 1] = sources[random_.between(kMostSuspects - 1, std::ssize(sources) - 1)];
    sources.resize(kMostSuspects);
  }
  std::vector<std::vector<Move>> byLeaf;
  for (const auto [leaf, isDirect] : sources) {
    const Tensor& value = trial[leaf];
    std::vector<Move>& moves = byLeaf.emplace_back();
    if (value.size() > 1 && isDirect && boundary.kind < Boundary::Kind::greatest &&
        std::cmp_equal(value.size(), shot.size()))
      moves.push_back({Kind::elements, {leaf}, lanesOf(value.size())});
    if (value.size() > 1 && value.type().is(kReal)) moves.push_back({Kind::scale, {leaf}});
    moves.push_back({Kind::fill, {leaf}});
    if (!isStatic(leaves_[leaf].shape)) moves.push_back({Kind::extent, {leaf}});
    if (value.size() > 1) moves.insert(moves.end(), {{Kind::elements, {leaf}}, {Kind::shift, {leaf}}});
  }
  std::vector<Move> moves;
  for (size_t rank = 0; std::ranges::any_of(byLeaf, [&](const auto& own) { return rank < own.size(); }); ++rank) {
    for (const std::vector<Move>& own : byLeaf) {
      if (rank < own.size()) moves.push_back(own[rank]);
    }
  }
  // No move of a whole tensor changes the order of its own elements.
  if (boundary.kind >= Boundary::Kind::greatest) {
    std::ranges::stable_partition(moves, [](const Move& move) { return move.kind == Kind::elements; });
    return moves;
  }
  // A norm or a variance is small only if all that it is made of is.
  if (all.leaves.size() > 1) moves.insert(moves.begin() + (sources[0].isDirect ? 1 : 0), all);
  return moves;
}

// Gives a move of elements that has none yet one on which the focus depends. Half of them are changed at a time.
void Aim::locate(Move& move, const Boundary& boundary, const Tensors& trial, const Shot& shot, size_t focus) {
  if (move.kind != Kind::elements || !move.positions.empty()) return;
  const size_t leaf = move.leaves[0];
  int64_t begin = 0;
  int64_t end = trial[leaf].size();
  while (end - begin > 1 && !isCostly()) {
    const int64_t half = (begin + end) / 2;
    const bool triesFirst = random_.chance(0.5);
    Move test = move;
    for (int64_t i = triesFirst ? begin : half; i < (triesFirst ? half : end); ++i) test.positions.push_back(i);
    std::vector<double> at = test.start(trial, leaves_);
    for (double& x : at) x += priors_[leaf].scale * static_cast<double>(random_.between(1, 3));
    const Shot other = read(boundary, test.applied(trial, leaves_, at));
    const bool matters = focus >= other.size() || other.margin(focus) != shot.margin(focus);
    (matters == triesFirst ? end : begin) = half;
  }
  move.positions = {random_.between(begin, end - 1)};
}

// Several elements are steered at once, each by the margin at its own position.
std::optional<Aim::Hit> Aim::follow(const Boundary& boundary, const Tensors& trial, const Move& move,
                                    const Shot& ofTrial, std::optional<size_t> focus) {
  std::vector<double> at = move.start(trial, leaves_);
  const Shot first = move.kind == Kind::fill ? read(boundary, move.applied(trial, leaves_, at)) : ofTrial;
  const std::optional<size_t> nearest = nearestIn(first);
  if (!nearest) return std::nullopt;
  const double side = first.margin(*nearest);
  if (!focus && (boundary.repeats() || boundary.kind >= Boundary::Kind::greatest ||
                 first.margin(*foremostIn(first, side)) * side <= 0))
    focus = nearest;
  const auto marginAt = [&](const Shot& shot, size_t lane) {
    const std::optional<size_t> i = at.size() > 1 ? move.positions[lane] : focus ? focus : foremostIn(shot, side);
    if (!i || *i >= shot.size() || (boundary.repeats() && *i >= first.size())) return std::nan("");
    return marginOf(shot.lefts[*i], (boundary.repeats() ? first : shot).rights[*i], move.kind);
  };
  std::vector<RootSearch> searches;
  for (size_t lane = 0; lane < at.size(); ++lane)
    searches.emplace_back(move.line(trial, at[lane], priors_[move.leaves[0]].scale), at[lane], marginAt(first, lane));
  for (int steps = isCostly() ? kMostCostlySteps : kMostSteps; steps > 0; --steps) {
    std::vector<size_t> going;
    for (size_t lane = 0; lane < at.size(); ++lane) {
      const std::optional<double> next = searches[lane].next();
      at[lane] = next.value_or(searches[lane].best());
      if (next) going.push_back(lane);
    }
    if (going.empty()) break;
    const Shot shot = read(boundary, move.applied(trial, leaves_, at));
    for (const size_t lane : going) searches[lane].add(at[lane], marginAt(shot, lane));
  }
  if (std::ranges::none_of(searches, &RootSearch::hasArrived)) return std::nullopt;
  std::ranges::transform(searches, at.begin(), &RootSearch::best);
  Hit hit{move, at, std::ranges::any_of(searches, &RootSearch::isExact)};
  const bool isLeftFixed = boundary.right != Boundary::kLevel &&
                           !probe_.flow().varies(probe_.flow().instances()[boundary.instance].operands[boundary.left]);
  const double level = (isLeftFixed ? first.lefts : first.rights)[*nearest];
  const double gap = constants_.gapAround(level) / (move.kind == Kind::scale ? std::abs(level) : 1);
  for (const RootSearch& search : searches) hit.halfways.push_back(std::abs(gap / 2 / search.slope()));
  return hit;
}

// The turns go to each side in turn. Every other pair of them is as near as may matter, and the rest lie ever
// elsewhere.
Tensors Aim::besideHit(const Hit& hit, const Tensors& trial, size_t turn) const {
  std::vector<double> at = hit.at;
  for (size_t lane = 0; lane < at.size(); ++lane) {
    const Line line = hit.move.line(trial, at[lane], priors_[hit.move.leaves[0]].scale);
    const double side = (turn + lane) % 2 == 0 ? 1 : -1;
    const size_t pair = (turn + lane) / 2;
    const size_t which = (pair / 2 + (pair % 2 == 0 ? 1 : 0)) % kDistances.size();
    const double size = hit.move.kind == Kind::scale ? 0.75 : at[lane] == 0 ? line.step : std::abs(at[lane]);
    const double real =
        pair % 2 == 0 && std::isnormal(hit.halfways[lane]) ? hit.halfways[lane] : size * kDistances[which];
    const double moved = at[lane] + side * (line.type.is(kReal) ? real : pair % 2 == 0 ? 1 : kIntegerDistances[which]);
    const double next = snapped(std::clamp(moved, line.range.low, line.range.high), line.type);
    at[lane] = next != at[lane] ? next : std::clamp(neighbour(next, line.type, side), line.range.low, line.range.high);
  }
  return hit.move.applied(trial, leaves_, at);
}

// One move may step over the boundary from one float to the next. Single elements make finer steps, and round anew.
Tensors Aim::polished(const Boundary& boundary, Tensors trial) {
  const std::vector<Dataflow::Source> sources = sourcesOf(boundary, trial);
  for (int round = 0; round < (isCostly() ? 1 : kMostPolishes); ++round) {
    const Shot shot = read(boundary, trial);
    const std::optional<size_t> nearest = nearestIn(shot);
    const size_t leaf = sources[random_.bits() % std::min(sources.size(), 2 * kMostSuspects)].leaf;
    if (!nearest) break;
    Move move{Kind::elements, {leaf}};
    locate(move, boundary, trial, shot, *nearest);
    const std::optional<Hit> hit = follow(boundary, trial, move, shot, nearest);
    if (hit) trial = move.applied(trial, leaves_, hit->at);
    if (hit && hit->isExact) break;
  }
  return trial;
}

std::vector<Tensors> Aim::around(const Boundary& boundary, const std::vector<Tensors>& starts, const Way& way) {
  Tensors trial;
  Shot shot;
  std::optional<size_t> nearest;
  for (size_t i = 0; i < starts.size() && !nearest; ++i) {
    trial = starts[i];
    shot = read(boundary, trial);
    nearest = nearestIn(shot);
  }
  if (!nearest) return {};
  // Whichever is met last may undo the other, so both orders are tried.
  const bool wishesFirst = !way.wishes.empty() && random_.chance(0.5);
  if (wishesFirst) {
    trial = satisfying(way.wishes, std::move(trial), *nearest);
    shot = read(boundary, trial);
  }
  const std::vector<Move> moves = movesOf(boundary, trial, shot);
  if (moves.empty() || *nearest >= shot.size()) return {};
  std::optional<Hit> hit;
  size_t next = way.attempt < 2 ? static_cast<size_t>(way.attempt) : random_.chance(0.4) ? 0 : random_.bits();
  for (int tries = isCostly() ? 2 : 3; tries > 0 && !hit; --tries) {
    Move move = moves[next % moves.size()];
    locate(move, boundary, trial, shot, *nearest);
    hit = follow(boundary, trial, move, shot, way.wishes.empty() ? std::nullopt : nearest);
    next = way.attempt < 2 ? next + 1 : random_.bits();
  }
  if (!hit) return {};
  const Move& move = hit->move;
  std::vector<Tensors> trials{move.applied(trial, leaves_, hit->at)};
  if (way.mustBeExact && !hit->isExact && move.kind != Kind::extent) trials[0] = polished(boundary, trials[0]);
  for (int turn = 0; turn < kBeside; ++turn) trials.push_back(besideHit(*hit, trial, way.attempt * kBeside + turn));
  if (wishesFirst) return trials;
  for (Tensors& one : trials) one = satisfying(way.wishes, std::move(one), *nearest);
  return trials;
}

Tensors Aim::satisfying(const std::vector<Wish>& wishes, Tensors trial, size_t element) {
  std::set<size_t> used;
  for (const auto& [comparison, outcome] : wishes) {
    const Shot shot = read(comparison, trial);
    const size_t focus = element % std::max<size_t>(shot.size(), 1);
    const auto isMet = [&](const Shot& other) {
      return focus < other.outcomes.size() && other.outcomes[focus] == outcome;
    };
    const std::vector<Dataflow::Source> sources = sourcesOf(comparison, trial);
    if (shot.size() == 0 || sources.empty() || isMet(shot)) continue;
    // One element of another leaf than before is the least likely to undo what has been met. So is a scale of all,
    // which keeps ratios.
    const auto unused = std::ranges::find_if(sources, [&](const auto& source) { return !used.contains(source.leaf); });
    Move move{Kind::elements, {(unused == sources.end() ? sources[0] : *unused).leaf}};
    used.insert(move.leaves[0]);
    if (trial[move.leaves[0]].type().is(kReal) && random_.chance(0.3)) move = scaleOfAll(trial, move.leaves[0]);
    locate(move, comparison, trial, shot, focus);
    const std::optional<Hit> hit = follow(comparison, trial, move, shot, focus);
    for (size_t turn = 0; hit && turn <= kDistances.size(); ++turn) {
      Tensors candidate = turn == 0 ? move.applied(trial, leaves_, hit->at) : besideHit(*hit, trial, turn - 1);
      if (!isMet(read(comparison, candidate))) continue;
      trial = std::move(candidate);
      break;
    }
  }
  return trial;
}

}  // namespace assay
