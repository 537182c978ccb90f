// The definition of a structured op: at each point the body takes an element of each operand, and yields the outputs'.
#include <map>

#include <llvm/Support/SaveAndRestore.h>

#include "interpreter/exec/memory.h"
#include "interpreter/exec/races.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/linalg/nest.h"

namespace assay::linalg {
namespace {

// A tensor that is an output lies in memory meanwhile, where races show.
Tensor placed(const Tensor& output, ir::Op op) {
  auto memory = std::make_shared<Allocation>(Allocation::Kind::heap, op.location(), output);
  return memrefOf(Buffer(std::move(memory), output.type(), output.shape()));
}

class Walk {
 public:
  explicit Walk(Nest& nest)
      : nest_(nest), body_(nest.body), watchesRaces_(nest.mayRace()), point_{Ints(nest.ranges.size())} {
    for (size_t i = 0; i < body_.operandCount(); ++i) {
      if (nest.isBuffer(i)) accesses_.emplace(i, Access(nest.context, body_.op, nest.operands[i]));
    }
  }

  void run() {
    const llvm::SaveAndRestore<const Points*> inner(nest_.context.state<InnermostNest>().points, &point_);
    runFrom(0);
  }

 private:
  void runFrom(size_t loop) {
    if (loop == nest_.ranges.size()) return runBody();
    std::optional<ParallelLoop> parallel;
    if (watchesRaces_ && !body_.isReduction[loop]) parallel.emplace(nest_.context, body_.op);
    for (int64_t& i = point_.starts[loop] = 0; i < nest_.ranges[loop]; ++i) {
      if (parallel) parallel->beginIteration();
      runFrom(loop + 1);
    }
  }

  const Ints& indexOf(size_t operand) {
    index_.clear();
    for (const ir::AffineSum& index : body_.maps[operand].results) index_.push_back(index(point_.starts));
    return index_;
  }

  Tensor elementOf(size_t operand) {
    const Tensor& x = nest_.operands[operand];
    if (!body_.isShaped[operand]) return x;
    if (!body_.isRead[operand]) return unread(operand);
    if (nest_.isBuffer(operand)) return accesses_.at(operand).load(indexOf(operand));
    int64_t position = 0;
    for (size_t axis = 0; const int64_t index : indexOf(operand)) {
      const int64_t size = x.shape()[axis++];
      requireDefined(index >= 0 && index < size, "the access is out of bounds: index ", index_, " is not in ", x);
      position = position * size + index;
    }
    Tensor element = math::takeElement(x, position);
    element.setMarks(x.markAt(position));
    return element;
  }

  Tensor unread(size_t operand) const {
    if (!nest_.isBuffer(operand)) return Tensor(nest_.operands[operand].type());
    const Buffer& buffer = bufferOf(nest_.operands[operand]);
    return {buffer.element, buffer.lanes};
  }

  void runBody() {
    values_.clear();
    for (size_t i = 0; i < body_.operandCount(); ++i) values_.push_back(elementOf(i));
    body_.routine.transform(nest_.context, values_);
    for (size_t i = body_.inputCount; i < body_.operandCount(); ++i)
      accesses_.at(i).store(indexOf(i), values_[i - body_.inputCount]);
  }

  Nest& nest_;
  const Body& body_;
  bool watchesRaces_;
  std::map<size_t, Access> accesses_;
  Points point_;
  Ints index_;
  Tensors values_;
};

}  // namespace

void runPointByPoint(Nest& nest) {
  std::vector<Tensor*> tensors;
  for (size_t i = nest.body.inputCount; i < nest.operands.size(); ++i) {
    if (!nest.isBuffer(i)) tensors.push_back(&nest.operands[i]);
  }
  for (Tensor* output : tensors) *output = placed(*output, nest.body.op);
  Walk(nest).run();
  for (Tensor* output : tensors) *output = Access(nest.context, nest.body.op, *output).read();
}

}  // namespace assay::linalg
