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
constexpr int64_t kMostLanes = 64;
constexpr size_t kMostSuspects = 3;
// How far beside a boundary trials lie, relative to the point on it; for integers, how many steps.
constexpr std::array<double, 4> kDistances{0x1p-10, 1, 0x1p-17, 16};
constexpr std::array<double, 4> kIntegerDistances{1, 2, 1000, 16};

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

// The likeliest first. A move of elements without positions has yet to find its element.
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
    if (value.size() > 1 && isDirect && std::cmp_equal(value.size(), shot.size()))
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
  // A norm or a variance is small only if all that it is made of is.
  if (all.leaves.size() > 1) moves.insert(moves.begin() + (sources[0].isDirect ? 1 : 0), all);
  return moves;
}

// By halves: those elements are changed, and the focus either moves or does not.
int64_t Aim::influentialElement(const Boundary& boundary, const Tensors& trial, size_t leaf, const Shot& shot,
                                size_t focus) {
  int64_t begin = 0;
  int64_t end = trial[leaf].size();
  if (isCostly()) return random_.between(begin, end - 1);
  while (end - begin > 1) {
    const int64_t half = (begin + end) / 2;
    const bool triesFirst = random_.chance(0.5);
    Move move{Kind::elements, {leaf}};
    for (int64_t i = triesFirst ? begin : half; i < (triesFirst ? half : end); ++i) move.positions.push_back(i);
    std::vector<double> at = move.start(trial, leaves_);
    for (double& x : at) x += priors_[leaf].scale * static_cast<double>(random_.between(1, 3));
    const Shot other = read(boundary, move.applied(trial, leaves_, at));
    const bool matters = focus >= other.size() || other.margin(focus) != shot.margin(focus);
    (matters == triesFirst ? end : begin) = half;
  }
  return begin;
}

// Several elements are steered at once, each by the margin at its own position.
std::optional<Aim::Hit> Aim::follow(const Boundary& boundary, const Tensors& trial, const Move& move,
                                    const Shot& ofTrial, std::optional<size_t> focus) {
  std::vector<double> at = move.start(trial, leaves_);
  const Shot first = move.kind == Kind::fill ? read(boundary, move.applied(trial, leaves_, at)) : ofTrial;
  const std::optional<size_t> nearest = nearestIn(first);
  if (!nearest) return std::nullopt;
  const double side = first.margin(*nearest);
  if (!focus && (boundary.repeats() || first.margin(*foremostIn(first, side)) * side <= 0)) focus = nearest;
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
  return Hit{move, at};
}

// The turns go to each side in turn, at ever other distances.
Tensors Aim::besideHit(const Hit& hit, const Tensors& trial, size_t turn) const {
  std::vector<double> at = hit.at;
  for (size_t lane = 0; lane < at.size(); ++lane) {
    const Line line = hit.move.line(trial, at[lane], priors_[hit.move.leaves[0]].scale);
    const size_t which = (turn + lane) / 2 % kDistances.size();
    const double side = (turn + lane) % 2 == 0 ? 1 : -1;
    const double size = hit.move.kind == Kind::scale ? 0.75 : at[lane] == 0 ? line.step : std::abs(at[lane]);
    const double moved = at[lane] + side * (line.type.is(kReal) ? size * kDistances[which] : kIntegerDistances[which]);
    const double next = snapped(std::clamp(moved, line.range.low, line.range.high), line.type);
    at[lane] = next != at[lane] ? next : std::clamp(neighbour(next, line.type, side), line.range.low, line.range.high);
  }
  return hit.move.applied(trial, leaves_, at);
}

std::vector<Tensors> Aim::around(const Boundary& boundary, const std::vector<Tensors>& starts, int attempt,
                                 int beside) {
  Tensors trial;
  Shot shot;
  std::optional<size_t> nearest;
  for (size_t i = 0; i < starts.size() && !nearest; ++i) {
    trial = starts[i];
    shot = read(boundary, trial);
    nearest = nearestIn(shot);
  }
  const std::vector<Move> moves = nearest ? movesOf(boundary, trial, shot) : std::vector<Move>();
  if (moves.empty()) return {};
  Move move = moves[attempt % moves.size()];
  if (move.kind == Kind::elements && move.positions.empty())
    move.positions = {influentialElement(boundary, trial, move.leaves[0], shot, *nearest)};
  const std::optional<Hit> hit = follow(boundary, trial, move, shot, std::nullopt);
  if (!hit) return {};
  std::vector<Tensors> trials{move.applied(trial, leaves_, hit->at)};
  for (int turn = 0; turn < beside; ++turn) trials.push_back(besideHit(*hit, trial, attempt * beside + turn));
  return trials;
}

Tensors Aim::satisfying(const std::vector<Boundary>& comparisons, const std::vector<bool>& wanted, Tensors trial) {
  std::set<size_t> used;
  for (size_t i = 0; i < comparisons.size(); ++i) {
    const Boundary& comparison = comparisons[i];
    const auto isMet = [&](const Shot& shot) { return !shot.outcomes.empty() && shot.outcomes[0] == wanted[i]; };
    const Shot shot = read(comparison, trial);
    const std::vector<Dataflow::Source> sources = sourcesOf(comparison, trial);
    if (shot.size() == 0 || sources.empty() || isMet(shot)) continue;
    // Another leaf than before is less likely to undo what has been met.
    const auto unused = std::ranges::find_if(sources, [&](const auto& source) { return !used.contains(source.leaf); });
    const size_t leaf = (unused == sources.end() ? sources[0] : *unused).leaf;
    used.insert(leaf);
    const Move move{Kind::elements, {leaf}, {influentialElement(comparison, trial, leaf, shot, 0)}};
    const std::optional<Hit> hit = follow(comparison, trial, move, shot, 0);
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
