// What the inputs so far have shown of each layer.
#pragma once

#include "harness/diff/layers/causes.h"
#include "harness/diff/layers/figures.h"

namespace assay::layers {

// Where an input comes from. `spread` ones are generated, and fill each input's range evenly.
enum class Source : uint8_t { given, spread, generated };

// An op of AFTER, or one of its inputs.
struct Row {
  ir::Op op;
  size_t position = 0;
  ElementType type;
  std::vector<std::string> types;  // of its operands and its result
  ir::Op counterpart;
  bool copies = false;       // its operands' elements
  bool hasOwnRange = false;  // it was calibrated, and is neither an operand's nor one that the op prescribes
  bool isRectified = false;  // by a fused activation
  bool leads = false;        // a layer, and so has figures
  bool isChecked = false;
  bool isUnbounded = false;             // it exceeded a room that proves nothing
  std::array<LayerFigures, 3> figures;  // by source

  std::optional<Inquest> inquest;
  int64_t breaches = 0;  // inputs that it has heard of
  int64_t guesses = 0;   // those of them on which the layer is only thought to stop short
  std::optional<reports::LayerFault> arithmetic;
  std::optional<reports::LayerFault> staleBias;  // as staleBiasOf gives it
  // At the input on which it was worst.
  double worstShare = 1;
  std::optional<reports::ValueMismatch> mismatch;
  Tensors inputs;
};

// Of the ops of copies.
using Originals = std::unordered_map<void*, ir::Op>;

class Ledger {
 public:
  // `checksArithmetic` is false if the two models round alike, so that a kernel errs in both the same.
  Ledger(const Leeway& leeway, bool checksArithmetic) : leeway_(leeway), checksArithmetic_(checksArithmetic) {}

  // Both models have run on the inputs. `due` has BEFORE's node for each of AFTER's results.
  void add(Model& after, const Reference& before, const std::vector<NodeId>& due, const Tensors& inputs, Source source);
  // One without a breach, of inputs from this source. It may be of copies of the models.
  void add(const Ledger& other, Source source, const Originals* originals);

  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<ResultTally>& results(bool areGiven) const { return results_[areGiven ? 0 : 1]; }
  bool hasUnmatchedState() const { return hasUnmatchedState_; }
  bool hasBreach() const;

 private:
  class Entry;

  Leeway leeway_;
  bool checksArithmetic_;
  std::vector<Row> rows_;
  std::map<std::pair<void*, size_t>, size_t> places_;
  std::array<std::vector<ResultTally>, 2> results_;
  bool hasUnmatchedState_ = false;
};

}  // namespace assay::layers
