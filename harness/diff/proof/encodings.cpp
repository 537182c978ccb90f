#include "harness/diff/proof/encodings.h"

#include <algorithm>
#include <array>

#include "interpreter/ir/terms.h"

namespace assay::proof {
namespace {

using Table = std::map<std::string, Encoding, std::less<>>;
using Unary = Word (*)(const Word&);
using Binary = Word (*)(const Word&, const Word&);

Encoding unary(Unary function) {
  return [function](const Application& in) { return Meaning{function(in.x)}; };
}

Encoding binary(Binary function) {
  return [function](const Application& in) { return Meaning{function(in.x, in.y)}; };
}

// It fails on a divisor of zero.
Encoding dividing(Binary function) {
  return [function](const Application& in) {
    return Meaning{.value = function(in.x, in.y), .fails = in.y == in.y.like(0)};
  };
}

Encoding reading(bool isSigned, Encoding encoding) {
  return [isSigned, encoding = std::move(encoding)](Application in) {
    in.x.isSigned = in.y.isSigned = isSigned;
    return encoding(in);
  };
}
Encoding asSigned(Encoding encoding) { return reading(true, std::move(encoding)); }
Encoding asUnsigned(Encoding encoding) { return reading(false, std::move(encoding)); }

Word add(const Word& x, const Word& y) { return x + y; }
Word subtract(const Word& x, const Word& y) { return x - y; }
Word multiply(const Word& x, const Word& y) { return x * y; }
Word quotient(const Word& x, const Word& y) { return x / y; }
Word remainder(const Word& x, const Word& y) { return x % y; }
Word bitAnd(const Word& x, const Word& y) { return x & y; }
Word bitOr(const Word& x, const Word& y) { return x | y; }
Word bitXor(const Word& x, const Word& y) { return x ^ y; }
Word maximum(const Word& x, const Word& y) { return choose(x < y, y, x); }
Word minimum(const Word& x, const Word& y) { return choose(x < y, x, y); }
Word squaredDifference(const Word& x, const Word& y) { return (x - y) * (x - y); }
Word invert(const Word& x) { return ~x; }
Word negate(const Word& x) { return -x; }
Word square(const Word& x) { return x * x; }
Word absolute(const Word& x) { return choose(x < x.like(0), -x, x); }
Word sign(const Word& x) { return choose(x < x.like(0), x.like(-1), choose(x == x.like(0), x, x.like(1))); }

Truth signsDiffer(const Word& x, const Word& y) { return (x ^ y) < x.like(0); }

Word floorQuotient(const Word& x, const Word& y) {
  return x / y - choose(x % y != x.like(0) && signsDiffer(x, y), x.like(1), x.like(0));
}

Word ceilingQuotient(const Word& x, const Word& y) {
  return x / y + choose(x % y != x.like(0) && !signsDiffer(x, y), x.like(1), x.like(0));
}

Word floorRemainder(const Word& x, const Word& y) {
  return x % y + choose(x % y != x.like(0) && signsDiffer(x, y), y, x.like(0));
}

Word populationCount(const Word& x) {
  Word count = x.like(0);
  for (int i = 0; i < x.bits; ++i) count = count + wordOf(x.bit(i)).resized(x.bits);
  return count;
}

template <bool Leading>
Word zeros(const Word& x) {
  Word count = x.like(x.bits);
  for (int i = x.bits - 1; i >= 0; --i) count = choose(x.bit(Leading ? x.bits - 1 - i : i), x.like(i), count);
  return count;
}

// In a width that holds both bounds.
Word clamped(const Word& x, int64_t low, std::optional<int64_t> high) {
  const Word wide = x.resized(x.bits + 8).asSigned();
  const Word raised = maximum(wide, wide.like(low));
  return (high ? minimum(raised, wide.like(*high)) : raised).resized(x.bits);
}

// The relations in the order of arith.cmpi's predicates.
constexpr std::array<std::string_view, 6> kRelations{"EQ", "NE", "LT", "LE", "GT", "GE"};

Meaning related(const Word& x, const Word& y, size_t relation) {
  return {wordOf(std::array{x == y, x != y, (x < y), x <= y, (x > y), x >= y}.at(relation))};
}

void addComparisons(Table& table, const std::array<const char*, 6>& names) {
  for (size_t i = 0; i < names.size(); ++i)
    table[names[i]] = [i](const Application& in) { return related(in.x, in.y, i); };
}

Meaning select(const Application& in) { return {choose(in.x.bit(0), in.y, in.z)}; }
Meaning resize(const Application& in) { return {in.x.resized(in.type.bits())}; }
Meaning cast(const Application& in) {
  return in.type.is(kBoolean) ? Meaning{wordOf(in.x != in.x.like(0))} : resize(in);
}

bool promises(ir::Op op, std::string_view flag) {
  const ir::Attribute flags = op.attribute("overflowFlags");
  return flags && flags.text().find(flag) != std::string::npos;
}

// Whether an `nsw` or `nuw` flag is broken. `loses` tells whether a reading of the operands loses bits.
Truth wraps(const Application& in, const std::function<Truth(const Word&, const Word&)>& loses) {
  return (promises(in.op, "nsw") ? loses(in.x.asSigned(), in.y.asSigned()) : Truth()) ||
         (promises(in.op, "nuw") ? loses(in.x.asUnsigned(), in.y.asUnsigned()) : Truth());
}

Encoding wrapping(Binary function) {
  return [function](const Application& in) {
    const int width = function == multiply ? 2 * in.x.bits : in.x.bits + 1;
    return Meaning{function(in.x, in.y), wraps(in, [&](const Word& x, const Word& y) {
                     return function(x.resized(width), y.resized(width)) != function(x, y).resized(width);
                   })};
  };
}

bool isExact(ir::Op op) { return op.attribute("isExact") && op.attribute("isExact").as<bool>(); }
Truth shiftsOut(const Word& amount) { return amount.asUnsigned() >= amount.like(amount.bits); }

Meaning shiftLeft(const Application& in) {
  return {in.x << in.y, shiftsOut(in.y) || wraps(in, [](const Word& x, const Word& y) { return x << y >> y != x; })};
}

Meaning shiftRight(const Application& in) {
  return {in.x >> in.y, shiftsOut(in.y) || (isExact(in.op) ? in.x >> in.y << in.y != in.x : Truth())};
}

Encoding strictlyDividing(Binary function) {
  return [function](const Application& in) {
    const Word lowest = in.x.like(1) << in.x.like(in.x.bits - 1);
    return Meaning{function(in.x, in.y), isExact(in.op) ? in.x % in.y != in.x.like(0) : Truth(), in.y == in.y.like(0),
                   in.x.isSigned ? in.x == lowest && in.y == in.y.like(-1) : Truth()};
  };
}

// The second result is what does not fit into the first.
Encoding extended(Binary function) {
  return [function](const Application& in) {
    if (in.result == 0) return Meaning{function(in.x, in.y)};
    const Word whole = function(in.x.resized(2 * in.x.bits), in.y.resized(2 * in.x.bits));
    return Meaning{(whole >> whole.like(in.x.bits)).resized(in.type.bits())};
  };
}

Meaning relatedSignless(const Application& in, size_t predicate) {
  return predicate < 6 ? related(in.x.asSigned(), in.y, predicate) : related(in.x.asUnsigned(), in.y, predicate - 4);
}

Meaning compareSignless(const Application& in) {
  return relatedSignless(in, in.op.attribute("predicate").as<int64_t>());
}

Meaning compareIndices(const Application& in) {
  static constexpr std::array<std::string_view, 10> kNames{"eq",  "ne",  "slt", "sle", "sgt",
                                                           "sge", "ult", "ule", "ugt", "uge"};
  const auto words = ir::bodyOf(in.op.attribute("pred"));
  return relatedSignless(in, std::ranges::find(kNames, words.back().text) - kNames.begin());
}

Meaning truncate(const Application& in) {
  const auto loses = [&](const Word& x, const Word& /*none*/) {
    return x.resized(in.type.bits()).resized(x.bits) != x;
  };
  return {in.x.resized(in.type.bits()), wraps(in, loses)};
}

Table upstreamOps() {
  return {{"arith.addi", wrapping(add)},
          {"arith.addui_extended", asUnsigned(extended(add))},
          {"arith.andi", binary(bitAnd)},
          {"arith.ceildivsi", asSigned(strictlyDividing(ceilingQuotient))},
          {"arith.ceildivui", asUnsigned(dividing(ceilingQuotient))},
          {"arith.cmpi", compareSignless},
          {"arith.divsi", asSigned(strictlyDividing(quotient))},
          {"arith.divui", asUnsigned(strictlyDividing(quotient))},
          {"arith.extsi", asSigned(resize)},
          {"arith.extui", asUnsigned(resize)},
          {"arith.floordivsi", asSigned(strictlyDividing(floorQuotient))},
          {"arith.index_cast", asSigned(resize)},
          {"arith.index_castui", asUnsigned(resize)},
          {"arith.maxsi", asSigned(binary(maximum))},
          {"arith.maxui", asUnsigned(binary(maximum))},
          {"arith.minsi", asSigned(binary(minimum))},
          {"arith.minui", asUnsigned(binary(minimum))},
          {"arith.muli", wrapping(multiply)},
          {"arith.mulsi_extended", asSigned(extended(multiply))},
          {"arith.mului_extended", asUnsigned(extended(multiply))},
          {"arith.ori", binary(bitOr)},
          {"arith.remsi", asSigned(dividing(remainder))},
          {"arith.remui", asUnsigned(dividing(remainder))},
          {"arith.select", select},
          {"arith.shli", shiftLeft},
          {"arith.shrsi", asSigned(shiftRight)},
          {"arith.shrui", asUnsigned(shiftRight)},
          {"arith.subi", wrapping(subtract)},
          {"arith.trunci", truncate},
          {"arith.xori", binary(bitXor)},
          {"math.absi", asSigned(unary(absolute))},
          {"math.ctlz", unary(zeros<true>)},
          {"math.ctpop", unary(populationCount)},
          {"math.cttz", unary(zeros<false>)}};
}

// Each means what an op of arith does.
void addIndex(Table& table) {
  static const std::map<std::string, std::string> kInArith{{"add", "addi"},
                                                           {"and", "andi"},
                                                           {"casts", "index_cast"},
                                                           {"castu", "index_castui"},
                                                           {"ceildivs", "ceildivsi"},
                                                           {"ceildivu", "ceildivui"},
                                                           {"divs", "divsi"},
                                                           {"divu", "divui"},
                                                           {"floordivs", "floordivsi"},
                                                           {"maxs", "maxsi"},
                                                           {"maxu", "maxui"},
                                                           {"mins", "minsi"},
                                                           {"minu", "minui"},
                                                           {"mul", "muli"},
                                                           {"or", "ori"},
                                                           {"rems", "remsi"},
                                                           {"remu", "remui"},
                                                           {"shl", "shli"},
                                                           {"shrs", "shrsi"},
                                                           {"shru", "shrui"},
                                                           {"sub", "subi"},
                                                           {"xor", "xori"}};
  for (const auto& [name, inArith] : kInArith) table["index." + name] = table.at("arith." + inArith);
  table["index.cmp"] = compareIndices;
}

// A result that its type cannot hold is poison.
Encoding fitting(Binary function) {
  return [function](const Application& in) {
    const auto wide = [&](const Word& x) { return x.resized(in.x.bits + 2); };
    return Meaning{function(in.x, in.y), function(wide(in.x), wide(in.y)) != wide(function(in.x, in.y))};
  };
}

void addTosa(Table& table) {
  table.insert(
      {{"tosa.abs", [](const Application& in) { return Meaning{absolute(in.x), absolute(in.x) < in.x.like(0)}; }},
       {"tosa.add", fitting(add)},
       {"tosa.bitwise_and", binary(bitAnd)},
       {"tosa.bitwise_not", unary(invert)},
       {"tosa.bitwise_or", binary(bitOr)},
       {"tosa.bitwise_xor", binary(bitXor)},
       {"tosa.equal", [](const Application& in) { return Meaning{wordOf(in.x == in.y)}; }},
       {"tosa.greater", [](const Application& in) { return Meaning{wordOf(in.x > in.y)}; }},
       {"tosa.greater_equal", [](const Application& in) { return Meaning{wordOf(in.x >= in.y)}; }},
       {"tosa.intdiv", strictlyDividing(quotient)},
       {"tosa.logical_and", binary(bitAnd)},
       {"tosa.logical_left_shift", shiftLeft},
       {"tosa.logical_not", unary(invert)},
       {"tosa.logical_or", binary(bitOr)},
       {"tosa.logical_right_shift", asUnsigned(shiftRight)},
       {"tosa.logical_xor", binary(bitXor)},
       {"tosa.maximum", binary(maximum)},
       {"tosa.minimum", binary(minimum)},
       {"tosa.select", select},
       {"tosa.sub", fitting(subtract)}});
}

Meaning compareHlo(const Application& in) {
  const auto direction = in.op.attribute("comparison_direction").as<std::string>();
  return related(in.x, in.y, std::ranges::find(kRelations, direction) - kRelations.begin());
}

void addHlo(Table& table) {
  const Table broadcasting{
      {"add", [](const Application& in) { return Meaning{in.type.is(kBoolean) ? in.x | in.y : in.x + in.y}; }},
      {"and", binary(bitAnd)},
      {"compare", compareHlo},
      {"divide", binary([](const Word& x, const Word& y) { return choose(y == y.like(0), x.like(-1), x / y); })},
      {"maximum", binary(maximum)},
      {"minimum", binary(minimum)},
      {"multiply", binary(multiply)},
      {"or", binary(bitOr)},
      {"remainder", binary([](const Word& x, const Word& y) { return choose(y == y.like(0), x, x % y); })},
      {"select", select},
      {"shift_left", binary([](const Word& x, const Word& y) { return x << y; })},
      {"shift_right_arithmetic", binary([](const Word& x, const Word& y) { return x.asSigned() >> y; })},
      {"shift_right_logical", binary([](const Word& x, const Word& y) { return x.asUnsigned() >> y; })},
      {"subtract", binary(subtract)},
      {"xor", binary(bitXor)}};
  Table all{{"abs", unary(absolute)},
            {"bitcast_convert", resize},
            {"clamp", [](const Application& in) { return Meaning{minimum(maximum(in.y, in.x), in.z)}; }},
            {"convert", cast},
            {"count_leading_zeros", unary(zeros<true>)},
            {"negate", unary(negate)},
            {"not", unary(invert)},
            {"popcnt", unary(populationCount)},
            {"sign", unary(sign)}};
  all.insert(broadcasting.begin(), broadcasting.end());
  for (const auto& [name, encoding] : all) table["stablehlo." + name] = table["mhlo." + name] = encoding;
  for (const auto& [name, encoding] : broadcasting) table["chlo.broadcast_" + name] = encoding;
}

// TensorFlow and TFLite shift by no less than 0 and no more than the width less one.
Word clampedLeftShift(const Word& x, const Word& y) { return x << clamped(y, 0, x.bits - 1); }
Word clampedRightShift(const Word& x, const Word& y) { return x >> clamped(y, 0, x.bits - 1); }

void addTf(Table& table) {
  table.insert({{"tf.Abs", unary(absolute)},
                {"tf.Add", binary(add)},
                {"tf.AddV2", binary(add)},
                {"tf.Bitcast", resize},
                {"tf.BitwiseAnd", binary(bitAnd)},
                {"tf.BitwiseOr", binary(bitOr)},
                {"tf.BitwiseXor", binary(bitXor)},
                {"tf.Cast", cast},
                {"tf.ClipByValue", [](const Application& in) { return Meaning{maximum(minimum(in.x, in.z), in.y)}; }},
                {"tf.Div", dividing(quotient)},
                {"tf.FloorDiv", dividing(floorQuotient)},
                {"tf.FloorMod", dividing(floorRemainder)},
                {"tf.Invert", unary(invert)},
                {"tf.LeftShift", binary(clampedLeftShift)},
                {"tf.LogicalAnd", binary(bitAnd)},
                {"tf.LogicalNot", unary(invert)},
                {"tf.LogicalOr", binary(bitOr)},
                {"tf.Maximum", binary(maximum)},
                {"tf.Minimum", binary(minimum)},
                {"tf.Mod", dividing(remainder)},
                {"tf.Mul", binary(multiply)},
                {"tf.Neg", unary(negate)},
                {"tf.PopulationCount",
                 unary([](const Word& x) { return populationCount(x.asUnsigned().resized(64)).resized(8); })},
                {"tf.Relu", unary([](const Word& x) { return clamped(x, 0, std::nullopt); })},
                {"tf.Relu6", unary([](const Word& x) { return clamped(x, 0, 6); })},
                {"tf.RightShift", binary(clampedRightShift)},
                {"tf.Select", select},
                {"tf.SelectV2", select},
                {"tf.Sign", unary(sign)},
                {"tf.Square", unary(square)},
                {"tf.SquaredDifference", binary(squaredDifference)},
                {"tf.Sub", binary(subtract)},
                {"tf.TruncateDiv", dividing(quotient)},
                {"tf.TruncateMod", dividing(remainder)}});
  addComparisons(table, {"tf.Equal", "tf.NotEqual", "tf.Less", "tf.LessEqual", "tf.Greater", "tf.GreaterEqual"});
}

Encoding activated(Encoding encoding) {
  return [encoding = std::move(encoding)](const Application& in) {
    Meaning meaning = encoding(in);
    const ir::Attribute fused = in.op.attribute("fused_activation_function");
    const std::string name = fused ? fused.as<std::string>() : "NONE";
    if (name == "RELU") meaning.value = clamped(meaning.value, 0, std::nullopt);
    if (name == "RELU6") meaning.value = clamped(meaning.value, 0, 6);
    if (name == "RELU_N1_TO_1") meaning.value = clamped(meaning.value, -1, 1);
    return meaning;
  };
}

void addTfl(Table& table) {
  table.insert({{"tfl.add", activated(binary(add))},
                {"tfl.bitwise_xor", binary(bitXor)},
                {"tfl.cast", cast},
                {"tfl.div", activated(dividing(quotient))},
                {"tfl.floor_div", dividing(floorQuotient)},
                {"tfl.floor_mod", dividing(floorRemainder)},
                {"tfl.logical_and", binary(bitAnd)},
                {"tfl.logical_not", unary(invert)},
                {"tfl.logical_or", binary(bitOr)},
                {"tfl.maximum", binary(maximum)},
                {"tfl.minimum", binary(minimum)},
                {"tfl.mul", activated(binary(multiply))},
                {"tfl.neg", unary(negate)},
                {"tfl.right_shift", binary(clampedRightShift)},
                {"tfl.select", select},
                {"tfl.select_v2", select},
                {"tfl.sign", unary(sign)},
                {"tfl.square", unary(square)},
                {"tfl.squared_difference", binary(squaredDifference)},
                {"tfl.sub", activated(binary(subtract))}});
  addComparisons(table,
                 {"tfl.equal", "tfl.not_equal", "tfl.less", "tfl.less_equal", "tfl.greater", "tfl.greater_equal"});
}

}  // namespace

const Table& encodings() {
  static const Table kTable = [] {
    Table table = upstreamOps();
    addHlo(table);
    addIndex(table);
    addTf(table);
    addTfl(table);
    addTosa(table);
    return table;
  }();
  return kTable;
}

Word combinedWords(Operation operation, ElementType type, const Word& x, const Word& y) {
  static constexpr std::array<Binary, 7> kFunctions{add, multiply, minimum, maximum, bitAnd, bitOr, bitXor};
  return operation == Operation::sum && type.is(kBoolean) ? x | y : kFunctions.at(static_cast<size_t>(operation))(x, y);
}

bool isEncoded(const ir::Attribute& attribute) {
  static constexpr std::array<std::string_view, 11> kNames{"Truncate",
                                                           "broadcast_dimensions",
                                                           "compare_type",
                                                           "comparison_direction",
                                                           "fused_activation_function",
                                                           "incompatible_shape_error",
                                                           "isExact",
                                                           "nan_mode",
                                                           "overflowFlags",
                                                           "pred",
                                                           "predicate"};
  return std::ranges::count(kNames, attribute.name()) > 0;
}

}  // namespace assay::proof
