// Holds each op's encoding for the solver to its kernel: on every operand at small widths, and on corners at large.
#include "harness/diff/proof/encodings.h"

#include <gtest/gtest.h>

#include "harness/diff/proof/formula.h"
#include "harness/diff/proof/patterns.h"
#include "harness/diff/proof/solver.h"
#include "harness/inputs/random.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/value/marks.h"

namespace assay::proof {
namespace {

using Names = std::vector<std::string>;

const Names kTypes{"i1", "i4", "ui4", "i8", "ui8", "i16", "ui16", "i32", "ui32", "i64", "ui64", "index"};
constexpr int kBitsTriedWhole = 8;
constexpr int kRandomPoints = 12;

bool has(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

Names attributesOf(std::string_view name) {
  Names all;
  if (name == "arith.cmpi") {
    for (int i = 0; i < 10; ++i) all.push_back(concat("predicate = ", i, " : i64"));
  } else if (name == "index.cmp") {
    for (const char* predicate : {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
      all.push_back(concat("pred = #index<cmp_predicate ", predicate, ">"));
  } else if (name.ends_with("compare")) {
    for (const char* direction : {"EQ", "NE", "LT", "LE", "GT", "GE"})
      all.push_back(concat("comparison_direction = #stablehlo<comparison_direction ", direction, ">"));
  } else if (has(name, {"arith.addi", "arith.subi", "arith.muli", "arith.shli", "arith.trunci"})) {
    for (const char* flags : {"none", "nsw", "nuw", "nsw, nuw"})
      all.push_back(concat("overflowFlags = #arith.overflow<", flags, ">"));
  } else if (has(name, {"arith.div", "arith.shr"})) {
    all = {"", "isExact"};
  } else if (has(name, {"tfl.add", "tfl.sub", "tfl.mul", "tfl.div"})) {
    for (const char* fused : {"NONE", "RELU", "RELU6", "RELU_N1_TO_1"})
      all.push_back(concat("fused_activation_function = \"", fused, "\""));
  }
  return all.empty() ? Names{""} : all;
}

struct Signature {
  Names operands;
  Names results;
};

// The verifier says which of these the op takes.
std::vector<Signature> signaturesOf(std::string_view name, const std::string& type) {
  if (has(name, {"index_cast", "index.cast"})) return {{{type}, {"index"}}, {{"index"}, {type}}};
  if (has(name, {"arith.ext", "trunci", ".cast", ".Cast", ".Bitcast", "convert"})) {
    std::vector<Signature> casts;
    for (const std::string& to : kTypes) casts.push_back({{type}, {to}});
    return casts;
  }
  if (has(name, {"select", "Select"})) return {{{"i1", type, type}, {type}}};
  if (has(name, {"clamp", "Clip"})) return {{{type, type, type}, {type}}};
  if (has(name, {"_extended"})) return {{{type, type}, {type, name == "arith.addui_extended" ? "i1" : type}}};
  if (name == "tf.PopulationCount") return {{{type}, {"ui8"}}};
  if (builtinOps().find(name)->facts.is(Fact::comparison)) return {{{type, type}, {"i1"}}};
  return {{{type}, {type}}, {{type, type}, {type}}};
}

std::string programOf(std::string_view name, const std::string& attributes, const Signature& signature) {
  const auto held = [&](const std::string& type) { return name.starts_with("index.") ? type : "tensor<" + type + ">"; };
  std::string arguments, operands, operandTypes, results, resultTypes;
  for (size_t i = 0; i < signature.operands.size(); ++i) {
    const char* comma = i == 0 ? "" : ", ";
    arguments += concat(comma, "%x", i, ": ", held(signature.operands[i]));
    operands += concat(comma, "%x", i);
    operandTypes += concat(comma, held(signature.operands[i]));
  }
  for (size_t i = 0; i < signature.results.size(); ++i) {
    results += concat(i == 0 ? "" : ", ", "%r", i);
    resultTypes += concat(i == 0 ? "" : ", ", held(signature.results[i]));
  }
  return concat("func.func @main(", arguments, ") -> (", resultTypes, ") {\n  ", results, " = \"", name, "\"(",
                operands, ") {", attributes, "} : (", operandTypes, ") -> (", resultTypes, ")\n  return ", results,
                " : ", resultTypes, "\n}\n");
}

Patterns cornersOf(int bits) {
  const uint64_t lowest = uint64_t{1} << (bits - 1);
  Patterns corners{
      0, 1, ~uint64_t{0}, lowest, lowest - 1, static_cast<uint64_t>(bits), static_cast<uint64_t>(bits - 1)};
  for (uint64_t& corner : corners) corner = math::zeroExtended(corner, bits);
  return corners;
}

std::set<Patterns> pointsOf(const std::vector<const Type*>& types, Random& random) {
  int bits = 0;
  for (const Type* type : types) bits += type->element.bits();
  std::set<Patterns> points{{}};
  for (const Type* type : types) {
    std::set<Patterns> longer;
    const Patterns values =
        bits <= kBitsTriedWhole ? everyPattern(type->element, false) : cornersOf(type->element.bits());
    for (Patterns point : points) {
      point.emplace_back();
      for (const uint64_t value : values) point.back() = value, longer.insert(point);
    }
    points = std::move(longer);
  }
  for (int i = 0; i < kRandomPoints; ++i) {
    Patterns point;
    for (const Type* type : types) {
      const int64_t value = static_cast<int64_t>(random.bits()) >> random.between(64 - type->element.bits(), 63);
      point.push_back(math::zeroExtended(value, type->element.bits()));
    }
    points.insert(point);
  }
  return points;
}

// What the kernel does on some operands, as a statement about their terms.
class Witness {
 public:
  Witness(ir::Function function, StepRunner& runner)
      : function_(function), step_(runner.codeOf(function).body.blocks[0].steps[0]) {}

  // `poisoned` is the position of an operand, or none of them. False if the op does not take these types.
  bool add(const Patterns& point, size_t poisoned) {
    Tensors inputs;
    std::vector<Term> operands;
    for (const Type* type : function_.argumentTypes()) {
      const size_t i = inputs.size();
      inputs.push_back(fromPatterns(type->element, {}, {point[i]}));
      if (i == poisoned) inputs[i].setMarks(Mark::poison);
      operands.push_back(terms_.constant(type->element, point[i], inputs[i].worstMark()));
    }
    Tensors results(function_.resultTypes().size());
    bool isOptional = false;
    try {
      results = program_.run(function_, inputs, {});
    } catch (const Error& error) {
      if (error.kind != ErrorKind::runtime && error.kind != ErrorKind::undefined) return false;
      isOptional = error.isOptional;
    }
    for (size_t i = 0; i < results.size(); ++i) {
      roots_.push_back(terms_.application(step_, i, operands));
      seen_.push_back({results[i], isOptional, poisoned < point.size()});
    }
    return true;
  }

  // Whether the encoding says otherwise anywhere.
  std::string faults() const {
    const Formula formula(terms_, roots_);
    std::vector<Truth> faults;
    for (size_t i = 0; i < roots_.size(); ++i) {
      const Formula::Element* element = formula.find(roots_[i]);
      if (element == nullptr) return " true ";
      const auto& [result, isOptional, hasPoison] = seen_[i];
      if (!result) {
        faults.push_back(isOptional ? element->mustFail || !element->mayFail : !element->mustFail);
        continue;
      }
      faults.push_back(hasPoison ? element->mustFail : element->mayFail);
      const Truth differs = element->value != element->value.like(static_cast<int64_t>(patternsOf(result)[0]));
      faults.push_back(result.worstMark() == Mark::poison ? !element->isPoison
                       : result.unspecified()             ? Truth{"true"}
                                                          : element->isPoison || differs);
    }
    return formula.assertion(faults, {});
  }

 private:
  struct Seen {
    Tensor result;  // absent if it failed
    bool isOptional;
    bool hasPoison;
  };

  ir::Function function_;
  Step& step_;
  Program program_{builtinOps()};
  Terms terms_{Grain::elements};
  std::vector<Term> roots_;
  std::vector<Seen> seen_;
};

// Empty if the op does not take the signature, or is not elementwise with it.
std::string faultsOf(const std::string& text, Random& random) {
  std::optional<ir::Module> module;
  StepRunner runner({});
  std::optional<Witness> witness;
  try {
    module = ir::load({"<op>", text});
    witness.emplace(module->functions()[0], runner);
  } catch (const Error&) {
    return "";
  }
  const ir::Function function = module->functions()[0];
  const Flow flow = factsOf(builtinOps(), function.regions()[0].blocks()[0].ops()[0]).flow;
  if (flow != Flow::elementwise && flow != Flow::select) return "";
  // A proof takes an op only once it has run on ones, and then trusts the encoding for all other operands.
  if (!witness->add(Patterns(function.argumentTypes().size(), 1), SIZE_MAX)) return "";
  for (const Patterns& point : pointsOf(function.argumentTypes(), random)) {
    EXPECT_TRUE(witness->add(point, SIZE_MAX)) << text;
    if (random.chance(0.2)) witness->add(point, random.between(0, std::ssize(point) - 1));
  }
  return witness->faults();
}

class Encodings : public testing::TestWithParam<const char*> {};

TEST_P(Encodings, AgreeWithTheKernels) {
  for (const auto& [name, encoding] : encodings()) {
    if (!name.starts_with(GetParam())) continue;
    ASSERT_NE(builtinOps().find(name), nullptr) << name;
    Random random(1);
    std::string faults;
    for (const std::string& attributes : attributesOf(name)) {
      std::string covered;
      for (const std::string& type : kTypes) {
        for (const Signature& signature : signaturesOf(name, type))
          covered += faultsOf(programOf(name, attributes, signature), random);
      }
      EXPECT_NE(covered, "") << name << " {" << attributes << "} was held to its kernel on no type";
      faults += covered;
    }
    EXPECT_EQ(askSolver(concat("(assert (or false ", faults, "))(check-sat-using simplify)"), {}).kind,
              Answer::Kind::unsatisfiable)
        << name;
  }
}

constexpr std::array kDialects{"arith.", "chlo.", "index.", "math.", "mhlo.", "stablehlo.", "tf.", "tfl.", "tosa."};
INSTANTIATE_TEST_SUITE_P(Dialects, Encodings, testing::ValuesIn(kDialects));

TEST(Encoded, OpsAreAllInADialectThatIsTested) {
  for (const auto& entry : encodings())
    EXPECT_TRUE(std::ranges::any_of(kDialects, [&](const char* prefix) { return entry.first.starts_with(prefix); }))
        << entry.first;
}

}  // namespace
}  // namespace assay::proof
