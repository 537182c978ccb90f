#include "harness/fuzz/generate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "interpreter/exec/program.h"
#include "interpreter/ir/module.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

constexpr int kMostSteps = 10;
constexpr int kMostAttempts = 100;
constexpr int64_t kMostElements = 512;

class Inspector : public Observer {
 public:
  explicit Inspector(bool specials) : specials_(specials) {}

  bool accepts = true;

 private:
  void onValue(ir::Value /*value*/, const Tensor& tensor) override {
    if (tensor.unspecified() || tensor.size() > kMostElements) accepts = false;
    if (specials_ || !tensor.type().is(kReal)) return;
    if (!std::ranges::all_of(toVector<double>(tensor), [](double x) { return std::isfinite(x); })) accepts = false;
  }

  bool specials_;
};

// Raises the program's error, if it has one.
bool isWellDefined(const std::string& text, bool specials) {
  const ir::Module module({"generated", text});
  const ir::Function entry = module.functions().front();
  Inspector inspector(specials);
  RunOptions options;
  options.observer = &inspector;
  const Tensors results = Program(builtinOps()).run(entry, inputsOf(entry), options);
  return inspector.accepts && std::ranges::none_of(results, &Tensor::unspecified);
}

}  // namespace

std::string pickOp(Random& random, std::string_view prefix, const std::vector<Family>& families, ElementType type) {
  std::vector<std::string> names;
  for (const Family& family : families) {
    for (const char* op : family.ops) {
      const OpRow* row = builtinOps().find(concat(prefix, op));
      if (row != nullptr && type.is(family.types & row->traits.types)) names.push_back(row->name);
    }
  }
  if (names.empty()) unsupported("no such op takes ", type);
  return random.pick(names);
}

Ints allAxes(int64_t rank) {
  Ints axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Shape withoutAxis(Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

Shape permuted(const Shape& shape, const Ints& permutation) {
  Shape result;
  for (const int64_t axis : permutation) result.push_back(shape[axis]);
  return result;
}

Tensors inputsOf(ir::Function generated) {
  Tensors inputs;
  for (const size_t i : inputPositions(builtinOps(), generated))
    inputs.push_back(ir::literalValue(generated.argumentAttribute(i, "assay.input")));
  return inputs;
}

std::string generateProgram(const Dialect& dialect, uint64_t seed, bool specials) {
  Random random(seed);
  Draft draft(random, dialect.constantOp, specials);
  Shape shape(random.pick({0, 1, 1, 2, 2, 2, 3, 4}));
  for (int64_t& extent : shape) extent = random.between(1, 4);
  draft.argument({random.pick(dialect.types), shape, random.chance(0.25)});
  int64_t steps = random.between(2, kMostSteps);
  for (int attempt = 0; attempt < kMostAttempts && steps > 0; ++attempt) {
    Draft longer = draft;
    try {
      random.pick(dialect.steps)(longer, draft.pick());
      const std::string text = longer.text();
      if (text == draft.text() || !isWellDefined(text, specials)) continue;
    } catch (const Error& error) {
      // Any other kind is a fault of the step or of the oracle, which must not pass unseen.
      if (error.kind == ErrorKind::runtime || error.kind == ErrorKind::unsupported) continue;
      throw Error(ErrorKind::internal, concat("the oracle refuses a generated program: ", error.summary()));
    }
    draft = std::move(longer);
    --steps;
  }
  return draft.text();
}

}  // namespace assay::fuzz
