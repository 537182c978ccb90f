#include "harness/api/boundary.h"

#include <algorithm>
#include <array>

#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"
#include "reports/errors.h"
#include "reports/gate.h"

namespace assay::v1 {
namespace {

struct KindPair {
  ErrorKind outer;
  assay::ErrorKind inner;
};

constexpr std::array<KindPair, 8> kKinds{{
    {ErrorKind::invalid, assay::ErrorKind::invalid},
    {ErrorKind::runtime, assay::ErrorKind::runtime},
    {ErrorKind::contradiction, assay::ErrorKind::contradiction},
    {ErrorKind::check, assay::ErrorKind::check},
    {ErrorKind::unsupported, assay::ErrorKind::unsupported},
    {ErrorKind::limit, assay::ErrorKind::limit},
    {ErrorKind::internal, assay::ErrorKind::internal},
    {ErrorKind::undefined, assay::ErrorKind::undefined},
}};

struct Description : Object {
  explicit Description(std::string text) : text(std::move(text)) {}
  std::string describe() const override { return text; }

  std::string text;
};

assay::Tensor detached(const assay::Tensor& value) {
  if (value.type().storage() != Storage::handle) return value;
  const Object* object = value.size() == 1 ? value.elements<Handle>()[0].get() : nullptr;
  assay::Tensor result;
  if (const auto* tuple = dynamic_cast<const Tuple*>(object)) {
    Tensors members;
    std::ranges::transform(tuple->members, std::back_inserter(members), detached);
    result = makeTuple(std::move(members));
  } else if (const auto* variable = dynamic_cast<const Variable*>(object); variable != nullptr && variable->value) {
    result = detached(variable->value);
  } else {
    result = assay::Tensor(value.type(), value.shape());
    std::ranges::transform(value.elements<Handle>(), result.mutableElements<Handle>().begin(), [](const Handle& one) {
      return one == nullptr ? Handle() : std::make_shared<Description>(one->describe());
    });
  }
  addMark(result, object != nullptr && object->unspecified ? Mark::free : value.worstMark());
  return result;
}

void refuseObjects(const assay::Tensor& value) {
  if (value.type() == dtype::tuple) {
    std::ranges::for_each(value.object<Tuple>("a tuple").members, refuseObjects);
  } else if (value.type().storage() == Storage::handle) {
    unsupported(describe(value), " can only be described outside its run");
  }
}

}  // namespace

Error::Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind(kind), message(message) {}

Error::~Error() = default;

Tensor Access::wrap(const assay::Tensor& value) { return Tensor(std::make_shared<Tensor::State>(detached(value))); }

std::vector<Tensor> wrapAll(const Tensors& values) {
  std::vector<Tensor> tensors;
  for (const assay::Tensor& value : values) tensors.push_back(Access::wrap(value));
  return tensors;
}

std::vector<Type> wrapAll(const std::vector<const assay::Type*>& types) {
  std::vector<Type> wrapped;
  for (const assay::Type* type : types) wrapped.push_back({type->text, std::string(type->element.name()), type->shape});
  return wrapped;
}

Location wrap(const assay::Location& location) { return {location.file, location.line, location.column}; }

const assay::Tensor& valueOf(const Tensor& tensor) {
  refuseObjects(Access::unwrap(tensor));
  return Access::unwrap(tensor);
}

Tensors valuesOf(const std::vector<Tensor>& tensors) {
  Tensors values;
  for (const Tensor& tensor : tensors) values.push_back(valueOf(tensor));
  return values;
}

Verdict wrap(const reports::CaseResult& result) {
  static_assert(static_cast<int>(Status::skipped) + 1 == reports::kStatusNames.size());
  return {.id = result.id,
          .status = static_cast<Status>(result.status),
          .isRed = reports::isRed(result),
          .reason = result.reason,
          .detail = result.detail,
          .op = result.op,
          .location = {result.file, result.line},
          .isProved = result.evidence == "proved"};
}

Location originAmong(const std::vector<Note>& notes, const std::string& file) {
  const auto found = std::ranges::find_if(
      notes, [&](const Note& note) { return note.location.line > 0 && note.location.file != file; });
  return found == notes.end() ? Location() : wrap(found->location);
}

std::function<bool()> Polling::cancellation() {
  if (!poll_) return nullptr;
  return [this] {
    try {
      if (!thrown_) poll_();
    } catch (...) {
      thrown_ = std::current_exception();
    }
    return thrown_ != nullptr;
  };
}

void Polling::rethrow() const {
  if (thrown_) throw HostException{thrown_};
}

void rethrowToHost() {
  try {
    throw;
  } catch (const HostException& exception) {
    std::rethrow_exception(exception.thrown);
  } catch (...) {
    const assay::Error cause = currentError();
    std::string diagnostic = reports::diagnosticOf(cause);
    diagnostic.pop_back();
    Error error(std::ranges::find(kKinds, cause.kind, &KindPair::inner)->outer, diagnostic);
    error.message = cause.message;
    error.location = wrap(cause.location);
    error.op = cause.op;
    throw error;
  }
}

void rethrowFromKernel() {
  try {
    throw;
  } catch (const Error& error) {
    const auto* kind = std::ranges::find(kKinds, error.kind, &KindPair::outer);
    throw assay::Error(kind == kKinds.end() ? assay::ErrorKind::internal : kind->inner, error.message);
  } catch (...) {
    throw HostException{std::current_exception()};
  }
}

DefaultEnvironment::DefaultEnvironment() {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_ = uselocale(kPlain);
  std::fegetenv(&floats_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultEnvironment::~DefaultEnvironment() {
  std::fesetenv(&floats_);
  uselocale(locale_);
}

}  // namespace assay::v1
