// A module as plain values, which are cheap to copy and expose no MLIR header. MLIR's builders make the module of them.
#pragma once

#include <memory>
#include <variant>

#include "interpreter/ir/module.h"

namespace assay::ir {

// The type of a tensor, a scalar, a vector or a memref without a layout; or else that of `like`, or
// `dialect<parameter>`.
struct TypeSketch {
  bool operator==(const TypeSketch&) const = default;

  ElementType element;
  PartialShape shape;
  std::vector<TypeSketch> subtypes;  // of a resource or a variant
  Value like;                        // of the module's origin
  Type::Form form = Type::Form::tensor;
  std::optional<std::pair<std::string, int64_t>> ofDialect;
};

// 4 : i32
struct Integer {
  int64_t value = 0;
  ElementType type;
};

// 1.5 : f16, or dense<[1, 2]> : vector<2xi8>
struct Typed {
  Tensor value;
  TypeSketch type;
};

// array<i64: 1, 2>, or an array of i32 or i1. kDynamic stands for MLIR's mark of that name where it `mayBeDynamic`.
struct Array {
  Ints values;
  ElementType element = dtype::i64;
  bool mayBeDynamic = false;
};

// A constant, a dimension or a symbol of this number, or an operation on two others.
struct AffineTerm {
  enum class Kind : uint8_t { constant, dimension, symbol, sum, product, floorQuotient, ceilingQuotient, remainder };
  Kind kind = Kind::constant;
  int64_t number = 0;
  std::vector<AffineTerm> operands;
};

// An affine map, or with `isEquality` for each result the set in which those are zero, or not negative.
struct AffineSketch {
  int64_t dimensions = 0;
  int64_t symbols = 0;
  std::vector<AffineTerm> results;
  std::vector<bool> isEquality;
};

// #name<value>, of a dialect that MLIR ships
struct Keyword {
  std::string name;
  std::string value;
};

// @name
struct Symbol {
  std::string name;
};

// #dialect<name CASE>
struct Enum {
  std::string dialect;
  std::string name;
  std::string value;
};

// #dialect.name<field = 1, other = [2, 3]>
struct Record {
  std::string dialect;
  std::string name;
  std::vector<std::pair<std::string, std::variant<int64_t, Ints>>> fields;
};

// #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>. Each list has the axes of the batch and the features, or of a
// kernel's outputs and inputs, and then the spatial ones.
struct ConvolutionLayouts {
  Ints input;
  Ints kernel;
  Ints output;
};

// An attribute of any other module, as Attribute::text gives it. MLIR moves one between contexts in no other way.
struct Printed {
  std::string text;
};

// An integer is an i64, Ints are a list of those, and a tensor is dense.
using AttributeSketch =
    std::variant<bool, int64_t, float, std::string, Ints, Tensor, Integer, Typed, Array, Symbol, AffineSketch, Keyword,
                 Enum, Record, ConvolutionLayouts, Printed, ElementType, std::vector<bool>, std::vector<Ints>,
                 std::vector<Symbol>, std::vector<AffineSketch>, std::vector<Keyword>>;

struct NamedAttribute {
  std::string name;
  AttributeSketch value;
};
using Attributes = std::vector<NamedAttribute>;

// Ops name their operands by these numbers. Of values with the same one, the latest counts.
struct ValueSketch {
  int number = 0;
  TypeSketch type;
};

struct OpSketch;

// One block with its terminator, or else a copy of `original`.
struct RegionSketch {
  std::vector<ValueSketch> arguments;
  std::vector<std::shared_ptr<const OpSketch>> ops;
  Region original;                              // of the module's origin
  std::vector<std::pair<Value, int>> captures;  // what takes the place of each value that it uses from outside
};
using Regions = std::vector<RegionSketch>;

struct OpSketch {
  std::string name;
  std::vector<int> operands;
  std::vector<ValueSketch> results;
  Attributes attributes;
  Regions regions;
};

// A func.func, whose body has no terminator.
struct FunctionSketch {
  std::string name;
  bool isPrivate = false;
  RegionSketch body;
  std::vector<int> results;
  std::vector<Attributes> argumentAttributes;  // for each argument, or for none
};

struct ModuleSketch {
  std::vector<std::variant<FunctionSketch, Op>> members;  // an op is copied
  Op origin;  // any op of the one module whose parts are copied, if there are such
};

// It is verified when it runs, as a loaded one is.
Module buildModule(const ModuleSketch& sketch);

}  // namespace assay::ir
