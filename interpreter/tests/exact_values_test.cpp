// A value is kept to the bit, or refused: in files, in literals, through sign ops, and at the limit on strings.
#include <gtest/gtest.h>

#include "interpreter/math/copy.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/lost_numbers.h"
#include "interpreter/value/npy.h"
#include "interpreter/value/type.h"

namespace assay {
namespace {

using namespace std::string_literals;

template <class Action>
std::optional<Error> errorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

template <class Action>
ErrorKind kindOf(Action action) {
  return errorOf(action).value_or(Error(ErrorKind::internal, "no error")).kind;
}

ElementType named(std::string_view name) { return ElementType::named(name).value_or(dtype::none); }

Tensor savedBytes(const std::string& descriptor, const Ints& bytes) {
  std::string file = encodeNpy(fromVector(dtype::u8, bytes));
  return decodeNpy(file.replace(file.find("|u1"), 3, descriptor));
}

TEST(ExactValues, AFileOfE5M2IsNoOtherFloat) {
  const Tensor saved = savedBytes("<f1", {0x3C, 0x40, 0xC2});
  EXPECT_EQ(toVector<double>(saved), (std::vector<double>{1, 2, -3}));
  EXPECT_EQ(adoptElementType(saved, named("f8E4M3FN")).type(), named("f8E5M2"));
}

TEST(ExactValues, BareBytesMustFitTheirType) {
  const ElementType i4 = ElementType::integer(4, true);
  EXPECT_EQ(integers(adoptElementType(savedBytes("<V1", {0x07, 0x0F, 0xFF}), i4)), (Ints{7, -1, -1}));
  EXPECT_EQ(adoptElementType(savedBytes("<V1", {0x17}), i4).type(), dtype::void8);
  EXPECT_EQ(adoptElementType(savedBytes("<V1", {0x3C}), named("f4E2M1FN")).type(), dtype::void8);
}

TEST(ExactValues, AWiderFloatMustKeepItsSign) {
  EXPECT_EQ(adoptElementType(Tensor::scalar(-0.0F), named("f8E4M3FNUZ")).type(), dtype::f32);
  EXPECT_EQ(adoptElementType(Tensor::scalar(-0.0F), dtype::bf16).type(), dtype::bf16);
}

TEST(ExactValues, OnlyATrailingZeroByteCannotBeSaved) {
  EXPECT_EQ(scalarString(decodeNpy(encodeNpy(Tensor::scalar("a\0b"s)))), "a\0b"s);
  EXPECT_EQ(kindOf([] { encodeNpy(Tensor::scalar("a\0"s)); }), ErrorKind::unsupported);
}

TEST(ExactValues, ALiteralMustComeNearItsNumbers) {
  for (const char* lost : {"1.0e39 : f32", "dense<[1.0, 70000.0]> : tensor<2xf16>", "dense<1.0e-60> : tensor<f32>",
                           "dense<1.0e999> : tensor<f64>", "dense<500.0> : tensor<f8E4M3FN>", "100.0 : f4E2M1FN",
                           "[1 : i32, dense<(0.0, -1.0e39)> : tensor<1xcomplex<f32>>]", "-1.0 : f8E8M0FNU"}) {
    EXPECT_EQ(kindOf([&] { refuseLostNumbers(lost); }), ErrorKind::invalid) << lost;
  }
  for (const char* held : {"dense<[0.1, 0.0e9, 1.0e-45, 3.4028235e38, 0x7F800000]> : tensor<5xf32>", "8.0 : f6E2M3FN",
                           R"(dense<"1.0e39 : f32"> : tensor<!tf_type.string>)"}) {
    EXPECT_FALSE(errorOf([&] { refuseLostNumbers(held); })) << held;
  }
}

TEST(ExactValues, ALostNumberOfACaseIsLocated) {
  const auto check = [](const char* text) { return errorOf([&] { refuseLostNumbersOfCases(text, {"f", 10}); }); };
  EXPECT_FALSE(check("// assay.input = 1.0e39 : f32\n%0 = arith.constant 1.0e39 : f32"));
  const Error error = check("\n{assay.expect = 1.0e39 : f32}").value_or(Error(ErrorKind::internal, "no error"));
  EXPECT_EQ(concat(error.location), "f:11:17");
}

TEST(ExactValues, OnlyArithmeticMakesANaNQuiet) {
  const auto negate = math::Elementwise::unary([](Real auto x) { return -x; });
  const auto add = math::Elementwise::binary([](Real auto x, Real auto y) { return x + y; });
  for (const auto& [type, signalling, quiet] :
       {std::tuple(dtype::f16, 0x7C01, 0x7E01), {dtype::bf16, 0x7F81, 0x7FC1}, {named("f8E5M2"), 0x7D, 0x7F}}) {
    const ElementType word = ElementType::integer(type.bits(), false);
    const Tensor x = fromScalar(word, signalling).retyped(type);
    EXPECT_EQ(scalarInteger(negate(x).retyped(word)), signalling | 1 << (type.bits() - 1)) << type.name();
    EXPECT_EQ(scalarInteger(add(x, x).retyped(word)), quiet) << type.name();
  }
}

TEST(ExactValues, RepeatedStringsStopAtTheLimit) {
  const Tensor text = fromStrings({1}, {std::string(1000, 'a')});
  const Tensor many = math::broadcastTo(text, {15});
  const auto append = math::Elementwise::binary([](const std::string& x, const std::string& y) { return x + y; });
  const int64_t before = std::exchange(tensorBytesOfRun(), 16'000);
  EXPECT_FALSE(errorOf([&] { math::broadcastTo(text, {16}); }));
  EXPECT_EQ(kindOf([&] { math::broadcastTo(text, {17}); }), ErrorKind::limit);
  EXPECT_EQ(kindOf([&] { math::takeRuns(text, Ints(100, 0), 1, {100}); }), ErrorKind::limit);
  EXPECT_EQ(kindOf([&] { append(many, many); }), ErrorKind::limit);
  tensorBytesOfRun() = before;
}

}  // namespace
}  // namespace assay
