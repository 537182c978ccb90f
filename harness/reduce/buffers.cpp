#include "harness/reduce/buffers.h"

#include <algorithm>
#include <bit>

#include "harness/inputs/flow.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/writers.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/loops.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

bool isBuffer(ir::Value value) { return value.type().form == Type::Form::buffer; }

// The memrefs that the entry takes, and that the ops before `end` allocate or get from a call.
std::vector<ir::Value> buffersBefore(const Specimen& specimen, size_t end) {
  std::vector<ir::Value> buffers = specimen.entry().regions()[0].blocks()[0].arguments();
  const std::vector<ir::Op> line = specimen.line();
  for (const ir::Op op : std::span(line).first(end)) {
    const OpFacts facts = factsOf(op);
    if (!facts.is(Fact::views) && !facts.is(Fact::namesResource))
      std::ranges::copy(op.results(), std::back_inserter(buffers));
  }
  std::erase_if(buffers, std::not_fn(isBuffer));
  return buffers;
}

// The op itself or a view that it is given may write the buffer.
bool writesThroughViews(ir::Op op, ir::Value buffer) {
  if (mayWrite(builtinOps(), op, buffer)) return true;
  return std::ranges::any_of(buffer.users(), [&](ir::Op user) {
    return user != op && factsOf(user).is(Fact::views) && writesThroughViews(op, user.results()[0]);
  });
}

// What some memrefs hold when an op is first reached.
class Snapshot : public Observer {
 public:
  Snapshot(ir::Op op, const std::vector<ir::Value>& buffers) : op_(op) {
    for (const ir::Value buffer : buffers) values_[buffer.impl()];
  }

  Tensor operator[](ir::Value buffer) const { return op_ ? Tensor() : values_.at(buffer.impl()); }

 private:
  void onValue(ir::Value value, const Tensor& tensor) override {
    if (const auto found = values_.find(value.impl()); op_ && found != values_.end()) found->second = tensor;
  }
  void onOp(ir::Op op, std::span<const Tensor* const> /*operands*/) override {
    if (op != op_) return;
    for (auto& [value, memref] : values_) memref = withoutMarks(contentsOf(memref));
    op_ = {};
  }

  ir::Op op_;  // none once it is reached
  std::unordered_map<void*, Tensor> values_;
};

void startAt(const Specimen& specimen, size_t start, Candidate& candidate) {
  const std::vector<ir::Op> line = specimen.line();
  const std::vector<ir::Value> buffers = buffersBefore(specimen, start);
  Snapshot snapshot(line[start], buffers);
  specimen.replay(snapshot);
  for (const ir::Value buffer : buffers) {
    const Tensor contents = snapshot[buffer];
    if (!contents) continue;
    buffer.definingOp() ? candidate.replaceByInput(buffer, contents) : candidate.setValue(buffer, contents);
    for (const ir::Op user : buffer.users()) {
      const bool isLater = std::ranges::find(line, user) - line.begin() >= static_cast<ptrdiff_t>(start);
      if (isLater && user.parent() == specimen.entry() && factsOf(user).is(Fact::frees)) candidate.draft.erase(user);
    }
  }
  for (const ir::Op op : std::span(line).first(start)) {
    if (isConstant(op)) continue;
    for (const ir::Value result : op.results()) {
      if (specimen.traced(result) && !result.users().empty()) candidate.replaceByInput(result, specimen.traced(result));
    }
    candidate.draft.erase(op);
  }
}

}  // namespace

void returnBuffers(ReductionSearch& search) {
  const Specimen& best = search.best();
  const std::vector<ir::Op> line = best.line();
  if (best.entry().regions()[0].blocks().size() > 1) return;
  for (size_t end = 1; end < line.size(); ++end) {
    for (const ir::Value buffer : buffersBefore(best, end)) {
      if (!writesThroughViews(line[end - 1], buffer)) continue;
      const auto change = [&](Candidate& candidate) {
        candidate.draft.returnOnly({&buffer, 1});
        for (const ir::Op op : std::span(line).subspan(end)) candidate.draft.erase(op);
      };
      if (search.attempt("return a buffer early", Blame::mayMove, change)) return;
    }
  }
}

void startAtBuffers(ReductionSearch& search) {
  for (size_t start = std::bit_floor(search.best().line().size()); start > 0; start /= 2) {
    const auto cut = [&] {
      const Specimen& best = search.best();
      if (start >= best.line().size() || buffersBefore(best, start).empty()) return false;
      return search.attempt("start from what buffers hold", Blame::mayMove,
                            [&](Candidate& candidate) { startAt(best, start, candidate); });
    };
    while (cut()) continue;
  }
}

void shortenLoops(ReductionSearch& search) {
  forEachOp(search, [&](ir::Op op) {
    const std::optional<int64_t> count = ir::tripCountOf(op);
    const std::vector<ir::Op> all = search.best().entry().parent().nestedOps();
    const auto position = static_cast<size_t>(std::ranges::find(all, op) - all.begin());
    for (int64_t fewer = 1; count && fewer < *count; fewer *= 2) {
      const auto change = [&](Candidate& candidate) {
        ir::setTripCount(candidate.draft.entry().parent().nestedOps().at(position), fewer);
      };
      if (search.attempt("shorten a loop", Blame::stays, change)) return;
    }
  });
}

}  // namespace assay
