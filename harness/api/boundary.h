// Between the API's types and the interpreter's. Here `Tensor` is the API's and `assay::Tensor` the interpreter's.
#pragma once

#include <cfenv>
#include <clocale>
#include <exception>
#include <mutex>

#include "harness/api/assay/v1.h"
#include "harness/engines/stack.h"
#include "interpreter/ir/module.h"

namespace assay::v1 {

struct Tensor::State {
  assay::Tensor value;
};

struct Program::State {
  ~State();

  std::optional<ir::Module> module;
  // Reading a module fills its caches. A callback may read or run it again.
  std::recursive_mutex mutex;
};

struct Access {
  // A variable becomes its present value. Other objects point into their run, so only their description is kept.
  static Tensor wrap(const assay::Tensor& value);
  static Op wrap(ir::Op op) { return Op(op.impl()); }
  static const assay::Tensor& unwrap(const Tensor& tensor) { return tensor.state_->value; }
  static Program::State& unwrap(const Program& program) { return *program.state_; }
};

std::vector<Tensor> wrapAll(const Tensors& values);
std::vector<Type> wrapAll(const std::vector<const assay::Type*>& types);
Location wrap(const assay::Location& location);
// Unsupported for what is only the description of an object.
const assay::Tensor& valueOf(const Tensor& tensor);

// Carries a host's exception through the interpreter, which knows and so catches only standard ones.
struct HostException {
  std::exception_ptr thrown;
};

// Rethrows the exception being handled as the host is to see it.
[[noreturn]] void rethrowToHost();
// Rethrows what a custom op threw as the interpreter is to see it.
[[noreturn]] void rethrowFromKernel();

// A host may flush denormals, round otherwise or write a decimal comma. None of that may reach a result.
class DefaultEnvironment {
 public:
  DefaultEnvironment();
  DefaultEnvironment(const DefaultEnvironment&) = delete;
  DefaultEnvironment& operator=(const DefaultEnvironment&) = delete;
  ~DefaultEnvironment();

 private:
  std::fenv_t floats_;
  locale_t locale_;
};

// Every call from the host that can fail or computes goes through one of these two.
template <class Work>
auto guarded(const Work& work) {
  try {
    const DefaultEnvironment environment;
    return work();
  } catch (...) {
    rethrowToHost();
  }
}

// For work that recurses as deeply as its input says.
template <class Work>
auto guardedDeep(const Work& work) {
  return guarded([&] {
    decltype(work()) result;
    onLargeStack([&] { result = work(); });
    return result;
  });
}

}  // namespace assay::v1
