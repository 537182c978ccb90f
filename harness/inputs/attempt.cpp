#include "harness/inputs/attempt.h"

namespace assay {
namespace {

constexpr int64_t kSmallTensor = 64;
constexpr int64_t kWorkPerOp = 100;
constexpr size_t kScalarsKept = 64;

}  // namespace

Attempt::Attempt(Program& program, ir::Function entry, const std::function<Tensors()>& inputs, RunOptions options)
    : site(entry) {
  options.observer = this;
  try {
    Tensors arguments = inputs();
    program.run(entry, std::move(arguments), std::move(options));
  } catch (Error& raised) {
    error = std::move(raised);
  } catch (...) {
    error = currentError();
  }
  if (contradicted) site = contradicted.definingOp() ? contradicted.definingOp() : site;
}

const Sighting* Attempt::sighting(ir::Value value) const {
  const auto found = sightings.find(value.impl());
  return found == sightings.end() ? nullptr : &found->second;
}

int64_t Attempt::progress() const {
  return 2 * std::ssize(ops_) + std::ssize(sightings) + (error && error->kind == ErrorKind::contradiction ? 0 : -1);
}

void Attempt::onValue(ir::Value value, const Tensor& tensor) {
  work += tensor.size();
  const bool isSmall = tensor.size() <= kSmallTensor && tensor.type().isPlain();
  const bool isNew =
      sightings.insert_or_assign(value.impl(), Sighting{tensor.type(), tensor.shape(), isSmall ? tensor : Tensor()})
          .second;
  if (isNew && tensor.size() == 1 && tensor.type().is(kInteger | kReal) && scalars.size() < kScalarsKept) {
    scalars.push_back(elementAt<double>(tensor, 0));
  }
  if (!conforms(tensor, value.type())) contradicted = value;
}

void Attempt::onOp(ir::Op op, std::span<const Tensor* const> /*operands*/) {
  work += kWorkPerOp;
  site = op;
  ops_.insert(op.impl());
}

}  // namespace assay
