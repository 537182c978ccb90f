// Version 1 of assay's C++ API. It needs C++17 and nothing but the standard library. See docs/guide/embedding.md.
//
// Later releases only add to it. They change no signature and no layout, so that a host need not be rebuilt.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace assay::v1 {

// Of the library in use, such as "0.1.0".
std::string version();

enum class ErrorKind {
  invalid,        // the text, an op, an input or an argument of this API is ill-formed
  runtime,        // the running program raised an error, as it would in its engine
  contradiction,  // a value does not have its declared type
  check,          // a check that the program makes on its own results failed
  unsupported,    // an op, attribute or type is not supported
  limit,          // a limit was reached
  internal,       // a fault in assay
  undefined,      // the running program did what its specification gives no meaning, so an engine may do anything
};

struct Location {
  std::string file;
  int line = 0;  // from 1; 0 where the source has no lines
  int column = 0;
};

// All that the library throws. what() is the diagnostic that the command line would print.
class Error : public std::runtime_error {
 public:
  // For a custom op to throw. The interpreter adds the op, its location and the call stack.
  Error(ErrorKind kind, const std::string& message);
  Error(const Error&) = default;
  Error(Error&&) = default;
  Error& operator=(const Error&) = default;
  Error& operator=(Error&&) = default;
  ~Error() override;

  ErrorKind kind;
  std::string message;
  Location location;
  std::string op;  // the name of the op at fault, if there is one
};

using Shape = std::vector<int64_t>;

// An immutable value with its elements in row-major order. Copies share them. It depends on no other object.
//
// T is bool, an integer of <cstdint>, float, double, a std::complex of those two, or std::string.
class Tensor {
 public:
  // No value, as an operand of type none has. Its element type is "none".
  Tensor();
  template <class T>
  Tensor(const Shape& shape, const std::vector<T>& values);
  // Copies elements that are stored as data() describes.
  static Tensor fromBytes(std::string_view elementType, const Shape& shape, const void* data, size_t byteSize);
  // From an MLIR literal such as "dense<[1, 2]> : tensor<2xi32>".
  static Tensor parse(std::string_view literal);
  // From a .npy file.
  static Tensor load(const std::string& path);

  // Without a move, none is ever left hollow.
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) = default;

  // As MLIR spells it: "f32", "bf16", "i1", "ui8", "complex<f64>", "!tf_type.string", "!quant.uniform<i8:f32, 0.5>".
  std::string elementType() const;
  const Shape& shape() const;
  int64_t size() const;
  // Whether the engine promises no particular values here, as after an unseeded random draw.
  bool isUnspecified() const;

  // A copy of the elements, converted as by converted().
  template <class T>
  std::vector<T> values() const;
  // The elements' own bytes, for as long as a copy of the tensor lives. One of under 8 bits takes a byte, and a
  // quantized one is its storage integer. Only booleans and numbers have them.
  const void* data() const;
  size_t byteSize() const;
  // Of a tuple.
  std::vector<Tensor> members() const;

  // Floats round to nearest even, integers wrap, and a float becomes an integer by saturating truncation. Quantized
  // elements count as their storage integers. A complex number converts only to another.
  Tensor converted(std::string_view elementType) const;

  // What parse() reads back exactly.
  std::string literal() const;
  // As a .npy file.
  void save(const std::string& path) const;

 private:
  friend struct Access;
  struct State;
  explicit Tensor(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

// Floats match when |got - want| <= atol + rtol |want|, and NaN matches NaN. All else must be the same.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  bool signedZeros = false;  // 0.0 and -0.0 do not match
};

struct Comparison {
  explicit operator bool() const { return matches; }

  bool matches = true;
  int64_t differing = 0;  // elements; 0 if the shapes or the types differ
  std::string text;       // for people: what differs, with the first and the worst element
};

Comparison compare(const Tensor& got, const Tensor& want, const Tolerance& tolerance = {});

// A type as a program declares it.
struct Type {
  std::string text;  // such as "tensor<2x?xf32>"
  std::string elementType;
  std::optional<Shape> shape;  // absent when unranked, and -1 for a dynamic dimension
};

// A parsed module. Copies share it, and any number of threads may use it at once.
// Where a function's name is empty, it is @main, else the only public function.
class Program {
 public:
  // Any file or folder that the command line takes.
  static Program load(const std::string& path);
  // `name` is the file in locations.
  static Program parse(std::string_view text, const std::string& name = "<text>");

  Program(const Program&) = default;
  Program& operator=(const Program&) = default;

  // Those with a body, without the @.
  std::vector<std::string> functions() const;
  // Of the arguments that a run takes inputs for. A saved model supplies its variables itself.
  std::vector<Type> inputTypes(std::string_view function = {}) const;
  std::vector<Type> resultTypes(std::string_view function = {}) const;
  // As a Backend gets it: a module in MLIR's generic form, whose only public function is @main.
  std::string text(std::string_view function = {}) const;

 private:
  friend struct Access;
  struct State;
  explicit Program(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

// An op of a running program. It is valid during the call that it is passed to; what it returns stays valid.
class Op {
 public:
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;

  std::string name() const;
  Location location() const;
  // The line of Python or another source that its `loc` names. Without one the file is empty.
  Location origin() const;
  // Of the tensor that it gives, or of the node that it was. Empty if it has none.
  std::string tensorName() const;
  std::vector<Type> resultTypes() const;

  // An attribute, or with `entry` an entry of a dictionary or record; nothing if the op lacks it. One that is no T is
  // an error. T is bool, int64_t, double, std::string (an enum's case too), a std::vector of the last three, or Tensor.
  template <class T>
  std::optional<T> attribute(std::string_view name, std::string_view entry = {}) const;
  // Any attribute, as MLIR prints it. The elements of a large constant may be left out.
  std::optional<std::string> attributeText(std::string_view name) const;

 private:
  friend struct Access;
  explicit Op(void* op) : op_(op) {}
  void* op_;
};

// Computes an op's results. They are held against its declared types.
using Kernel = std::function<std::vector<Tensor>(const Op& op, const std::vector<Tensor>& operands)>;
using Observer =
    std::function<void(const Op& op, const std::vector<Tensor>& operands, const std::vector<Tensor>& results)>;

// Called now and then during long work. What it throws ends the work, and comes out of it.
using Poll = std::function<void()>;

// Runs programs. Set it up first; after that, any number of threads may call run().
class Interpreter {
 public:
  Interpreter();
  Interpreter(Interpreter&&) noexcept;
  Interpreter& operator=(Interpreter&&) noexcept;
  ~Interpreter();

  // For the random ops that have no seed of their own.
  void setSeed(uint64_t seed);
  // The limits of one run.
  void setMaxSteps(int64_t steps);
  void setMaxCallDepth(int64_t depth);
  void setTimeout(double seconds);

  // Defines an op without regions, such as "my.scale". It takes the place of any op that has the name.
  void defineOp(const std::string& name, Kernel kernel);
  // The same for a target of stablehlo.custom_call and mhlo.custom_call, or a custom_code of tfl.custom.
  void defineCustomCall(const std::string& target, Kernel kernel);
  // Called each time an op has run, so for a loop or a call after the ops inside it. Null stops that.
  void onOp(Observer observer);
  // Called with what the program prints, which is otherwise dropped.
  void onPrint(std::function<void(std::string_view text)> receiver);
  void onPoll(Poll poll);

  // Each run starts from fresh state. What a callback throws comes out here.
  std::vector<Tensor> run(const Program& program, const std::vector<Tensor>& inputs = {},
                          std::string_view function = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

enum class Status { pass, fail, unsupported, invalid, inconclusive, limit, crash, skipped };

// What became of a case, or of a function that was compared.
struct Verdict {
  std::string id;
  Status status = Status::pass;
  bool isRed = false;  // it does not pass, and neither the test itself nor the baseline expects that
  std::string reason;  // for people: one line
  std::string detail;  // and the whole diagnostic
  std::string op;      // at fault, if that is known
  Location location;

  // The rest comes only from diff().
  Location origin;        // as in Op, of what is at fault
  bool isProved = false;  // an equivalence holds for all inputs, and not just for those that were tried
  // That show a finding, and the value that differs on both sides if one does.
  std::vector<Tensor> inputs;
  Tensor before;
  Tensor after;
};

// Without `rewrite`, the name is a command, as for --pass. An Error that `rewrite` throws is a refusal if it is of kind
// unsupported, and else a failure of the pass. Any other exception comes out of the call.
struct Pass {
  std::string name;
  std::function<std::string(const std::string& text)> rewrite;
};

// Without `run`, the name is as for --backend. An Error that `run` throws is a refusal if it is of kind unsupported,
// and else the running program's. Any other exception comes out of the call.
struct Backend {
  std::string name;
  std::function<std::vector<Tensor>(const std::string& text, const std::vector<Tensor>& inputs)> run;
};

// Each is as the flag of `assay diff` with that name.
struct DiffOptions {
  std::string entry;
  std::optional<std::vector<Tensor>> inputs;
  std::vector<std::vector<Tensor>> samples;
  std::vector<std::string> domains;
  std::string floats = "ieee";
  double rtol = 0;
  double atol = 0;
  std::string matmulPrecision = "f32";
  uint64_t seed = 0;
  std::optional<double> timeout;
  Poll poll;
};

struct Diff {
  bool equivalent = false;  // every function passes
  std::vector<Verdict> functions;
};

Diff diff(const Program& before, const Program& after, const DiffOptions& options = {});
Diff diff(const Program& program, const std::vector<Pass>& passes, const DiffOptions& options = {});
Diff diff(const Program& program, const Backend& backend, const DiffOptions& options = {});

struct ReduceOptions {
  DiffOptions diff;  // without samples and domains
  int64_t maxTrials = 1000;
};

struct Reduction {
  std::string text;     // the smallest program that was found, as a case
  std::string failure;  // for people: one line
  std::string op;       // at fault, if that is known
  int64_t ops = 0;
  int64_t trials = 0;
  bool isFinished = false;  // no reduction was left to try
};

// Nothing if no failure was found, which is no proof of equivalence.
std::optional<Reduction> reduce(const Program& before, const Program& after, const ReduceOptions& options = {});
std::optional<Reduction> reduce(const Program& program, const std::vector<Pass>& passes,
                                const ReduceOptions& options = {});
std::optional<Reduction> reduce(const Program& program, const Backend& backend, const ReduceOptions& options = {});

struct CheckOptions {
  std::vector<std::string> flags;  // of `assay check`, such as {"--backend", "xla"}; not --report or --shard
  Poll poll;
};

struct Report {
  bool isGreen = false;
  std::vector<Verdict> cases;
  std::string text;  // what the command line prints
  std::string json;  // what --report writes
};

// Runs the `assay` that was installed with the library, so that no case can harm the host.
Report check(const std::vector<std::string>& paths, const CheckOptions& options = {});

// The limits that hold for the whole process. `threads` are those of one large contraction.
enum class ProcessLimit { fileBytes, nesting, tensorBytes, rank, threads };

// Returns the old value. Call it while no other thread is in the library.
int64_t setProcessLimit(ProcessLimit limit, int64_t value);

}  // namespace assay::v1
#pragma GCC visibility pop
