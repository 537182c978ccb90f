// What an op's registry row tells the rest of the program about it. Nothing else may be guessed from an op's name.
// Facts are joined with `|`, as in `moves({0}) | indexedBy({1})`. op_facts.h looks up those of an op in a program.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace assay {
namespace ir {
class Op;
}

enum class Fact : uint8_t {
  // Its place in a program.
  constant,           // gives a value that it spells out
  terminator,         // ends a block
  call,               // runs one function, once
  branch,             // runs one of its regions or functions, as operand 0 says
  loop,               // runs its regions or functions again and again
  wrapper,            // runs its one region, once
  appliesToElements,  // its regions or functions combine or compare elements, and a kernel may go around them
  check,              // holds a value against the one that the program expects
  effects,            // prints, asserts, or talks to a host or to other processes
  printsValues,       // writes values to standard output, where they are part of what the program gives
  random,             // draws numbers
  readsBits,          // would mean something else with wider floats

  // The kind of object that it makes or takes a handle to, and what it does there.
  variable,
  buffer,
  table,
  array,  // a tensor array or a stack
  iterator,
  dataset,
  list,
  map,
  optional,
  allocates,      // gives a new buffer
  views,          // gives another view of the buffer that is operand 0
  frees,          // ends the life of the buffers among its operands
  namesResource,  // gives the same resource each time that it runs
  writes,         // changes the resources among its operands
  initializes,    // fills a table that can be filled only once

  // Its arithmetic.
  sum,             // adds or subtracts its two operands
  orderFree,       // sums or multiplies many terms, in an order that the engine chooses
  comparison,      // tells how its first two operands compare
  extremum,        // gives the least, the greatest or the middle one of its operands
  ordering,        // ranks the elements of an operand: a sort, a top k, the greatest or its position
  rounding,        // steps at whole numbers, or halfway between them
  conversion,      // changes the element type, and so rounds a float that becomes an integer
  scalesToLevels,  // scales operand 0 to quantization levels or to a phase, and so rounds it first
  setsSign,        // changes only the sign of a real float, also of a NaN
  clampsResult,    // its `bends` are those of its result, and not of an operand

  // Its result's shape.
  slice,          // a box of operand 0
  sliceUpdate,    // operand 0, with operand 1 written to a box
  pad,            // operand 0 with borders
  reshape,        // as many elements as operand 0
  shapeFromType,  // as its declared type says
  sizedByValues,  // it follows the values of float operands too, as the number of unique elements does
};

// Which elements of the results depend on which elements of the `data` operands. On any other operand all of them do.
enum class Flow : uint8_t {
  whole,         // all on all
  elementwise,   // each on those at its position, after broadcasting as NumPy does
  select,        // each on operand 0 at its position, and there on operand 1 if that is true, else on operand 2
  movement,      // each is a copy of one element, or a filler
  accumulation,  // each is the sum, mean, product or extremum of some elements, picked whatever their values
  contraction,   // each is a sum of products of an element of `weights` and one of the other factor, plus `addends`
  lanes,         // each on those that share its position outside `axes`, as in a reduction, a softmax or a sort
  forwarding,    // the kernel hands the operands on or keeps them, marks and all
};

// What an engine's error in a float result is in proportion to.
enum class Accuracy : uint8_t {
  exact,      // nothing: it is correctly rounded, apart from the order of a sum
  element,    // each element
  one,        // the same, but at least 1: its formula subtracts terms of that size
  tensor,     // the largest element, since each depends on all
  matrix,     // the norm of the matrix that it decomposes or inverts
  modulus,    // each element if the operand is complex, else nothing
  angle,      // each element; and where a complex result is pi, rounding decides the sign
  narrowSum,  // the largest element in 16 bits, in which the engine keeps its partial sums; else nothing
};

// Some of an op's operands, however many it has.
class OperandSet {
 public:
  enum Part : uint8_t { none, all, allButLast, firstHalf, secondHalf, middle };

  constexpr OperandSet(Part part = none) : part_(part) {}
  // Positions below 15.
  OperandSet(std::initializer_list<int> positions);
  // This one and all after it.
  static OperandSet from(int first);

  explicit operator bool() const { return part_ != none || positions_ != 0; }
  bool contains(size_t position, size_t count) const;

 private:
  Part part_ = none;
  uint16_t positions_ = 0;  // the highest bit stands for all later ones too
};

struct OpFacts {
  // One of these names the axes. An attribute that is absent stands for the last axis.
  struct Axes {
    const char* attribute = nullptr;
    int8_t operand = -1;
    int8_t last = 0;  // how many
  };
  // Where a value stands that tells the type of what the op's object holds.
  struct Content {
    // From the one that tells the most to the one that tells the least.
    enum Layout : uint8_t { item, stacked, flat, none };

    Layout layout = none;
    bool isResult = false;
    uint8_t position = 0;
  };
  // The values of an operand at which a piecewise function changes its formula.
  struct Bends {
    const float* begin() const { return at; }
    const float* end() const { return at + count; }

    float at[2] = {};
    uint8_t count = 0;
    uint8_t operand = 0;
  };

  constexpr OpFacts() = default;
  OpFacts(Fact fact);
  OpFacts(Flow flow);  // with all operands as its data
  OpFacts(Accuracy accuracy);

  bool is(Fact fact) const { return (flags >> static_cast<int>(fact) & 1) != 0; }
  // Whether leaving the op out could be seen, though nothing uses its results.
  bool hasEffects() const { return is(Fact::effects) || is(Fact::writes) || is(Fact::check); }

  uint64_t flags = 0;
  Flow flow = Flow::whole;
  Accuracy accuracy = Accuracy::exact;
  // In an elementwise op or a select, the axis along which operands of rank 1 lie. Negative for the last.
  int8_t vectorAxis = -1;
  OperandSet data;         // for a variable, that is its value
  OperandSet weights;      // of a contraction
  OperandSet addends;      // of a contraction
  OperandSet indices;      // positions in another operand or in the result
  OperandSet measured;     // only their shapes are read
  OperandSet nonNegative;  // as a variance is, or the argument of a root or a logarithm
  OperandSet divisors;
  Axes axes;
  Content content;
  Bends bends;
  const char* callee = nullptr;  // the attribute that names what a call calls
  // Gives the facts that hold only with certain attributes or types.
  OpFacts (*refine)(ir::Op) = nullptr;
};

// Where both state a flow, an accuracy or the like, that of `second` holds.
OpFacts join(OpFacts first, const OpFacts& second);
template <std::convertible_to<OpFacts> First, std::convertible_to<OpFacts> Second>
OpFacts operator|(const First& first, const Second& second) {
  return join(first, second);
}

// Flows that need to know their data.
OpFacts elementwiseIn(OperandSet data);
OpFacts moves(OperandSet data);
OpFacts accumulates(OperandSet data);
OpFacts handsOn(OperandSet data);
// Also states Fact::orderFree.
OpFacts contracts(int input, int weights, OperandSet addends = {});
OpFacts alongAttribute(const char* name, OperandSet data = OperandSet::all);
OpFacts alongOperand(int position);  // the data is operand 0
OpFacts alongLast(int count, OperandSet data = {0});

OpFacts vectorsAlong(int64_t axis);
OpFacts indexedBy(OperandSet indices);
OpFacts measures(OperandSet measured);
OpFacts needsNonNegative(OperandSet operands);
OpFacts dividesBy(OperandSet divisors);
OpFacts bendsAt(std::initializer_list<float> values, int operand = 0);
OpFacts takesContent(int operand, OpFacts::Content::Layout layout = OpFacts::Content::item);
OpFacts givesContent(int result, OpFacts::Content::Layout layout = OpFacts::Content::item);
// Also states Fact::call and Flow::forwarding.
OpFacts calls(const char* attribute);
OpFacts refinedBy(OpFacts (*refine)(ir::Op));

}  // namespace assay
