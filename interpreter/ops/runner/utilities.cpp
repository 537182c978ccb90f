#include "interpreter/ops/runner/utilities.h"

#include <cmath>
#include <map>

#include "interpreter/exec/memory.h"
#include "interpreter/exec/printout.h"
#include "interpreter/ir/structure.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/identical.h"

namespace assay::runner {
namespace {

// Tests match any address, so one will do.
constexpr std::string_view kAddress = "0x10000";

struct Utility {
  Kernel kernel;
  OpFacts facts;
  std::vector<ElementType> arguments;  // of their elements
  bool takesShaped = false;
  size_t resultCount = 0;
};

// A memref, or a tensor as it is once it has a buffer of its own.
struct Shaped {
  Shaped(Context& context, ir::Op op, const Tensor& x, bool readsElements = true) {
    if (x.type() != dtype::buffer) {
      elements = x;
      sizes = x.shape();
      strides = packedStrides(sizes);
      return;
    }
    const Buffer& buffer = bufferOf(x);
    if (readsElements) elements = Access(context, op, x).read();
    if (elements) addMark(elements, loosened(x.worstMark()));
    sizes = buffer.sizes;
    strides = buffer.strides;
    offset = buffer.offset;
  }

  Tensor elements;
  Shape sizes;
  Ints strides;
  int64_t offset = 0;
};

void addHeader(Printout& out, const Shaped& x, bool isRanked) {
  out.addText(isRanked ? "Memref " : "Unranked Memref ");
  out.addAside(concat("base@ = ", kAddress));
  out.addText(concat(" rank = ", x.sizes.size()));
  out.addAside(concat(" offset = ", x.offset));
  out.addText(concat(" sizes = ", x.sizes));
  out.addAside(concat(" strides = ", x.strides));
}

// Spells the elements of a memref in row-major order.
class ElementPrinter {
 public:
  ElementPrinter(Printout& out, const Shaped& x, ElementType spelledAs)
      : out_(out), values_(x.elements), rank_(x.sizes.size()), spelledAs_(spelledAs) {
    if (!values_.type().is(kComplex)) return;
    parts_ = fromElements(values_.type().component(), {values_.size() * 2}, values_.type().component(), values_.data(),
                          values_.size() * 2);
    markWhere(parts_, loosened(values_.worstMark()),
              [&](int64_t at) { return values_.markAt(at / 2) != Mark::defined; });
  }

  void addAxis(size_t axis) {
    if (axis == rank_) return axis == static_cast<size_t>(values_.rank()) ? addScalar() : addVector(axis);
    out_.addText("[");
    for (int64_t i = 0; i < values_.shape()[axis]; ++i) {
      if (i > 0) out_.addText(concat(axis + 1 < rank_ ? ", \n" : ", ", std::string(axis + 1, ' ')));
      addAxis(axis + 1);
    }
    out_.addText("]");
  }

 private:
  // The library indents a vector's last item less than the others.
  void addVector(size_t axis) {
    const size_t inner = values_.rank() - axis - 1;
    const int64_t count = values_.shape()[axis];
    out_.addText("(");
    for (int64_t i = 0; i < count; ++i) {
      if (i > 0) out_.addText(", " + std::string(i + 1 < count ? 2 * inner : inner, ' '));
      inner == 0 ? addScalar() : addVector(axis + 1);
    }
    out_.addText(")");
  }

  void addScalar() {
    const int64_t at = next_++;
    if (values_.type().is(kReal)) return out_.addReal(values_, at);
    if (spelledAs_ == dtype::i8) return out_.addCharacter(values_, at);
    if (!parts_) return out_.addInteger(values_, at, spelledAs_ != dtype::index);
    out_.addText("(");
    out_.addReal(parts_, 2 * at);
    out_.addText(",");
    out_.addReal(parts_, 2 * at + 1);
    out_.addText(")");
  }

  Printout& out_;
  const Tensor& values_;
  Tensor parts_;  // of complex values
  size_t rank_;
  ElementType spelledAs_;
  int64_t next_ = 0;
};

const OpFacts& printing() {
  static const OpFacts facts = Fact::effects | Fact::printsValues;
  return facts;
}

// The library reads the first element of a memref that has none.
Utility printMemref(ir::Op site, ElementType type, bool isRanked) {
  const auto kernel = [=](Context& context, const Tensor& operand) {
    const Shaped x(context, site, operand);
    Printout out;
    addHeader(out, x, isRanked);
    out.addText(x.sizes.empty() ? " data = \n[" : " data = \n");
    if (x.elements.size() == 0) {
      out.addText(std::string(x.sizes.size(), '['));
      out.addAside(std::string(kOpenText));
      out.addText(std::string(x.sizes.size(), ']'));
    } else {
      ElementPrinter(out, x, type).addAxis(0);
    }
    out.addText(x.sizes.empty() ? "]\n" : "\n");
    out.send(context);
  };
  return {kernel, printing() | Fact::buffer, {type}, true};
}

Utility printShape(ir::Op site, ElementType type) {
  const auto kernel = [=](Context& context, const Tensor& operand) {
    Printout out;
    addHeader(out, Shaped(context, site, operand, false), false);
    out.addText("\n");
    out.send(context);
  };
  return {kernel, printing() | Fact::buffer, {type}, true};
}

// Only f32 and f64 have a tolerance, within which nothing that is not finite lies.
bool agree(const Tensor& actual, const Tensor& expected, int64_t at, ElementType type) {
  if (type.is(kInteger)) return math::areIdentical(actual, at, expected, at);
  const auto x = elementAt<Complex128>(actual, at);
  const auto y = elementAt<Complex128>(expected, at);
  if (type != dtype::f32 && type != dtype::f64) return x == y;
  const double tolerance = type == dtype::f32 ? 1e-6F : 1e-12;
  return std::isfinite(x.real()) && std::isfinite(y.real()) && std::abs(x - y) <= tolerance * std::abs(y);
}

// The number of elements that differ, or -1 if the layouts do.
Utility verifyMemref(ir::Op site, ElementType type) {
  const auto kernel = [=](Context& context, const Tensor& first, const Tensor& second) {
    const Shaped actual(context, site, first);
    const Shaped expected(context, site, second);
    if (actual.sizes != expected.sizes || actual.strides != expected.strides ||
        (!actual.sizes.empty() && actual.offset != expected.offset))
      return Tensor::scalar<int64_t>(-1);
    int64_t differing = 0;
    for (int64_t at = 0; at < actual.elements.size(); ++at)
      differing += agree(actual.elements, expected.elements, at, type) ? 0 : 1;
    Tensor count = Tensor::scalar(differing);
    addMark(count, loosened(std::max(actual.elements.worstMark(), expected.elements.worstMark())));
    return count;
  };
  return {kernel, Fact::buffer, {type, type}, true, 1};
}

Utility printNumber(ElementType type, bool isSigned) {
  const auto kernel = [=](Context& context, const Tensor& x) {
    Printout out;
    x.type().is(kReal) ? out.addReal(x, 0) : out.addInteger(x, 0, isSigned);
    out.send(context);
  };
  return {kernel, printing(), {type}};
}

Utility printText(const char* text) {
  const auto kernel = [=](Context& context) {
    Printout out;
    out.addText(text);
    out.send(context);
  };
  return {kernel, printing()};
}

Utility clock(ElementType type) {
  const auto kernel = [=] {
    Tensor time(type);
    time.markUnspecified();
    return time;
  };
  return {.kernel = kernel, .facts = Fact::effects, .resultCount = 1};
}

using Maker = std::function<Utility(ir::Op site)>;

std::map<std::string, Maker, std::less<>> makeTable() {
  std::map<std::string, Maker, std::less<>> table;
  const auto add = [&](std::string name, const Utility& utility) {
    table[std::move(name)] = [=](ir::Op) { return utility; };
  };
  add("printI64", printNumber(dtype::i64, true));
  add("printU64", printNumber(dtype::i64, false));
  add("printF16", printNumber(dtype::f16, true));
  add("printBF16", printNumber(dtype::bf16, true));
  add("printF32", printNumber(dtype::f32, true));
  add("printF64", printNumber(dtype::f64, true));
  add("printOpen", printText("( "));
  add("printClose", printText(" )"));
  add("printComma", printText(", "));
  add("printNewline", printText("\n"));
  add("printFlops", {[](const Tensor&) {}, Fact::effects, {dtype::f64}});  // a timing, for standard error
  add("rtclock", clock(dtype::f64));
  add("nanoTime", clock(dtype::i64));
  const std::map<std::string, ElementType> suffixes{{"I8", dtype::i8},     {"I16", dtype::i16},   {"I32", dtype::i32},
                                                    {"I64", dtype::i64},   {"Ind", dtype::index}, {"F16", dtype::f16},
                                                    {"BF16", dtype::bf16}, {"F32", dtype::f32},   {"F64", dtype::f64},
                                                    {"C32", dtype::c64},   {"C64", dtype::c128}};
  for (const auto& [suffix, type] : suffixes) {
    table["printMemref" + suffix] = [type](ir::Op site) { return printMemref(site, type, false); };
    table["printMemrefShape" + suffix] = [type](ir::Op site) { return printShape(site, type); };
    table["verifyMemRef" + suffix] = [type](ir::Op site) { return verifyMemref(site, type); };
    for (int rank = 0; rank <= 4; ++rank) {
      if (rank == 1 || type == dtype::f32)
        table[concat("printMemref", rank, "d", suffix)] = [type](ir::Op site) { return printMemref(site, type, true); };
    }
  }
  table["printMemrefVector4x4xf32"] = table["printMemref2dF32"];
  return table;
}

std::optional<Utility> utilityOf(ir::Function callee, ir::Op site) {
  if (!callee || callee.hasBody()) return std::nullopt;
  static const auto table = makeTable();
  std::string_view name = callee.symbol();
  if (constexpr std::string_view kPrefix = "_mlir_ciface_"; name.starts_with(kPrefix))
    name.remove_prefix(kPrefix.size());
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second(site));
}

}  // namespace

Kernel bindCall(OpView& op, ir::Function callee) {
  const std::optional<Utility> utility = utilityOf(callee, op.op());
  if (!utility) return {};
  bool fits = op.operandCount() == utility->arguments.size() && op.resultCount() == utility->resultCount;
  for (size_t i = 0; fits && i < op.operandCount(); ++i) {
    const Type& type = op.operandType(i);
    const ElementType due = utility->arguments[i];
    // A copy of a module, which is not verified again, may have had all its floats widened.
    const bool isWidened = ir::isExemptFromVerification(callee) && type.element.component() == dtype::f64;
    const bool isSame =
        type.element == due || (due.is(kInteger) && type.element.is(kInteger) && type.element.bits() == due.bits());
    fits = (isSame || isWidened) &&
           (utility->takesShaped ? type.form == Type::Form::buffer || type.form == Type::Form::tensor
                                 : type.form == Type::Form::scalar);
  }
  if (!fits) unsupported("@", callee.symbol(), " is declared with other types than it has in MLIR's runner utilities");
  return utility->kernel;
}

bool isUtility(ir::Function callee) { return utilityOf(callee, {}).has_value(); }

OpFacts factsOfCall(ir::Function callee) {
  const std::optional<Utility> utility = utilityOf(callee, {});
  return utility ? utility->facts : OpFacts();
}

}  // namespace assay::runner
