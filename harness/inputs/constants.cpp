#include "harness/inputs/constants.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>
#include <unordered_set>

#include "interpreter/ir/affine.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

// Of a larger tensor, which is likely to be weights, only the ends are taken.
constexpr int64_t kMostListed = 32;
constexpr size_t kMostDifferences = 4;

// Where a sum of one input is zero, and its other numbers.
void addNumbers(const ir::AffineSum& sum, Ints& numbers) {
  numbers.insert(numbers.end(), {sum.constant, -sum.constant});
  if (sum.terms.size() == 1 && std::abs(sum.terms[0].factor) > 1)
    numbers.push_back(-sum.constant / sum.terms[0].factor);
  for (const ir::AffineSum::Compound& compound : sum.compounds) {
    for (const ir::AffineSum& side : compound.sides) addNumbers(side, numbers);
  }
}

// Of an affine map or an integer set; absent for any other attribute.
Tensor affineNumbersIn(const ir::Attribute& attribute) {
  const std::string text = attribute.kind() == ir::Attribute::Kind::dialect ? attribute.text() : "";
  const bool isSet = text.starts_with("affine_set<");
  if (!isSet && !text.starts_with("affine_map<")) return {};
  const ir::AffineMap map = isSet ? ir::IntegerSet(attribute).constraints : ir::AffineMap(attribute);
  Ints numbers;
  for (const ir::AffineSum& sum : map.results) addNumbers(sum, numbers);
  return fromVector(dtype::i64, numbers);
}

struct Literals {
  explicit Literals(const Dataflow& flow) {
    std::unordered_set<const void*> seen;
    for (const Dataflow::Instance& instance : flow.instances()) {
      if (!seen.insert(instance.op.impl()).second) continue;
      for (const ir::Attribute& attribute : instance.op.attributes()) {
        if (!seen.insert(attribute.impl()).second) continue;
        add(literalIn(attribute));
        add(affineNumbersIn(attribute));
        // Bufferization moves constants to globals.
        const bool namesGlobal = instance.facts.is(Fact::buffer) && attribute.kind() == ir::Attribute::Kind::symbol;
        const ir::Op global = namesGlobal ? instance.op.lookup(attribute) : ir::Op();
        if (global && global.attribute("initial_value")) add(literalIn(global.attribute("initial_value")));
      }
    }
  }

  void add(const Tensor& literal) {
    if (!literal) return;
    const int64_t size = literal.size();
    if (size > kMostListed && literal.type().isPlain()) tables.push_back(literal);
    for (int64_t i = 0; i<size; i += size> kMostListed ? size - 1 : 1) {
      if (literal.type().is(kString)) strings.insert(literal.elements<std::string>()[i]);
      if (literal.type().is(kInteger) && literal.type().isPlain()) integers.insert(elementAt<int64_t>(literal, i));
      if (literal.type().is(kReal) && std::isfinite(elementAt<double>(literal, i)))
        reals.insert(elementAt<double>(literal, i));
    }
  }

  std::set<double> reals;
  std::set<int64_t> integers;
  std::set<std::string> strings;
  Tensors tables;
};

template <class T>
void addChangedFirst(std::vector<T>& list, const std::set<T>& before, const std::set<T>& after) {
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(list));
  std::ranges::set_intersection(before, after, std::back_inserter(list));
}

// The first few positions at which they differ, along each axis.
Ints differingIndices(const Tensor& a, const Tensor& b) {
  Ints indices;
  if (a.type() != b.type() || a.shape() != b.shape() || std::memcmp(a.data(), b.data(), a.byteSize()) == 0) return {};
  const int width = a.type().bytes();
  for (int64_t i = 0; i < a.size() && indices.size() < kMostDifferences * a.shape().size(); ++i) {
    const auto at = [&](const Tensor& table) { return static_cast<const char*>(table.data()) + i * width; };
    if (std::memcmp(at(a), at(b), width) == 0) continue;
    for (int64_t stride = a.size(); const int64_t extent : a.shape())
      indices.push_back(i / (stride /= extent) % extent);
  }
  return indices;
}

Tensor numbersIn(const ir::Attribute& list) {
  try {
    return fromVector(dtype::i64, list.as<Ints>());
  } catch (const Error&) {
    return fromVector(dtype::f64, list.as<std::vector<double>>());
  }
}

}  // namespace

Tensor literalIn(const ir::Attribute& attribute) {
  using Kind = ir::Attribute::Kind;
  const Kind kind = attribute.kind();
  try {
    if (kind == Kind::list) return numbersIn(attribute);
    const bool isLiteral =
        kind == Kind::elements || kind == Kind::integer || kind == Kind::real || kind == Kind::string;
    return isLiteral ? attribute.as<Tensor>() : Tensor();
  } catch (const Error&) {
    return {};
  }
}

Constants::Constants(const Dataflow& before, const Dataflow& after) {
  const Literals was(before);
  const Literals is(after);
  for (size_t i = 0; i < was.tables.size() && i < is.tables.size() && integers.size() < kMostListed; ++i)
    std::ranges::copy(differingIndices(was.tables[i], is.tables[i]), std::back_inserter(integers));
  std::ranges::set_symmetric_difference(was.reals, is.reals, std::inserter(changedReals, changedReals.end()));
  addChangedFirst(reals, was.reals, is.reals);
  addChangedFirst(integers, was.integers, is.integers);
  addChangedFirst(strings, was.strings, is.strings);
}

double Constants::gapAround(double x) const {
  double gap = x == 0 ? 1 : std::abs(x);
  for (const double other : reals) {
    if (std::abs(other - x) > std::abs(x) * 0x1p-22) gap = std::min(gap, std::abs(other - x));
  }
  return gap;
}

}  // namespace assay
