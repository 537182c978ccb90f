#include "harness/fuzz/mutate.h"

#include <algorithm>

#include "harness/fuzz/edits.h"
#include "harness/fuzz/generate.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "harness/reduce/failure.h"
#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

constexpr int kMostCases = 25;
constexpr int kAttemptsPerCase = 8;
constexpr int64_t kMostOracleSteps = 100'000;

// Whether the value's fields say all that there is to its type.
bool describes(const Value& like, const Type& type) {
  if (type.form == Type::Form::scalar) return true;
  const std::string text = tensorTypeText(like.type().shape, type.element.name());
  return type.text.ends_with(text.substr(text.find('<')));
}

bool isLikeGenerated(const Value& like, const Dialect& dialect) {
  return like.form == dialect.form && !like.dynamic && std::ranges::count(dialect.types, like.element) > 0 &&
         elementCount(like.shape) > 0 && (like.rank() > 0 || like.form <= Type::Form::scalar);
}

// Writes a case into a draft again, op by op, with changes.
class Replay {
 public:
  Replay(const Stock& stock, const Specimen& specimen, Draft& draft)
      : stock_(stock), specimen_(specimen), draft_(draft), random_(draft.random()) {}

  // Returns whether anything was changed.
  bool run() {
    const ir::Function entry = specimen_.entry();
    for (const ir::Op other : entry.parent().regions()[0].blocks()[0].ops()) {
      if (other != entry) draft_.define(other);
    }
    for (const ir::Value argument : entry.regions()[0].blocks()[0].arguments()) addArgument(argument);
    const std::vector<ir::Op> line = specimen_.line();
    std::vector<ir::Op> targets = line;
    std::erase_if(targets, isConstant);
    if (!targets.empty() && random_.chance(0.25)) swapped_ = random_.pick(targets);
    if (!targets.empty() && random_.chance(0.4)) retuned_ = random_.pick(targets);
    for (const ir::Op op : line) addOp(op);
    for (const ir::Value result : specimen_.returned()) {
      const Value& value = values_.at(result.impl());
      if (!suitsSteps(value) || isUpstream()) draft_.keep(value);
    }
    return changed_;
  }

 private:
  bool isUpstream() const { return draft_.dialect().isUpstream; }
  bool mayBeConstant(const Value& like) const {
    return like.sample && like.form != Type::Form::buffer && !(isUpstream() && like.declared);
  }

  Value likeOf(ir::Value value) const {
    const Type& type = value.type();
    const Tensor tensor = specimen_.traced(value);
    const bool dynamic = type.shape && !type.shape->empty() && type.shape->front() == kDynamic;
    Value like{type.element, tensor ? tensor.shape() : Shape(), dynamic, -1, tensor, {}, type.form};
    if (!tensor || !describes(like, type) || (isUpstream() && !isLikeGenerated(like, draft_.dialect())))
      like.declared = ir::TypeSketch{.like = value};
    return like;
  }

  // Integers often steer an op, so that few others than its own will do.
  Tensor varied(const Tensor& tensor) {
    if (!varies_ || !tensor.type().is(kNumeric | kBoolean) || tensor.size() == 0 || random_.chance(0.3)) return tensor;
    changed_ = true;
    if (!tensor.type().is(kInteger) || random_.chance(0.3)) return draft_.drawn(tensor.type(), tensor.shape());
    Ints numbers = toVector<int64_t>(tensor);
    int64_t& number = numbers[random_.between(0, tensor.size() - 1)];
    number = random_.pick<int64_t>({0, 1, -1, number ^ 1, ~number});
    return fromVector(tensor.type(), tensor.shape(), numbers);
  }

  void addArgument(ir::Value argument) {
    const Value like = likeOf(argument);
    const Tensor input = varied(like.sample);
    const bool folds =
        random_.chance(constants_) && input.type().is(kNumeric | kBoolean | kString) && mayBeConstant(like);
    changed_ = changed_ || folds;
    values_[argument.impl()] = folds ? draft_.constantOf(input, like.form) : draft_.argumentOf(input, like);
  }

  void addOp(ir::Op op) {
    const Values made = rewritten(op);
    for (const ir::Value result : op.results()) values_[result.impl()] = made[result.position()];
  }

  Values rewritten(ir::Op op) {
    Values results;
    for (const ir::Value result : op.results()) results.push_back(likeOf(result));
    if (op.name() == draft_.dialect().constantOp && results.at(0).element.is(kNumeric | kBoolean) &&
        mayBeConstant(results[0]))
      return {draft_.constantOf(varied(results[0].sample), results[0].form)};
    Values operands;
    for (const ir::Value operand : op.operands()) operands.push_back(values_.at(operand.impl()));
    const std::string chosen = op == swapped_ ? stock_.otherName(op, random_) : std::string(op.name());
    const AttributeTexts texts = op == retuned_ ? stock_.otherAttributes(op, random_) : attributesOf(op);
    changed_ =
        changed_ || chosen != op.name() || (op == retuned_ && !std::ranges::is_permutation(texts, attributesOf(op)));
    ir::Attributes attributes;
    bool namesSymbol = false;
    for (const auto& [key, text] : texts) {
      attributes.push_back({key, ir::Printed{text}});
      namesSymbol = namesSymbol || text.find('@') != std::string::npos;
    }
    const auto isKnown = [](const Value& value) { return static_cast<bool>(value.sample); };
    if (isUpstream() || results.empty() || !op.regions().empty() || namesSymbol ||
        !std::ranges::all_of(operands, isKnown) || !std::ranges::all_of(results, isKnown)) {
      Values made = draft_.emitAll(chosen, operands, results, attributes, regionsOf(op));
      for (size_t i = 0; i < made.size(); ++i) made[i].sample = results[i].sample;
      return made;
    }
    std::vector<ir::TypeSketch> types;
    for (const Value& result : results) types.push_back(result.type());
    return draft_.applyAll(chosen, operands, types, attributes);
  }

  ir::Regions regionsOf(ir::Op op) const {
    ir::Regions regions;
    for (const ir::Region region : op.regions()) {
      regions.push_back({.original = region});
      for (const auto& [old, value] : values_) regions.back().captures.emplace_back(ir::Value(old), value.number);
    }
    return regions;
  }

  const Stock& stock_;
  const Specimen& specimen_;
  Draft& draft_;
  Random& random_;
  bool varies_ = random_.chance(0.5);
  double constants_ = random_.pick({0.0, 0.0, 0.5, 0.5, 1.0});  // the chance that an argument becomes one
  ir::Op swapped_;
  ir::Op retuned_;
  bool changed_ = false;
  std::map<void*, Value> values_;
};

std::optional<std::string> replayed(const Stock& stock, const Specimen& specimen, Random& random, bool specials) {
  Draft draft(random, stock.dialect(), specials, specimen.entry());
  bool changed = false;
  try {
    changed = Replay(stock, specimen, draft).run();
    if (!isWellDefined(draft)) return std::nullopt;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return std::nullopt;
  }
  const int size = draft.size();
  if (!changed || random.chance(0.3)) extend(draft, random.between(1, 2));
  return changed || draft.size() > size ? std::optional(draft.build().print()) : std::nullopt;
}

// Null if the oracle cannot run it.
std::unique_ptr<Specimen> specimenOf(const std::string& text, const std::optional<Tensors>& inputs, uint64_t seed) {
  const RunOptions options{.seed = seed, .maxSteps = kMostOracleSteps};
  try {
    return std::make_unique<Specimen>(
        text, inputs ? *inputs : anyInputs(findEntry(ir::load({"<case>", text}), ""), options), options);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return nullptr;
  }
}

}  // namespace

std::string mutantOf(const Stock& stock, uint64_t seed, bool specials) {
  Random random(seed);
  for (int tried = 0; tried < kMostCases; ++tried) {
    const Stock::Case& chosen = random.pick(stock.cases());
    const std::unique_ptr<Specimen> original = specimenOf(chosen.text, chosen.inputs, seed);
    for (int attempt = 0; original != nullptr && attempt < kAttemptsPerCase; ++attempt) {
      const bool edits = random.chance(stock.dialect().isUpstream ? 0.6 : 0.15);
      const std::optional<std::string> text = (edits ? edited : replayed)(stock, *original, random, specials);
      if (text) return concat("// A mutant of ", assay::quoted(chosen.origin), "\n", *text);
    }
  }
  unsupported("the cases have no mutant that is well defined");
}

}  // namespace assay::fuzz
