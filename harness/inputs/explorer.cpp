#include "harness/inputs/explorer.h"

#include <algorithm>

#include "harness/inputs/health.h"
#include "harness/inputs/special_values.h"

namespace assay {
namespace {

// The budget is the work of this many healthy trials, within these bounds.
constexpr int64_t kTrialsOfWork = 300;
constexpr int64_t kLeastWork = 50'000'000;
constexpr int64_t kMostWork = 400'000'000;
// Whatever they cost, as long as there is time.
constexpr int kLeastTrials = 16;
constexpr int kMostDraws = 300;
constexpr int kMostBriefDraws = 64;
constexpr int kMostBriefTrials = 160;
// Before the first aim. They show which boundaries need none.
constexpr int kOpeningDraws = 8;
constexpr int kMostOverlong = 3;
constexpr double kSmallIntegers = 300;
constexpr size_t kTriesPerConjunction = 12;
// Breeding has half the budget more, and ends after this many children in a row have shown nothing new. A lead
// raises both.
constexpr int kPatience = 64;
constexpr int kPatienceOfLead = 16'384;
constexpr int kLeadFactor = 32;
constexpr int64_t kMostWorkOfLead = 800'000'000;

// As the leaves of a trial, if each input is one leaf.
std::optional<Tensors> leavesOf(const Tensors& sample, const std::vector<Leaf>& leaves) {
  Tensors trial;
  for (size_t i = 0; i < sample.size() && i < leaves.size(); ++i) {
    trial.push_back(adoptElementType(sample[i], leaves[i].element));
    if (trial[i].type() != leaves[i].element || !compatible(trial[i].shape(), leaves[i].shape)) return std::nullopt;
  }
  return sample.size() == leaves.size() ? std::optional(trial) : std::nullopt;
}

}  // namespace

Explorer::Explorer(ir::Function before, ir::Function after, const Registry& registry, Options options)
    : options_(std::move(options)),
      random_(options_.run.seed),
      search_(before, options_.run, registry),
      leaves_(search_.blueprint().leaves()),
      ranges_(rangesOfLeaves(options_.domains, leaves_, before)),
      probes_(probesOf(before, after, registry, options_.run)),
      constants_(probes_[0].flow(), probes_[1].flow()),
      targets_{Targets(probes_[0].flow(), probes_[1].flow(), constants_),
               Targets(probes_[1].flow(), probes_[0].flow(), constants_)},
      stylist_(constants_, random_),
      drawer_(leaves_, constants_, stylist_, random_),
      boundaries_{targets_[0].boundaries(), targets_[1].boundaries()},
      scout_(probes_, boundaries_),
      scouts_(1 + (options_.helpers ? options_.helpers->count : 0), &scout_),
      pool_(random_),
      isEdit_(probes_[0].flow().isEditedIn(probes_[1].flow())),
      backlog_(options_.run, options_.helpers.has_value()) {
  search_.confineTo(ranges_);
}

std::array<Probe, 2> Explorer::probesOf(ir::Function before, ir::Function after, const Registry& registry,
                                        const RunOptions& run) const {
  const std::vector<size_t> inputs = inputOfEachLeaf(leaves_, before);
  const Probe::Builder builder = std::bind_front(&Explorer::build, this);
  return {Probe(before, registry, run, inputs, builder), Probe(after, registry, run, inputs, builder)};
}

void Explorer::help(Hand hand, const std::function<bool()>& isClosed, const std::function<void()>& serve) {
  RunOptions run = options_.run;
  run.isCancelled = isClosed;
  options_.helpers->lendCopies(hand, run, [&](ir::Function before, ir::Function after, const Registry& registry) {
    std::array<Probe, 2> probes = probesOf(before, after, registry, run);
    Scout scout(probes, boundaries_);
    scouts_[hand] = &scout;
    serve();
  });
}

int64_t Explorer::work() const {
  const int64_t aiming = probes_[0].work() + probes_[1].work() - scout_.work();
  return drawingWork_ + search_.work() + aiming + backlog_.work();
}

// Work decides, so that the seed decides all. Only a program that would otherwise time out is cut short by the clock.
bool Explorer::mayGoOn() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  if (examiner_->isSettled() || elapsed.count() > options_.run.maxSeconds / 2) return false;
  return !options_.isBrief || compared_ < kMostBriefTrials;
}

void Explorer::findBases() {
  Listener deaf;
  const auto limitProbes = [&](const Tensors& model) {
    for (Probe& probe : probes_) {
      if (probe.work() > 0) continue;
      probe.run(model, deaf);
      probe.limitToLastRun();
    }
  };
  for (const Tensors& sample : options_.samples) {
    const std::optional<Tensors> model = leavesOf(sample, leaves_);
    if (!model) continue;
    limitProbes(*model);
    if (!probes_[0].run(*model, deaf)) samples_.push_back({*model, sampledPriors(*model)});
  }
  if (!search_.findFirst()) return;
  search_.coverBranches(examiner_->wantsSpecial());
  limitProbes(search_.found()[0]);
  const std::vector<Prior> priors = healthyPriors(probes_[0], search_.found()[0], ranges_, constants_, random_.bits());
  for (const Tensors& model : search_.found()) bases_.push_back({model, priors});
}

const Base& Explorer::nextBase() {
  if (bases_.empty() || (!samples_.empty() && random_.chance(0.6))) return random_.pick(samples_);
  return random_.chance(0.7) ? bases_[0] : random_.pick(bases_);
}

void Explorer::offer(Tensors trial, Origin origin, const std::function<void()>& otherwise) {
  const auto leaves = std::make_shared<const Tensors>(confined(std::move(trial), ranges_));
  for (const Tensor& leaf : *leaves) drawingWork_ += leaf.size();
  const auto complete = [=, this](const Scout::Report& report, const Examiner::Ruling& ruling) -> int64_t {
    if (examiner_->isSettled()) return 0;
    if (report.error == ErrorKind::limit && ++overlong_ == kMostOverlong) stylist_.limitMagnitude(kSmallIntegers);
    if (report.error && otherwise) otherwise();
    const std::optional<int64_t> spent = report.error ? std::nullopt : ruling();
    if (spent && !examiner_->isSettled()) learn(leaves, report);
    return report.work + spent.value_or(0);
  };
  Scout::Orders orders{{probes_[0].limits(), probes_[1].limits()},
                       {targets_[0].watches(), targets_[1].watches()},
                       isEdit_ && !holdsSpecial(*leaves)};
  Backlog::Task task = [=, this, orders = std::move(orders), hearing = examiner_->examine(leaves, origin)](Hand hand) {
    Scout::Report report = scouts_[hand]->run(*leaves, orders);
    Examiner::Ruling ruling = report.error ? nullptr : hearing(hand);
    return std::bind_front(complete, std::move(report), std::move(ruling));
  };
  origin == Origin::healthy ? backlog_.runNow(task) : backlog_.offer(std::move(task));
}

void Explorer::learn(const std::shared_ptr<const Tensors>& trial, const Scout::Report& report) {
  ++compared_;
  if (report.signs) {
    ++signs_;
    blurred_ += report.signs->isBlurred ? 1 : 0;
    hasSeenSplit_ = hasSeenSplit_ || report.signs->hasSplit;
    std::vector<Trait> traits = report.signs->traits;
    for (size_t side = 0; side < targets_.size(); ++side) targets_[side].addTraits(side, report.sides[side], traits);
    if (pool_.add(trial, traits)) barren_ = 0;
  }
  for (size_t side = 0; side < targets_.size(); ++side) targets_[side].keepRun(trial, report.sides[side]);
}

// Returns whether there was anything left to draw.
bool Explorer::draw() {
  const Base& base = nextBase();
  const int turn = draws_++;
  if (turn >= (options_.isBrief ? kMostBriefDraws : kMostDraws)) {
    const Base& first = bases_.empty() ? base : bases_[0];
    std::optional<Tensors> sweep = examiner_->wantsSpecial() ? drawer_.nextSpecial(first) : std::nullopt;
    if (!sweep) sweep = drawer_.nextSweep(first);
    if (sweep) offer(*sweep, Origin::drawn);
    return sweep.has_value();
  }
  // Only a search that repairs its failures can vary what steers shapes.
  const bool isPinned = std::ranges::any_of(base.priors, &Prior::isPinned);
  const bool isStaticAll = std::ranges::all_of(leaves_, [](const Leaf& leaf) { return isStatic(leaf.shape); });
  if (!bases_.empty() && ((isPinned && turn % 3 == 1) || (!isStaticAll && turn % 6 == 1))) {
    const Flavor wildest = examiner_->wantsSpecial() ? Flavor::special : Flavor::hostile;
    const std::optional<Tensors> other =
        search_.another(random_.pick({Flavor::ordinary, Flavor::tame, Flavor::hostile, wildest}));
    if (other) {
      offer(*other, Origin::drawn, [this, &base, turn] { drawResized(base, turn); });
      return true;
    }
  }
  drawResized(base, turn);
  return true;
}

// If it is the turn for that.
void Explorer::drawResized(const Base& base, int turn) {
  const std::optional<Base> other = turn % 3 == 2 ? drawer_.nextResized(base) : std::nullopt;
  if (!other) return drawUsual(base);
  offer(turn % 4 == 0 ? drawer_.next(*other, false) : drawer_.inStyle(*other, Style::healthy), Origin::drawn,
        [this, &base] { drawUsual(base); });
}

void Explorer::drawUsual(const Base& base) {
  const Tensors trial = drawer_.next(base, examiner_->wantsSpecial());
  offer(trial, Origin::drawn, [this, &base, trial] { offer(drawer_.calmed(trial, base), Origin::drawn); });
}

// A trial on some side of the target, or with `isOwn` false of any near the change.
Tensors Explorer::witness(const Targets& targets, const Target& target, bool isOwn) {
  std::vector<const Tensors*> trials;
  for (const Target& other : targets.all()) {
    if (&other != &target && (isOwn || !other.isNearChange())) continue;
    for (const Witness& witness : other.witnesses) {
      if (witness.trial != nullptr) trials.push_back(witness.trial.get());
    }
  }
  return *random_.pick(trials);
}

// Healthy numbers make a difference show, and round ones a boundary that is met exactly. Later attempts start where the
// conditions around the target come out otherwise, since those may have hidden the difference.
void Explorer::aimAt(size_t side, Target& target) {
  const Base& base = nextBase();
  Aim aim(probes_[side], leaves_, base.priors, constants_, random_);
  Aim::Way way{target.attempts++, target.isNearChange() && target.isSharp()};
  const Tensors start = way.attempt % 4 == 3 ? witness(targets_[side], target, false)
                        : way.attempt % 4 == 1
                            ? drawer_.inStyle(base, way.attempt < 4 ? Style::coarse : drawer_.anyStyle(false))
                            : drawer_.inStyle(base, Style::healthy);
  if (way.attempt % 4 == 2 || (way.attempt > 4 && random_.chance(0.3))) {
    for (const Boundary& companion : targets_[side].companionsOf(target))
      way.wishes.push_back({companion, way.attempt < 4 || random_.chance(0.6)});
  }
  for (Tensors& trial : aim.around(target.boundary, {start, witness(targets_[side], target, true)}, way)) {
    if (!examiner_->isSettled()) offer(std::move(trial), Origin::aimed);
  }
}

// All true, all false, and then at random.
bool Explorer::conjoin() {
  const size_t inBefore = targets_[0].conjunctions().size();
  const size_t count = inBefore + targets_[1].conjunctions().size();
  if (conjoined_ == count * kTriesPerConjunction) return false;
  const size_t round = conjoined_ / count;
  const size_t which = conjoined_++ % count;
  const size_t side = which < inBefore ? 0 : 1;
  std::vector<Aim::Wish> wishes;
  for (const Boundary& comparison : targets_[side].conjunctions()[which - side * inBefore])
    wishes.push_back({comparison, round < 2 ? round == 0 : random_.chance(0.7)});
  if (round >= 2) random_.shuffle(wishes);
  const Base& base = nextBase();
  Aim aim(probes_[side], leaves_, base.priors, constants_, random_);
  offer(aim.satisfying(wishes, drawer_.inStyle(base, Style::healthy)), Origin::aimed);
  return true;
}

// Returns whether there was anything left to aim at.
bool Explorer::aim() {
  if (random_.chance(0.2) && conjoin()) return true;
  std::optional<std::tuple<int, size_t, Target*>> first;
  // A backend's function is BEFORE itself.
  for (size_t side = 0; side < (options_.isBrief ? 1 : 2); ++side) {
    for (Target& target : targets_[side].all()) {
      const std::optional<int> rank = target.rank();
      if (rank && (!first || *rank < std::get<0>(*first))) first = {*rank, side, &target};
    }
  }
  if (first) aimAt(std::get<1>(*first), *std::get<2>(*first));
  return first || conjoin();
}

// At any boundary, since those after the change decide whether a difference comes out.
std::vector<Tensors> Explorer::aimedFrom(const Tensors& parent, const Base& base) {
  const size_t side = random_.bits() % targets_.size();
  const std::vector<Target>& all = targets_[side].all();
  if (all.empty()) return {};
  const auto promise = [](const Target* target) { return std::pair(target->unseenSides().empty(), target->distance); };
  const Target* target = &random_.pick(all);
  for (int64_t rivals = random_.between(0, std::ssize(all) / 2); rivals > 0; --rivals) {
    const Target* rival = &random_.pick(all);
    if (random_.chance(0.5) ? promise(rival) < promise(target) : rival->distance < target->distance) target = rival;
  }
  Aim aim(probes_[side], leaves_, base.priors, constants_, random_);
  return aim.around(target->boundary, {parent}, {static_cast<int>(random_.between(0, 15)), target->isSharp()});
}

// Returns whether it is still worth while.
bool Explorer::breed() {
  if (pool_.isEmpty() || barren_++ >= (hasLead() ? kPatienceOfLead : kPatience)) return false;
  const Base& base = nextBase();
  // A fresh start now and then keeps healthy trials in the pool.
  const bool aims = random_.chance(0.08);
  const Tensors parent = random_.chance(aims ? 0.3 : 0.05) ? drawer_.inStyle(base, Style::healthy) : pool_.pick();
  std::vector<Tensors> children = aims ? aimedFrom(parent, base) : std::vector<Tensors>();
  if (children.empty()) {
    const Tensors mate = random_.chance(0.4) ? pool_.pick() : drawer_.next(base, false);
    children.push_back(Breeder(stylist_, random_).child(parent, mate, base.priors));
  }
  for (Tensors& child : children) {
    if (!examiner_->isSettled() && !holdsSpecial(child) && !hasStrayed(child, parent, base.priors))
      offer(std::move(child), Origin::drawn);
  }
  return true;
}

// A reason to think that the functions differ, though no result has. Rounding gives both signs by itself.
bool Explorer::hasLead() const {
  if (2 * blurred_ > signs_) return false;
  return hasSeenSplit_ || targets_[0].isChangeAtBoundary() || targets_[1].isChangeAtBoundary();
}

// The two share the work evenly while both have something left.
void Explorer::drawAndAim(int64_t mostWork) {
  int64_t owed = 0;  // to aiming
  for (bool canDraw = !leaves_.empty(), canAim = canDraw; (canDraw || canAim) && mayGoOn();) {
    const int64_t before = work();
    const bool aims = canAim && before < mostWork && (!canDraw || (draws_ >= kOpeningDraws && owed >= 0));
    if (!aims && (!canDraw || (before >= mostWork && compared_ + backlog_.size() >= kLeastTrials))) {
      if (!backlog_.completeAll()) break;
      continue;
    }
    // A draw may reach a boundary that none did before.
    canAim = !aims || aim();
    if (!aims) canDraw = draw();
    if (!canDraw && !canAim) canAim = backlog_.completeAll();
    owed += aims ? before - work() : work() - before;
  }
}

bool Explorer::explore(Examiner& examiner) {
  examiner_ = &examiner;
  backlog_.attend([&] { search(); }, std::ssize(scouts_) - 1, std::bind_front(&Explorer::help, this));
  return !bases_.empty() || !samples_.empty();
}

void Explorer::search() {
  findBases();
  if (bases_.empty() && samples_.empty()) return;
  const int64_t prepared = work();
  offer(drawer_.inStyle(bases_.empty() ? samples_[0] : bases_[0], Style::healthy), Origin::healthy);
  const int64_t budget = std::clamp(kTrialsOfWork * (work() - prepared), kLeastWork, kMostWork);
  for (const Base& base : bases_) {
    if (!examiner_->isSettled()) offer(base.model, Origin::healthy);
  }
  drawAndAim(prepared + budget);
  const int64_t start = work();
  const auto mayBreed = [&] {
    return work() - start < std::min(budget / 2 * (hasLead() ? kLeadFactor : 1), kMostWorkOfLead);
  };
  for (bool breeds = !leaves_.empty(); breeds && mayGoOn() && mayBreed();) breeds = breed();
  // An op that is not supported may lie in a branch that the trials went around.
  if (search_.obstacle() && !search_.unreached().empty()) obstacle_ = search_.obstacle();
}

std::vector<reports::UnseenSide> Explorer::unseenSides() const {
  std::multimap<int, reports::UnseenSide> byDistance;
  for (size_t side = 0; side < (options_.isBrief ? 1 : 2); ++side) {
    for (const Target& target : targets_[side].all()) {
      const auto& [instance, kind, left, right, level] = target.boundary;
      if (kind > Boundary::Kind::clamp || !target.wasReached()) continue;
      const ir::Op op = probes_[side].flow().instances()[instance].op;
      const std::optional<int> other = right == Boundary::kLevel ? std::nullopt : std::optional(right);
      for (const Side missed : target.unseenSides())
        byDistance.insert(
            {target.distance, {side == 1, std::string(op.name()), op.location().line, left, missed, other, level}});
    }
  }
  std::vector<reports::UnseenSide> unseen;
  std::set<reports::UnseenSide> listed;
  for (const auto& [distance, side] : byDistance) {
    if (listed.insert(side).second) unseen.push_back(side);
  }
  return unseen;
}

}  // namespace assay
