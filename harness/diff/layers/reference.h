// BEFORE's tensors on one input, and the search among them for the counterpart of one of AFTER's.
#pragma once

#include <cmath>

#include "harness/diff/layers/model.h"

namespace assay::layers {

// Two estimates of one tensor, element by element.
class Comparand {
 public:
  Comparand(const Estimate& ours, const Estimate& theirs, double floor);

  size_t size() const { return want.size(); }
  // How far apart they may be.
  double room(size_t at) const { return floor_ + gotRadius_[at] + wantRadius_[at]; }
  // Calls `use` with a function that gives the distance at a position. That is zero where nothing is promised, as
  // TFLite promises nothing for infinities and NaN.
  template <class Use>
  auto withDistance(Use use) const {
    if (!integers_[0].empty()) {
      return use(
          [&](size_t at) { return std::abs(static_cast<double>(__int128{integers_[0][at]} - integers_[1][at])); });
    }
    return use([ours = got.data(), theirs = want.data()](size_t at) {
      const double distance = std::abs(double{ours[at]} - theirs[at]);
      return !std::isfinite(theirs[at]) ? 0 : distance < HUGE_VAL ? distance : HUGE_VAL;
    });
  }

  Floats got;
  Floats want;

 private:
  Floats gotRadius_;
  Floats wantRadius_;
  double floor_;
  std::array<Ints, 2> integers_;  // if both are such, since a float does not hold them all
};

class Reference {
 public:
  struct Fit {
    NodeId node;
    double residual;   // the sum of the squared differences
    bool isTelling;    // the room is small beside the values
    Estimate standIn;  // BEFORE's tensor in AFTER's shape. Its radius covers any others that fit
  };

  Reference(const Trace& trace, std::vector<Estimate> values);

  const Trace& trace() const { return trace_; }
  const Estimate& operator[](NodeId node) const { return values_[node]; }
  Comparand against(const Estimate& estimate, NodeId node) const { return {estimate, values_[node], floors_[node]}; }
  Estimate standIn(NodeId node, const Shape& shape) const;

  // If every element is within its room.
  std::optional<Fit> fit(const Estimate& estimate, NodeId node) const;
  std::optional<Fit> bestFit(const Estimate& estimate) const;
  double residual(const Estimate& estimate, NodeId node) const;
  bool isTelling(const Estimate& estimate, NodeId node) const;

  // Tensors of its size after `start`, the most correlated first.
  std::vector<NodeId> lookalikes(const Estimate& estimate, NodeId start, size_t count) const;
  // The first tensors of this size that depend on the node, with no more than this many contractions between.
  std::vector<NodeId> successors(NodeId node, int64_t size, int contractions, size_t count) const;
  // The first that are made of the node and constants alone, element by element.
  std::vector<NodeId> sequels(NodeId node, size_t count) const;

 private:
  std::span<const NodeId> ofSize(int64_t size) const;

  const Trace& trace_;
  std::vector<Estimate> values_;
  std::vector<double> floors_;
  std::vector<bool> isCandidate_;
  std::unordered_map<int64_t, std::vector<NodeId>> bySize_;
};

}  // namespace assay::layers
