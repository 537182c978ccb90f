#include "harness/diff/layers/ledger.h"

#include <algorithm>

#include "harness/diff/layers/arithmetic.h"

namespace assay::layers {

// Books one input.
class Ledger::Entry {
 public:
  Entry(Ledger& ledger, Model& after, const Reference& before, const std::vector<NodeId>& due, const Tensors& inputs,
        Source source)
      : ledger_(ledger),
        after_(after),
        trace_(after.trace()),
        before_(before),
        due_(due),
        inputs_(inputs),
        source_(static_cast<size_t>(source)),
        matches_(matchTensors(after, before, due)) {}

  void book() {
    const std::vector<bool> isLive = liveNodes();
    for (NodeId id = 0; id < trace_.nodes.size(); ++id) {
      const bool isResult = std::ranges::count(trace_.results, id) > 0;
      if (isNumeric(trace_[id].value.type()) && isLive[id] && (trace_[id].varies || isResult)) bookNode(id);
    }
    std::vector<ResultTally>& tallies = ledger_.results_[source_ == 0 ? 0 : 1];
    tallies.resize(due_.size());
    for (size_t i = 0; i < due_.size(); ++i) {
      const NodeId id = trace_.results[i];
      // One tensor may be given as several results.
      if (matches_[id].counterpart != due_[i]) bookLayer(id, due_[i], {});
      tallies[i].add(trace_[id].value, before_.trace()[due_[i]].value);
    }
    bookState();
  }

 private:
  std::vector<bool> liveNodes() const {
    std::vector<bool> isLive(trace_.nodes.size());
    for (const NodeId result : trace_.results) isLive[result] = true;
    for (const Trace::Write& write : trace_.writes) isLive[write.node] = true;
    for (NodeId id = isLive.size(); id-- > 0;) {
      for (const NodeId operand : trace_[id].operands) {
        if (isLive[id] && operand != kAbsent) isLive[operand] = true;
      }
    }
    return isLive;
  }

  bool hasRow(NodeId id) const { return trace_[id].op || (trace_[id].varies && trace_[id].variable == nullptr); }

  Row& rowOf(NodeId id) {
    const Node& node = trace_[id];
    const auto [place, isNew] =
        ledger_.places_.try_emplace({node.op.impl(), hasRow(id) ? node.position : SIZE_MAX}, ledger_.rows_.size());
    if (!isNew) return ledger_.rows_[place->second];
    Row& row = ledger_.rows_.emplace_back(Row{node.op, node.position, node.value.type()});
    for (const NodeId operand : node.operands) {
      if (operand != kAbsent) row.types.push_back(concat(trace_[operand].value));
    }
    row.types.push_back(concat(node.value));
    row.isChecked = !node.op;
    if (!node.op) return row;
    const OpFacts& facts = *node.facts;
    row.copies = after_.copies(id) || facts.flow == Flow::accumulation || facts.is(Fact::ordering);
    row.hasOwnRange = facts.flow == Flow::contraction ||
                      (facts.flow == Flow::elementwise && facts.accuracy == Accuracy::exact && !row.copies);
    row.staleBias = staleBiasOf(trace_, id);
    row.isRectified = facts.is(Fact::clampsResult) && facts.bends.at[0] == 0;
    return row;
  }

  void noteBreach(Row& row, double share, const Tensor& got, const Tensor& want, const Tensor& room) const {
    if (share <= row.worstShare) return;
    row.worstShare = share;
    row.mismatch = mismatchOf(got, want, room);
    row.inputs = inputs_;
  }

  void bookNode(NodeId id) {
    const Match& match = matches_[id];
    const ElementType type = trace_[id].value.type();
    const Arithmetic arithmetic = checkArithmetic(after_, id);
    if (trace_[id].op || (hasRow(id) && type.is(kQuantized))) {
      Row& row = rowOf(id);
      LayerFigures& figures = row.figures[source_];
      if (stepOf(type) > 0)
        figures.range.add(match.counterpart ? before_[*match.counterpart] : match.own, match.own.radius, type);
      if (ledger_.checksArithmetic_) bookArithmetic(row, arithmetic);
    }
    if (match.counterpart && (trace_[id].op || match.instead || type.is(kQuantized) || !trace_[id].varies ||
                              std::ranges::count(trace_.results, id) > 0))
      bookLayer(id, *match.counterpart, arithmetic);
  }

  void bookArithmetic(Row& row, const Arithmetic& arithmetic) const {
    row.figures[source_].share = std::max(row.figures[source_].share, arithmetic.share);
    if (!arithmetic.fault) return;
    if (arithmetic.fault->cause == reports::LayerCause::unbounded) {
      row.isUnbounded = true;
      return;
    }
    row.arithmetic = arithmetic.fault;
    noteBreach(row, arithmetic.share, arithmetic.got, arithmetic.want, arithmetic.room);
  }

  // The op that stands for a layer: the first with weights, or else the last that computes anything.
  NodeId leaderOf(const std::vector<NodeId>& layer) const {
    const auto weighs = std::ranges::find_if(layer, [&](NodeId id) { return after_.flows(id, Flow::contraction); });
    if (weighs != layer.end()) return *weighs;
    const auto computes =
        std::find_if(layer.rbegin(), layer.rend(), [&](NodeId id) { return trace_[id].op && !after_.copies(id); });
    return computes != layer.rend() ? *computes : layer.back();
  }

  // By a constant of zeros, such as a recurrent layer's first state. No room is small beside that result.
  bool isAnnulled(NodeId id, NodeId counterpart) const {
    const auto isZero = [](const Tensor& value) { return isNumeric(value.type()) && Floats(value).largest() == 0; };
    const auto annuls = [&](NodeId operand) {
      return operand != kAbsent && !trace_[operand].varies && isZero(trace_[operand].value);
    };
    return after_.flows(id, Flow::elementwise) && std::ranges::any_of(trace_[id].operands, annuls) &&
           isZero(matches_[id].own.value) && isZero(before_[counterpart].value);
  }

  void bookLayer(NodeId id, NodeId counterpart, const Arithmetic& arithmetic) {
    const Estimate& own = matches_[id].own;
    const Judgement judged(own, trace_[id].value.type(), before_, counterpart, ledger_.leeway_);
    const std::vector<NodeId> layer = layerEndingIn(id, trace_, matches_);
    const bool isChecked = judged.share <= 1 && before_.isTelling(own, counterpart);
    for (const NodeId member : layer) {
      if (trace_[member].op && isNumeric(trace_[member].value.type())) rowOf(member).isChecked |= isChecked;
    }
    if (judged.share <= 1 && isAnnulled(id, counterpart)) rowOf(id).isChecked = true;
    Row& row = rowOf(leaderOf(layer));
    row.leads = true;
    if (!row.counterpart || source_ == static_cast<size_t>(Source::spread))
      row.counterpart = before_.trace()[counterpart].op;

    LayerFigures& figures = row.figures[source_];
    figures.share = std::max(figures.share, judged.share);
    const Floats got(judged.got);
    const Floats want(judged.want);
    const Floats rounded(arithmetic.got);
    const Floats exact(arithmetic.want);
    const Floats ours(trace_[id].value);
    const Floats theirs(before_.trace()[counterpart].value);
    const auto error = [&](size_t at) { return double{got[at]} - want[at] + rounded[at] - exact[at]; };
    const auto [largest] = math::greatestOf(
        want.size(), [&](size_t at) { return std::array{std::isfinite(error(at)) ? std::abs(error(at)) : 0}; });
    figures.error = std::max(figures.error, largest);
    figures.alone.add(want, error);
    figures.total.add(theirs, [&](size_t at) { return double{ours[at]} - theirs[at]; });

    if (judged.share <= 1) return;
    if (!own.isBounded || !before_[counterpart].isBounded) {
      row.isUnbounded = true;
      return;
    }
    if (!row.inquest) row.inquest.emplace();
    ++row.breaches;
    row.guesses += matches_[id].instead ? 1 : 0;
    row.inquest->add({after_, before_, matches_, id, counterpart, judged});
    noteBreach(row, judged.share, judged.got, judged.want, judged.room);
  }

  // Variables are paired by what is written to them, since converters rename them.
  void bookState() {
    for (const auto& [variable, id] : trace_.writes) after_.keep(variable, matches_[id].handed);
    for (const Trace::Write& theirs : before_.trace().writes) {
      ledger_.hasUnmatchedState_ |= std::ranges::none_of(trace_.writes, [&](const Trace::Write& ours) {
        const Match& match = matches_[ours.node];
        return isNumeric(match.own.value.type()) &&
               (before_.fit(match.own, theirs.node) || before_.fit(match.handed, theirs.node));
      });
    }
  }

  Ledger& ledger_;
  Model& after_;
  const Trace& trace_;
  const Reference& before_;
  const std::vector<NodeId>& due_;
  const Tensors& inputs_;
  size_t source_;
  std::vector<Match> matches_;
};

void Ledger::add(Model& after, const Reference& before, const std::vector<NodeId>& due, const Tensors& inputs,
                 Source source) {
  Entry(*this, after, before, due, inputs, source).book();
}

void Ledger::add(const Ledger& other, Source source, const Originals* originals) {
  const auto original = [&](ir::Op op) { return op && originals != nullptr ? originals->at(op.impl()) : op; };
  std::vector<size_t> positions(other.rows_.size());
  for (const auto& [place, row] : other.places_) positions[row] = place.second;
  for (size_t i = 0; Row more : other.rows_) {
    more.op = original(more.op);
    more.counterpart = original(more.counterpart);
    const auto [place, isNew] = places_.try_emplace({more.op.impl(), positions[i++]}, rows_.size());
    if (isNew) {
      rows_.push_back(std::move(more));
      continue;
    }
    Row& row = rows_[place->second];
    if (more.leads && (!row.counterpart || source == Source::spread)) row.counterpart = more.counterpart;
    row.leads |= more.leads;
    row.isChecked |= more.isChecked;
    row.isUnbounded |= more.isUnbounded;
    row.figures[static_cast<size_t>(source)].add(more.figures[static_cast<size_t>(source)]);
  }
  for (size_t kind = 0; kind < results_.size(); ++kind) {
    results_[kind].resize(std::max(results_[kind].size(), other.results_[kind].size()));
    for (size_t i = 0; const ResultTally& tally : other.results_[kind]) results_[kind][i++].add(tally);
  }
  hasUnmatchedState_ |= other.hasUnmatchedState_;
}

bool Ledger::hasBreach() const {
  return std::ranges::any_of(rows_, [](const Row& row) { return row.inquest || row.arithmetic; });
}

}  // namespace assay::layers
