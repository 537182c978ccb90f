// The machinery under the ops: conversions, literals, .npy files, bytecode, marks and limits.
#include <cmath>
#include <cstring>
#include <random>

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/Support/Base64.h>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

using namespace std::string_literals;

constexpr std::array kSmallFloats{"f16",        "bf16",          "f8E5M2", "f8E4M3",   "f8E4M3FN", "f8E5M2FNUZ",
                                  "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E3M4", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"};

// From mlir-opt 22 --emit-bytecode: @main applies tf.Neg to a tensor<2xi32>.
constexpr const char* kBytecode =
    "TUzvUg1NTElSMjIuMS44AAEfBwEFCQkBAw8DBQcTBQMVAxkHBwEHBwsLAQcTFw8CIx8NAwUNGwMJBQUDAQMBAQICBEkFAVABAQcE"
    "OQMBBQNQAQMHBCUDBQsDAQAHBgEDAQMBBQQBAwMGAwEFAQBfDwsJDw8HCxFidWlsdGluAGZ1bmMAdGYAbW9kdWxlAHJldHVybgBO"
    "ZWcAbWFpbgAIFwUFAQENAQMBAQUB";

ElementType named(std::string_view name) { return ElementType::named(name).value(); }

std::string bytesOf(const Tensor& tensor) { return {static_cast<const char*>(tensor.data()), tensor.byteSize()}; }

std::string converted(std::string_view literal, ElementType type) {
  return literalText(convert(ir::parseLiteral(literal), type));
}

// Every bit pattern can occur, NaNs with payloads and subnormals among them.
Tensor randomTensor(ElementType type, std::mt19937_64& random) {
  Shape shape(random() % 4);
  for (int64_t& extent : shape) extent = static_cast<int64_t>(random() % 5);
  Tensor tensor(type.is(kInteger | kBoolean) && type.bits() < 8 ? dtype::i8 : type, shape);
  if (type == dtype::string) {
    for (std::string& element : tensor.mutableElements<std::string>()) {
      while (random() % 4 != 0) element += static_cast<char>(random());
    }
    return tensor;
  }
  auto* bytes = static_cast<uint8_t*>(tensor.mutableData());
  for (size_t i = 0; i < tensor.byteSize(); ++i) bytes[i] = random() % (1U << std::min(type.bits(), 8));
  return convert(tensor, type);
}

std::string npy(char version, const std::string& descr, const std::string& shape, const std::string& data,
                const std::string& fortran = "False") {
  const std::string header =
      concat("{'descr': '", descr, "', 'fortran_order': ", fortran, ", 'shape': ", shape, ", }\n");
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, 0) +
         header + data;
}

std::string decoded(const std::string& bytes) { return literalText(decodeNpy(bytes)); }

Tensors run(std::string_view text, Tensors inputs = {}, RunOptions options = {}) {
  const ir::Module module = ir::load({"test.mlir", text});
  return Program(builtinOps()).run(module.functions().at(0), std::move(inputs), std::move(options));
}

ErrorKind kindOfError(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind;
  }
  return ErrorKind::internal;
}

TEST(Convert, RoundsOnce) {
  // Each lies just above a tie, and would fall on it in an intermediate type.
  EXPECT_EQ(elementAt<double>(fromScalar(dtype::f16, 1 + 0x1p-11 + 0x1p-40), 0), 1 + 0x1p-10);
  EXPECT_EQ(elementAt<double>(fromScalar(dtype::bf16, 1 + 0x1p-8 + 0x1p-40), 0), 1 + 0x1p-7);
  EXPECT_EQ(elementAt<double>(fromScalar(dtype::f32, (int64_t{1} << 60) + (int64_t{1} << 36) + 1), 0), 0x1p60 + 0x1p37);
  EXPECT_EQ(elementAt<double>(fromScalar(dtype::bf16, (uint64_t{1} << 63) + (uint64_t{1} << 55) + 1), 0),
            0x1p63 + 0x1p56);
}

TEST(Convert, NarrowsFloatsAsLlvmDoesAtAndAroundEveryTie) {
  for (const char* name : kSmallFloats) {
    const ElementType type = named(name);
    const auto valueOf = [&](int bits) {
      return llvm::APFloat(type.semantics(), llvm::APInt(type.bits(), bits)).convertToDouble();
    };
    for (int bits = 0; bits + 1 < 1 << (type.bits() - 1); bits += type.bits() > 8 ? 37 : 1) {
      const double tie = (valueOf(bits) + valueOf(bits + 1)) / 2;
      if (!std::isfinite(tie)) continue;
      for (const double value : {tie, -tie, std::nextafter(tie, 0), std::nextafter(tie, HUGE_VAL)}) {
        llvm::APFloat want(value);
        bool inexact = false;
        want.convert(type.semantics(), llvm::APFloat::rmNearestTiesToEven, &inexact);
        ASSERT_EQ(elementAt<double>(fromScalar(type, value), 0), want.convertToDouble()) << name << " " << value;
      }
    }
  }
}

TEST(Convert, IntegersWrapAndFloatsSaturate) {
  EXPECT_EQ(converted("dense<[7, 8, -9]> : tensor<3xi32>", ElementType::integer(4, true)),
            "dense<[7, -8, 7]> : tensor<3xi4>");
  EXPECT_EQ(converted("dense<-1> : tensor<i8>", dtype::u64), "dense<18446744073709551615> : tensor<ui64>");
  EXPECT_EQ(converted("dense<[-1.9, 1.0e9, -1.0e9, 0x7FC00000]> : tensor<4xf32>", dtype::i8),
            "dense<[-1, 127, -128, 0]> : tensor<4xi8>");
  EXPECT_EQ(converted("dense<[256, 0]> : tensor<2xi32>", dtype::i1), "dense<[true, false]> : tensor<2xi1>");
  EXPECT_EQ(converted("dense<[65519.0, 65520.0]> : tensor<2xf32>", dtype::f16),
            "dense<[65504.0, 0x7C00]> : tensor<2xf16>");
}

TEST(Literals, ReadBackExactly) {
  std::vector types{dtype::i1,
                    dtype::i8,
                    dtype::i32,
                    dtype::i64,
                    dtype::index,
                    dtype::u8,
                    dtype::u64,
                    dtype::f32,
                    dtype::f64,
                    dtype::c64,
                    dtype::c128,
                    dtype::string,
                    named("f8E8M0FNU"),
                    ElementType::integer(2, true),
                    ElementType::integer(4, false)};
  for (const char* name : kSmallFloats) types.push_back(named(name));
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const ElementType type : types) {
    for (int round = 0; round < 40; ++round) {
      const Tensor tensor = randomTensor(type, random);
      const std::string text = literalText(tensor);
      const Tensor read = ir::parseLiteral(text);
      ASSERT_TRUE(read.type() == type && read.shape() == tensor.shape()) << text;
      ASSERT_TRUE(type == dtype::string
                      ? std::ranges::equal(read.elements<std::string>(), tensor.elements<std::string>())
                      : bytesOf(read) == bytesOf(tensor))
          << text;
    }
  }
}

TEST(Npy, ReadsEveryVersionAndOrder) {
  for (const char version : {1, 2, 3})
    EXPECT_EQ(decoded(npy(version, "<i2", "(2,)", "\1\0\0\1"s)), "dense<[1, 256]> : tensor<2xi16>");
  EXPECT_EQ(decoded(npy(1, ">i2", "(2,)", "\1\0\0\1"s)), "dense<[256, 1]> : tensor<2xi16>");
  EXPECT_EQ(decoded(npy(1, ">c8", "()", "\x3F\x80\0\0\x40\0\0\0"s)), "dense<(1.0,2.0)> : tensor<complex<f32>>");
  EXPECT_EQ(decoded(npy(1, "|u1", "(2, 3)", "\1\4\2\5\3\6", "True")),
            "dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xui8>");
  EXPECT_EQ(decoded(npy(1, "|S2", "(2,)", "a\0bc"s)), R"(dense<["a", "bc"]> : tensor<2x!tf_type.string>)");
  const Tensor unicode = decodeNpy(npy(1, ">U2", "()", "\0\0\0\xE9\0\0\0\0"s));
  EXPECT_EQ(unicode.elements<std::string>()[0], "\xC3\xA9");
}

TEST(Npy, ReadsBackWhatItWrites) {
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (const ElementType type : {dtype::i1, dtype::i8, dtype::u32, dtype::i64, dtype::f16, dtype::bf16, dtype::c128}) {
    for (int round = 0; round < 10; ++round) {
      const Tensor tensor = randomTensor(type, random);
      EXPECT_EQ(literalText(adoptElementType(decodeNpy(encodeNpy(tensor)), type)), literalText(tensor));
    }
  }
}

TEST(Npy, RefusesWhatIsDamaged) {
  const std::string whole = npy(2, "<i2", "(2,)", "abcd");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_EQ(kindOfError([&] { decodeNpy(whole.substr(0, size)); }), ErrorKind::invalid) << size;
  for (const std::string& bytes : {whole + "e", npy(4, "<i2", "()", "ab"), npy(1, "|O", "()", ""),
                                   npy(1, "<i2", "(-1,)", ""), npy(1, "<i2", "(99999999999,)", "ab")})
    EXPECT_EQ(kindOfError([&] { decodeNpy(bytes); }), ErrorKind::invalid) << bytes;
}

TEST(Bytecode, RunsAndIsRefusedWhenCutShort) {
  std::vector<char> bytes;
  llvm::cantFail(llvm::decodeBase64(kBytecode, bytes));
  const Tensor input = ir::parseLiteral("dense<[1, -2]> : tensor<2xi32>");
  EXPECT_EQ(literalText(run({bytes.data(), bytes.size()}, {input})[0]), "dense<[-1, 2]> : tensor<2xi32>");
  for (size_t size = 4; size < bytes.size(); size += 7)
    EXPECT_EQ(kindOfError([&] { run({bytes.data(), size}, {input}); }), ErrorKind::invalid) << size;
}

TEST(Marks, SpreadToWhatDependsOnThemAndNoFurther) {
  const Tensors results = run(R"(
    !f = tensor<f32>
    !r = tensor<!tf_type.resource>
    func.func @main() -> (!f, !f, !f, !f) {
      %shape = arith.constant dense<> : tensor<0xi32>
      %one = arith.constant dense<1.0> : !f
      %draw = "tf.RandomUniform"(%shape) : (tensor<0xi32>) -> !f
      %both:2 = func.call @pair(%draw, %one) : (!f, !f) -> (!f, !f)
      %variable = "tf.VarHandleOp"() {shared_name = "v"} : () -> !r
      "tf.AssignVariableOp"(%variable, %draw) : (!r, !f) -> ()
      %read = "tf.ReadVariableOp"(%variable) : (!r) -> !f
      %seeded = "tf.RandomUniform"(%shape) {seed = 1 : i64, seed2 = 2 : i64} : (tensor<0xi32>) -> !f
      return %both#0, %read, %both#1, %seeded : !f, !f, !f, !f
    }
    func.func @pair(%x: !f, %y: !f) -> (!f, !f) {
      %sum = "tf.AddV2"(%x, %y) : (!f, !f) -> !f
      return %sum, %y : !f, !f
    })");
  EXPECT_TRUE(results[0].unspecified());
  EXPECT_TRUE(results[1].unspecified());
  EXPECT_FALSE(results[2].unspecified());
  EXPECT_FALSE(results[3].unspecified());
}

TEST(Limits, RefuseATensorBeforeItIsMade) {
  EXPECT_EQ(kindOfError([] { Tensor::uninitialized(dtype::i8, {tensorLimits().bytes + 1}); }), ErrorKind::limit);
  EXPECT_EQ(kindOfError([] { Tensor::uninitialized(dtype::f64, {1LL << 32, 1LL << 32}); }), ErrorKind::limit);
  EXPECT_EQ(kindOfError([] { ir::parseLiteral("dense<0> : tensor<1000000x1000000xi8>"); }), ErrorKind::limit);
  EXPECT_EQ(Tensor(dtype::i8, Shape(tensorLimits().rank, 1)).size(), 1);
  EXPECT_EQ(kindOfError([] { Tensor::uninitialized(dtype::i8, Shape(tensorLimits().rank + 1, 1)); }), ErrorKind::limit);
}

TEST(Limits, CountStepsAndCallsExactly) {
  // Three blocks are entered and two calls are run.
  const char* text = R"(
    func.func @main() { func.call @a() : () -> () return }
    func.func @a() { func.call @b() : () -> () return }
    func.func @b() { return })";
  EXPECT_NO_THROW(run(text, {}, {.maxSteps = 5, .maxCallDepth = 3}));
  EXPECT_EQ(kindOfError([&] { run(text, {}, {.maxSteps = 4}); }), ErrorKind::limit);
  EXPECT_EQ(kindOfError([&] { run(text, {}, {.maxCallDepth = 2}); }), ErrorKind::limit);
}

TEST(Tensor, BehavesAsAValue) {
  const Tensor original = ir::parseLiteral("dense<[1, 2]> : tensor<2xi32>");
  Tensor copy = original.reshaped({1, 2});
  EXPECT_EQ(copy.data(), original.data());
  copy.mutableElements<int32_t>()[0] = 9;
  EXPECT_EQ(literalText(original), "dense<[1, 2]> : tensor<2xi32>");
  EXPECT_EQ(literalText(copy), "dense<[[9, 2]]> : tensor<1x2xi32>");
}

}  // namespace
}  // namespace assay
