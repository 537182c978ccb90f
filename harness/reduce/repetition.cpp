#include "harness/reduce/repetition.h"

#include <algorithm>

#include "interpreter/math/movement.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/ops/tf/data/dataset.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

// Of a longer dataset only the start is listed.
constexpr size_t kMostDatasetBytes = size_t{8} << 20;

// The values that a block's arguments take on one visit, counted from 0.
class StateRecorder : public Observer {
 public:
  StateRecorder(ir::Block block, int64_t visit) : block_(block), visitsLeft_(visit + 1) {}

  Tensors state;

 private:
  void onBlock(ir::Block block) override { visitsLeft_ -= block == block_ ? 1 : 0; }
  void onValue(ir::Value value, const Tensor& tensor) override {
    if (visitsLeft_ == 0 && !value.definingOp() && value.block() == block_) state.push_back(tensor);
  }

  ir::Block block_;
  int64_t visitsLeft_;
};

// The first dataset that a value holds.
class DatasetRecorder : public Observer {
 public:
  explicit DatasetRecorder(ir::Value value) : value_(value) {}

  DatasetPointer dataset;

 private:
  void onValue(ir::Value value, const Tensor& tensor) override {
    if (value == value_ && dataset == nullptr) dataset = datasetIn(tensor);
  }

  ir::Value value_;
};

// One whose first region or function is its condition, as opposed to one that counts.
bool isLoop(ir::Op op) { return factsOf(op).is(Fact::loop) && op.regions().size() != 1; }

bool isDataset(ir::Op op) {
  return factsOf(op).is(Fact::dataset) && op.results().size() == 1 && op.results()[0].type().element == dtype::variant;
}

// The block that sees the state before each round, and once after the last.
ir::Block conditionOf(ir::Op loop) {
  const ir::Attribute symbol = loop.attribute("cond");
  const ir::Op owner = symbol ? loop.lookup(symbol) : loop;
  const std::vector<ir::Block> blocks = owner ? blocksOf(owner) : std::vector<ir::Block>();
  return blocks.empty() ? ir::Block() : blocks[0];
}

bool repeats(const Specimen& specimen) {
  return std::ranges::any_of(specimen.entry().parent().nestedOps(), [&](ir::Op op) {
    return std::ranges::any_of(blocksOf(op), [&](ir::Block block) { return specimen.visits(block) > 1; });
  });
}

bool isBound(const ReductionSearch& search, ir::Value leaf, const Tensor& half) {
  try {
    Candidate candidate(search.best());
    candidate.setValue(leaf, half);
    const auto [text, inputs] = candidate.finish();
    return Specimen(text, inputs, search.bounded()).visits() < search.best().visits();
  } catch (const Error&) {
    return false;
  }
}

// Each component of the dataset's elements, stacked. Nothing if they cannot be listed.
Tensors listed(const Specimen& specimen, ir::Value value) {
  try {
    DatasetRecorder recorder(value);
    specimen.replay(recorder);
    if (recorder.dataset == nullptr) return {};
    Context context(specimen.options());
    Traversal traversal{context};
    Cursor cursor(recorder.dataset);
    std::vector<Tensors> columns;
    size_t bytes = 0;
    for (Tensors element; bytes < kMostDatasetBytes && cursor.next(traversal, element);) {
      columns.resize(element.size());
      for (size_t i = 0; i < element.size(); ++i) {
        if (isOpen(traversal.mark) || element[i].type().storage() == Storage::handle) return {};
        bytes += std::max(element[i].byteSize(), sizeof(int64_t));
        columns[i].push_back(std::move(element[i]));
      }
    }
    Tensors components;
    for (Tensors& column : columns) {
      // A last batch may be short.
      if (column.back().shape() != column.front().shape()) column.pop_back();
      components.push_back(math::stack(column, 0));
    }
    return components;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void lowerBounds(ReductionSearch& search) {
  for (size_t i = 0; i < search.best().leaves().size() && search.hasBudget() && repeats(search.best()); ++i) {
    const std::shared_ptr<const Specimen> base = search.hold();
    const ir::Value leaf = base->leaves()[i];
    const Tensor tensor = base->traced(leaf);
    if (!tensor.type().is(kInteger) || tensor.size() != 1) continue;
    const int64_t bound = integers(tensor)[0];
    const auto holding = [&](int64_t number) { return fromVector(tensor.type(), tensor.shape(), Ints{number}); };
    if (bound < 2 || !isBound(search, leaf, holding(bound / 2))) continue;
    search.attemptLeast("lower a bound", *base, bound,
                        [&](Candidate& candidate, int64_t lower) { candidate.setValue(leaf, holding(lower)); });
  }
}

void startLoopsLater(ReductionSearch& search) {
  forEachOp(search, [&](ir::Op loop) {
    const std::shared_ptr<const Specimen> base = search.hold();
    if (!isLoop(loop) || loop.results().empty() || base->visits(loop.results()[0].block()) != 1) return;
    const ir::Block condition = conditionOf(loop);
    const int64_t rounds = base->visits(condition) - 1;
    search.attemptLeast("start a loop later", *base, rounds, [&](Candidate& candidate, int64_t roundsLeft) {
      StateRecorder recorder(condition, rounds - roundsLeft);
      base->replay(recorder);
      const std::vector<ir::Value> operands = loop.operands();
      verify(recorder.state.size() == operands.size(), "the condition does not take the loop's state");
      for (size_t i = 0; i < operands.size(); ++i) {
        const Tensor first = base->traced(operands[i]);
        if (first && literalText(first) != literalText(recorder.state[i]))
          candidate.setOperand(loop, i, recorder.state[i]);
      }
    });
  });
}

void cutDatasets(ReductionSearch& search) {
  forEachOp(search, [&](ir::Op op) {
    if (!isDataset(op)) return;
    const std::shared_ptr<const Specimen> base = search.hold();
    const Tensors components = listed(*base, op.results()[0]);
    if (components.empty()) return;
    const auto keep = [&](Candidate& candidate, int64_t begin, int64_t end) {
      Tensors run;
      for (const Tensor& component : components) run.push_back(math::sliceAlong(component, 0, begin, end - begin));
      candidate.draft.replaceByDataset(op.results()[0], run);
    };
    // Another kind of dataset is worth listing whole, since the ops before it go.
    const int64_t length = components[0].dim(0);
    const bool isListed = op.name() == "tf.TensorSliceDataset";
    const auto keepAll = [&](Candidate& candidate) { keep(candidate, 0, length); };
    if (!isListed && !search.attempt("list a dataset", Blame::stays, keepAll)) return;
    const int64_t end = search.attemptLeast("cut a dataset short", *base, length,
                                            [&](Candidate& candidate, int64_t count) { keep(candidate, 0, count); });
    search.attemptLeast("cut a dataset short", *base, end,
                        [&](Candidate& candidate, int64_t count) { keep(candidate, end - count, end); });
  });
}

}  // namespace assay
