#include "harness/fuzz/mutate.h"

#include <algorithm>
#include <filesystem>

#include <re2/re2.h>

#include "harness/fuzz/generate.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "harness/reduce/specimen.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

constexpr int kMostAttempts = 200;
constexpr int kAttemptsPerCase = 8;
constexpr int64_t kMostOracleSteps = 100'000;

std::string signatureOf(ir::Op op) {
  std::string signature = concat(op.dialect(), op.results().size(), " ", op.regions().size());
  for (const ir::Value operand : op.operands()) {
    const Type& type = operand.type();
    signature += concat(" ", type.element, type.shape && type.shape->empty() ? "" : "[]");
  }
  for (const ir::Attribute& attribute : op.attributes()) signature += concat(" ", attribute.name());
  return signature;
}

Stock::Attributes attributesOf(ir::Op op) {
  Stock::Attributes attributes;
  for (const ir::Attribute& attribute : op.attributes()) attributes.emplace_back(attribute.name(), attribute.text());
  return attributes;
}

bool isPlainTensor(const Type* type) {
  return type->form == Type::Form::tensor && type->element.storage() != Storage::handle && !type->element.is(kOpaque);
}

// With one boolean flipped, or one whole number a little larger or smaller. The attribute may be of a dialect that
// nothing here knows, so its text is all that there is to change.
std::string nudged(std::string text, Random& random) {
  static const RE2 kWord(R"(\b(true|false|\d{1,9})\b)");
  std::vector<re2::StringPiece> words;
  re2::StringPiece rest(text);
  for (re2::StringPiece word; RE2::FindAndConsume(&rest, kWord, &word);) words.push_back(word);
  if (words.empty()) return text;
  const re2::StringPiece word = random.pick(words);
  const std::string other = word == "true" ? "false"
                            : word == "false"
                                ? "true"
                                : concat(std::abs(std::stoll(std::string(word)) + random.pick({-1, 1, 2})));
  return text.replace(word.data() - text.data(), word.size(), other);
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
      if (!suitsSteps(value)) draft_.keep(value);
    }
    return changed_;
  }

 private:
  Value likeOf(ir::Value value) const {
    const Type& type = value.type();
    const Tensor tensor = specimen_.traced(value);
    const bool dynamic = type.shape && !type.shape->empty() && type.shape->front() == kDynamic;
    Value like{type.element, tensor ? tensor.shape() : Shape(), dynamic, -1, tensor};
    if (!tensor || tensorTypeText(like.type().shape, type.element.name()) != type.text)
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
    const bool folds = random_.chance(constants_) && input.type().is(kNumeric | kBoolean | kString);
    changed_ = changed_ || folds;
    values_[argument.impl()] = folds ? draft_.constantOf(input) : draft_.argumentOf(input, like);
  }

  void addOp(ir::Op op) {
    const Values made = rewritten(op);
    for (const ir::Value result : op.results()) values_[result.impl()] = made[result.position()];
  }

  Values rewritten(ir::Op op) {
    Values results;
    for (const ir::Value result : op.results()) results.push_back(likeOf(result));
    if (op.name() == draft_.dialect().constantOp && results.at(0).element.is(kNumeric | kBoolean) && results[0].sample)
      return {draft_.constantOf(varied(results[0].sample))};
    Values operands;
    for (const ir::Value operand : op.operands()) operands.push_back(values_.at(operand.impl()));
    const std::string chosen = op == swapped_ ? otherName(op) : std::string(op.name());
    ir::Attributes attributes;
    bool namesSymbol = false;
    for (const auto& [key, text] : op == retuned_ ? otherAttributes(op) : attributesOf(op)) {
      attributes.push_back({key, ir::Printed{text}});
      namesSymbol = namesSymbol || text.find('@') != std::string::npos;
    }
    const auto isKnown = [](const Value& value) { return static_cast<bool>(value.sample); };
    if (results.empty() || !op.regions().empty() || namesSymbol || !std::ranges::all_of(operands, isKnown) ||
        !std::ranges::all_of(results, isKnown)) {
      Values made = draft_.emitAll(chosen, operands, results, attributes, regionsOf(op));
      for (size_t i = 0; i < made.size(); ++i) made[i].sample = results[i].sample;
      return made;
    }
    std::vector<ir::TypeSketch> types;
    for (const Value& result : results) types.push_back(result.type());
    return draft_.applyAll(chosen, operands, types, attributes);
  }

  std::string otherName(ir::Op op) {
    const std::vector<std::string> names = stock_.opsLike(op);
    if (names.empty()) return std::string(op.name());
    const std::string& other = random_.pick(names);
    changed_ = changed_ || other != op.name();
    return other;
  }

  Stock::Attributes otherAttributes(ir::Op op) {
    Stock::Attributes attributes = attributesOf(op);
    const Stock::Attributes elsewhere = stock_.attributesFor(op);
    if (!attributes.empty() && random_.chance(0.5)) {
      std::string& text = attributes[random_.between(0, std::ssize(attributes) - 1)].second;
      text = nudged(text, random_);
    } else if (!elsewhere.empty()) {
      const auto& taken = random_.pick(elsewhere);
      std::erase_if(attributes, [&](const auto& attribute) { return attribute.first == taken.first; });
      attributes.push_back(taken);
    }
    changed_ = changed_ || !std::ranges::is_permutation(attributes, attributesOf(op));
    return attributes;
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

}  // namespace

Stock::Stock(const std::vector<std::string>& files, const Dialect& dialect) : dialect_(dialect) {
  for (const std::string& file : files) {
    // A mutant of a known bug would only find it again.
    const std::filesystem::path whole = std::filesystem::absolute(file);
    if (std::ranges::count(whole, "engine_bugs") > 0) continue;
    const ir::Source source = ir::openFile(file);
    for (const ir::Source& part : ir::splitSource(source)) {
      try {
        const ir::Module module = ir::load(part);
        for (const ir::Function function : module.functions()) add(function);
      } catch (const Error& error) {
        if (error.kind == ErrorKind::internal) throw;
      }
    }
  }
  verify(!cases_.empty(), "--mutate: there is no case that holds its inputs and has an op of this dialect");
}

void Stock::add(ir::Function function) {
  const std::string_view dialect = std::string_view(dialect_.constantOp).substr(0, dialect_.constantOp.find('.'));
  const std::vector<ir::Op> ops = function.nestedOps();
  const std::vector<const Type*> arguments = function.argumentTypes();
  if (!function.isPublic() || function.regions()[0].blocks().size() != 1 || function.resultTypes().empty() ||
      std::ranges::count(ops, dialect, &ir::Op::dialect) == 0 || !std::ranges::all_of(arguments, isPlainTensor) ||
      !std::ranges::all_of(function.resultTypes(), isPlainTensor)) {
    return;
  }
  std::optional<Tensors> inputs = inputsInAttributes(function);
  if (!inputs || inputs->size() != arguments.size()) return;
  cases_.push_back(
      {concat(function.location().file, "::@", function.symbol()), ir::standaloneText(function), std::move(*inputs)});
  const auto note = [](auto& list, const auto& item) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  };
  for (const ir::Op op : ops) {
    if (isConstant(op)) continue;
    note(opsBySignature_[signatureOf(op)], std::string(op.name()));
    for (const auto& attribute : attributesOf(op)) note(attributesByOp_[std::string(op.name())], attribute);
  }
}

std::vector<std::string> Stock::opsLike(ir::Op op) const {
  const auto found = opsBySignature_.find(signatureOf(op));
  return found == opsBySignature_.end() ? std::vector<std::string>() : found->second;
}

Stock::Attributes Stock::attributesFor(ir::Op op) const {
  const auto found = attributesByOp_.find(op.name());
  return found == attributesByOp_.end() ? Attributes() : found->second;
}

std::string Stock::mutant(uint64_t seed, bool specials) const {
  Random random(seed);
  const Case* chosen = nullptr;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    if (attempt % kAttemptsPerCase == 0) chosen = &random.pick(cases_);
    std::optional<Specimen> specimen;
    std::optional<Draft> draft;
    bool changed = false;
    try {
      specimen.emplace(chosen->text, chosen->inputs, RunOptions{.maxSteps = kMostOracleSteps});
      changed = Replay(*this, *specimen, draft.emplace(random, dialect_, specials, specimen->entry())).run();
      if (!isWellDefined(*draft)) continue;
    } catch (const Error& error) {
      if (error.kind == ErrorKind::internal) throw;
      continue;
    }
    const int size = draft->size();
    if (!changed || random.chance(0.3)) extend(*draft, random.between(1, 2));
    if (changed || draft->size() > size)
      return concat("// A mutant of ", assay::quoted(chosen->origin), "\n", draft->build().print());
  }
  unsupported("the cases have no mutant that is well defined");
}

}  // namespace assay::fuzz
