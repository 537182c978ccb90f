#include "harness/inputs/attempt.h"

#include <algorithm>

#include "harness/inputs/values.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/ops/tf/state/table.h"
#include "interpreter/value/buffer.h"
#include "interpreter/value/concrete_shape.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

constexpr int64_t kSmallTensor = 64;
constexpr int64_t kWorkPerOp = 100;
constexpr size_t kScalarsKept = 64;
// Steps alone do not bound a loop whose tensors are large or grow.
constexpr int64_t kMostRepeatedWork = 20'000'000;

// Gives a variable or table that an op has just named a value of its declared type, unless it has one.
void preset(ir::Value named, const Tensor& handle) {
  if (!named.definingOp() || handle.type().storage() != Storage::handle || handle.size() != 1) return;
  Object* object = handle.elements<Handle>()[0].get();
  if (auto* table = dynamic_cast<LookupTable*>(object); table != nullptr && !table->initialized()) {
    table->fill({table->keyType(), {0}}, {table->valueType(), {0}});
  }
  const Type& type = named.type().members.empty() ? named.type() : named.type().members[0];
  auto* variable = dynamic_cast<Variable*>(object);
  if (variable == nullptr || variable->value || type.element.is(kResource | kVariant | kOpaque)) return;
  Random random(0);
  variable->value = drawTensor(type.element, concreteShape(type.shape, 2), Flavor::tame, random);
}

}  // namespace

Attempt::Attempt(Program& program, ir::Function entry, const std::function<Tensors()>& inputs, RunOptions options,
                 bool presetsState)
    : site(entry), presetsState_(presetsState) {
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

size_t Attempt::errorDigest() const { return error ? std::hash<std::string>()(error->message) : 0; }

void Attempt::onValue(ir::Value value, const Tensor& tensor) {
  work += tensor.size();
  const bool isSmall = tensor.size() <= kSmallTensor && tensor.type().isPlain();
  const Buffer* const buffer = bufferIn(tensor);
  Sighting seen{tensor.type(), buffer != nullptr ? buffer->sizes : tensor.shape(), isSmall ? tensor : Tensor()};
  const bool isNew = sightings.insert_or_assign(value.impl(), std::move(seen)).second;
  if (isNew && tensor.size() == 1 && tensor.type().is(kInteger | kReal) && scalars.size() < kScalarsKept) {
    scalars.push_back(elementAt<double>(tensor, 0));
  }
  repeatedWork_ += isNew ? 0 : tensor.size();
  if (repeatedWork_ > kMostRepeatedWork) {
    throwError(ErrorKind::limit, {"a trial's loops make more than ", kMostRepeatedWork, " elements"});
  }
  if (presetsState_) preset(value, tensor);
  if (!conforms(tensor, value.type()) && !holdsLanes(value.type(), tensor)) contradicted = value;
}

void Attempt::onOp(ir::Op op, std::span<const Tensor* const> /*operands*/) {
  work += kWorkPerOp;
  site = op;
  ops_.insert(op.impl());
}

}  // namespace assay
