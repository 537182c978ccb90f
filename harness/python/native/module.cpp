// assay._native: the C++ API as it is, without the GIL. The package around it makes that Python's; _native.pyi has the
// types.
#include <chrono>
#include <cstring>

#include <assay/assay.h>

#include "harness/python/native/casters.h"

namespace assay {
namespace {

namespace nb = nanobind;
using Tensors = std::vector<Tensor>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// Lets Ctrl-C end the work. Taking the GIL more often would stall it behind other threads.
Poll signalPoll() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kPeriod(50);
  return [due = Clock::now() + kPeriod, kPeriod]() mutable {
    if (Clock::now() < due) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    due = Clock::now() + kPeriod;
  };
}

// Without the format, NumPy lends out the elements of any dtype.
class Elements {
 public:
  Elements(nb::handle array, int access) {
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_C_CONTIGUOUS | access) != 0) throw nb::python_error();
  }
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;
  ~Elements() { PyBuffer_Release(&view); }

  Py_buffer view{};
};

void raiseByKind(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised =
        nb::module_::import_("assay.errors")
            .attr("error_of")(static_cast<int>(error.kind), std::string(error.what()), error.message, error.op,
                              error.location.file, error.location.line, error.location.column);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

void bindTensor(nb::module_& module) {
  const auto ofNumbers = [](const std::string& element, nb::handle array) {
    const Elements elements(array, PyBUF_SIMPLE);
    const Py_buffer& view = elements.view;
    return Tensor::fromBytes(element, {view.shape, view.shape + view.ndim}, view.buf, view.len);
  };
  const auto copyTo = [](const Tensor& tensor, nb::handle array) {
    const Elements elements(array, PyBUF_WRITABLE);
    if (std::cmp_not_equal(elements.view.len, tensor.byteSize())) throw nb::value_error("the array has another size");
    if (elements.view.len > 0) std::memcpy(elements.view.buf, tensor.data(), elements.view.len);
  };
  const auto strings = [](const Tensor& tensor) {
    nb::list all;
    for (const std::string& text : tensor.values<std::string>()) all.append(nb::bytes(text.data(), text.size()));
    return all;
  };
  nb::class_<Tensor>(module, "Tensor")
      .def_static("of_numbers", ofNumbers)
      .def_static("of_strings",
                  [](const Shape& shape, const std::vector<std::string>& all) { return Tensor(shape, all); })
      .def_prop_ro("element_type", &Tensor::elementType)
      .def_prop_ro("shape", &Tensor::shape)
      .def_prop_ro("is_unspecified", &Tensor::isUnspecified)
      .def("copy_to", copyTo)
      .def("strings", strings)
      .def("converted", [](const Tensor& tensor, const std::string& element) { return tensor.converted(element); })
      .def("members", &Tensor::members)
      .def("literal", &Tensor::literal);
}

// An op's name, its location, its origin, its tensor's name, its operands and its results.
using OnOp = std::function<void(std::string, Location, Location, std::string, Tensors, Tensors)>;

Tensors run(const Program& program, const Tensors& inputs, const std::string& entry, uint64_t seed,
            std::optional<double> timeout, std::optional<int64_t> maxSteps, const OnOp& onOp) {
  Interpreter interpreter;
  interpreter.setSeed(seed);
  if (timeout) interpreter.setTimeout(*timeout);
  if (maxSteps) interpreter.setMaxSteps(*maxSteps);
  interpreter.onPoll(signalPoll());
  interpreter.onPrint([](std::string_view text) {
    const nb::gil_scoped_acquire gil;
    nb::print(nb::cast(std::string(text)), nb::str(""));
  });
  if (onOp) {
    interpreter.onOp([&](const Op& op, const Tensors& operands, const Tensors& results) {
      onOp(op.name(), op.location(), op.origin(), op.tensorName(), operands, results);
    });
  }
  return interpreter.run(program, inputs, entry);
}

template <auto Ask>
auto ofFunction(const Program& program, const std::string& function) {
  return (program.*Ask)(function);
}

void bindProgram(nb::module_& module) {
  nb::class_<Location>(module, "Location")
      .def_ro("file", &Location::file)
      .def_ro("line", &Location::line)
      .def_ro("column", &Location::column);
  nb::class_<Type>(module, "Type")
      .def_ro("text", &Type::text)
      .def_ro("element_type", &Type::elementType)
      .def_ro("shape", &Type::shape);
  const auto parse = [](const std::string& text, const std::string& name) { return Program::parse(text, name); };
  nb::class_<Program>(module, "Program")
      .def_static("load", &Program::load, WithoutGil())
      .def_static("parse", parse, WithoutGil())
      .def("functions", &Program::functions, WithoutGil())
      .def("input_types", ofFunction<&Program::inputTypes>, WithoutGil())
      .def("result_types", ofFunction<&Program::resultTypes>, WithoutGil())
      .def("text", ofFunction<&Program::text>, WithoutGil())
      .def("run", run, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
           WithoutGil());
}

// What a callable gives in place of its result.
struct Fault {
  bool isRefusal;
  std::string message;
};

template <class Result, class... Arguments>
using Fallible = std::function<std::variant<Fault, Result>(Arguments...)>;

template <class Result, class... Arguments>
std::function<Result(Arguments...)> throwing(const Fallible<Result, Arguments...>& call) {
  if (!call) return nullptr;
  return [call](Arguments... arguments) {
    std::variant<Fault, Result> outcome = call(arguments...);
    if (const auto* fault = std::get_if<Fault>(&outcome))
      throw Error(fault->isRefusal ? ErrorKind::unsupported : ErrorKind::runtime, fault->message);
    return std::get<Result>(std::move(outcome));
  };
}

void bindEngines(nb::module_& module) {
  using Rewrite = Fallible<std::string, const std::string&>;
  using Run = Fallible<Tensors, const std::string&, const Tensors&>;
  const auto pass = [](Pass* self, const std::string& name, const Rewrite& call) {
    new (self) Pass{name, throwing(call)};
  };
  const auto backend = [](Backend* self, const std::string& name, const Run& call) {
    new (self) Backend{name, throwing(call)};
  };
  nb::class_<Fault>(module, "Fault").def(nb::init<bool, std::string>());
  nb::class_<Pass>(module, "Pass").def("__init__", pass, nb::arg(), nb::arg().none());
  nb::class_<Backend>(module, "Backend").def("__init__", backend, nb::arg(), nb::arg().none());
}

template <class Other>
void bindComparisons(nb::module_& module) {
  const auto compare = [](const Program& program, const Other& other, DiffOptions options) {
    options.poll = signalPoll();
    return diff(program, other, options);
  };
  const auto shrink = [](const Program& program, const Other& other, DiffOptions options, int64_t maxTrials) {
    options.poll = signalPoll();
    return reduce(program, other, {std::move(options), maxTrials});
  };
  module.def("diff", compare, WithoutGil()).def("reduce", shrink, WithoutGil());
}

void bindOptions(nb::module_& module) {
  nb::class_<DiffOptions>(module, "DiffOptions")
      .def(nb::init<std::string, std::optional<Tensors>, std::vector<Tensors>, std::vector<std::string>, std::string,
                    double, double, std::string, uint64_t, std::optional<double>>(),
           nb::arg("entry"), nb::arg("inputs").none(), nb::arg("samples"), nb::arg("domains"), nb::arg("floats"),
           nb::arg("rtol"), nb::arg("atol"), nb::arg("matmul_precision"), nb::arg("seed"), nb::arg("timeout").none());
}

void bindResults(nb::module_& module) {
  nb::class_<Verdict>(module, "Verdict")
      .def_ro("id", &Verdict::id)
      .def_prop_ro("status", [](const Verdict& verdict) { return static_cast<int>(verdict.status); })
      .def_ro("is_red", &Verdict::isRed)
      .def_ro("reason", &Verdict::reason)
      .def_ro("detail", &Verdict::detail)
      .def_ro("op", &Verdict::op)
      .def_ro("location", &Verdict::location)
      .def_ro("origin", &Verdict::origin)
      .def_ro("is_proved", &Verdict::isProved)
      .def_ro("inputs", &Verdict::inputs)
      .def_ro("before", &Verdict::before)
      .def_ro("after", &Verdict::after);
  nb::class_<Diff>(module, "Diff").def_ro("equivalent", &Diff::equivalent).def_ro("functions", &Diff::functions);
  nb::class_<Reduction>(module, "Reduction")
      .def_ro("text", &Reduction::text)
      .def_ro("failure", &Reduction::failure)
      .def_ro("op", &Reduction::op)
      .def_ro("ops", &Reduction::ops)
      .def_ro("trials", &Reduction::trials)
      .def_ro("is_finished", &Reduction::isFinished);
  nb::class_<Report>(module, "Report")
      .def_ro("is_green", &Report::isGreen)
      .def_ro("cases", &Report::cases)
      .def_ro("text", &Report::text)
      .def_ro("json", &Report::json);
}

Report checkPaths(const std::vector<std::string>& paths, const std::vector<std::string>& flags) {
  return check(paths, {flags, signalPoll()});
}

}  // namespace
}  // namespace assay

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace assay;
  // A traceback that outlives the interpreter holds objects, and is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raiseByKind);
  bindTensor(module);
  bindProgram(module);
  bindEngines(module);
  bindOptions(module);
  bindResults(module);
  bindComparisons<Program>(module);
  bindComparisons<std::vector<Pass>>(module);
  bindComparisons<Backend>(module);
  module.def("check", checkPaths, WithoutGil()).def("version", version);
}
