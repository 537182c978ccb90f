// Between the API's types and the interpreter's. Here `Tensor` is the API's and `assay::Tensor` the interpreter's.
#pragma once

#include <cfenv>
#include <clocale>
#include <exception>

#include "harness/api/assay/v1.h"
#include "harness/engines/stack.h"
#include "interpreter/ir/op.h"
#include "reports/result.h"

namespace assay::v1 {

struct Tensor::State {
  assay::Tensor value;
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
Tensors valuesOf(const std::vector<Tensor>& tensors);
Verdict wrap(const reports::CaseResult& result);
// The first place among these that is not in the program's own file.
Location originAmong(const std::vector<Note>& notes, const std::string& file);

// Carries a host's exception through the interpreter, which knows and so catches only standard ones.
struct HostException {
  std::exception_ptr thrown;
};

// Rethrows the exception being handled as the host is to see it.
[[noreturn]] void rethrowToHost();
// Rethrows what a custom op threw as the interpreter is to see it.
[[noreturn]] void rethrowFromKernel();

// Turns a Poll that throws into a cancellation, after which the work unwinds by its own rules.
class Polling {
 public:
  explicit Polling(const Poll& poll) : poll_(poll) {}

  // Null without a Poll. It refers to this object.
  std::function<bool()> cancellation();

  template <class Work>
  auto around(const Work& work) try {
    auto result = work();
    rethrow();
    return result;
  } catch (const assay::Error&) {
    rethrow();
    throw;
  }

 private:
  void rethrow() const;

  const Poll& poll_;
  std::exception_ptr thrown_;
};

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
