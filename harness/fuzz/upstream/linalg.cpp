// Steps of `linalg` on tensors: generic ops that are named ones or nearly so, and the named ops that fold into others.
#include <algorithm>

#include "harness/fuzz/upstream/steps.h"
#include "interpreter/math/scalar.h"

namespace assay::fuzz {
namespace upstream {
namespace {

// Takes an element of each operand, the destination's last.
using Body = std::function<Value(const Values& elements)>;

Value structured(Draft& draft, std::string_view op, const Values& operands, ir::Attributes attributes,
                 const Body& body) {
  Values elements;
  for (const Value& operand : operands) elements.push_back(scalarOf(operand.element));
  elements = draft.open(elements);
  const ir::RegionSketch region = draft.closeRegion("linalg.yield", {body(elements)});
  return draft.emit(op, operands, operands.back(), std::move(attributes), {region});
}

Value firstOf(const Values& elements) { return elements[0]; }

Value unwritten(Draft& draft, const Value& like) {
  return draft.random().chance(0.8) ? draft.emit("tensor.empty", {}, like) : draft.partner(like);
}

Value written(Draft& draft, const Value& like) {
  if (draft.random().chance(0.5)) return draft.partner(like);
  const Value scalar = scalarOf(like.element);
  const Value filler = draft.random().chance(0.6) ? filled(draft, scalar, 0) : draft.partner(scalar);
  return structured(draft, "linalg.fill", {filler, unwritten(draft, like)}, {segments({1, 1})}, firstOf);
}

// The operands of a generic op over loops of these extents.
class Generic {
 public:
  Generic(Draft& draft, Shape extents) : draft_(draft), extents_(std::move(extents)) {}

  int64_t loops() const { return std::ssize(extents_); }
  Value like(ElementType type, const Ints& loops) const { return {type, math::pick(extents_, loops)}; }

  void add(const Value& operand, ir::AffineSketch map) {
    operands_.push_back(operand);
    maps_.push_back(std::move(map));
  }
  void add(const Value& operand, const Ints& loops) { add(operand, projection(this->loops(), loops)); }

  // The loops that the destination lacks are reductions.
  Value emit(const Value& destination, const Ints& loops, const Body& body) {
    add(destination, loops);
    std::vector<ir::Keyword> iterators(extents_.size(), {"linalg.iterator_type", "reduction"});
    for (const int64_t loop : loops) iterators[loop].value = "parallel";
    return structured(
        draft_, "linalg.generic", operands_,
        {{"indexing_maps", maps_}, {"iterator_types", iterators}, segments({std::ssize(operands_) - 1, 1})}, body);
  }

 private:
  Draft& draft_;
  Shape extents_;
  Values operands_;
  std::vector<ir::AffineSketch> maps_;
};

Ints mostlyInOrder(Draft& draft, Ints loops) {
  if (draft.random().chance(0.3)) draft.random().shuffle(loops);
  return loops;
}

Value withPosition(Draft& draft, const Value& x, int64_t loops) {
  if (loops == 0 || draft.random().chance(0.85)) return x;
  return mixed(draft, x,
               draft.emit("linalg.index", {}, scalarOf(dtype::index), {{"dim", draft.random().between(0, loops - 1)}}));
}

Value pointwise(Draft& draft, const Value& x) {
  need(isTensor(x));
  Random& random = draft.random();
  Shape extents = x.shape;
  if (x.rank() < 4 && random.chance(0.15)) extents.push_back(random.between(1, 3));
  Generic generic(draft, extents);
  ir::AffineSketch own = projection(generic.loops(), math::sequence(x.rank()));
  if (x.rank() > 0 && random.chance(0.08)) own.results[0] = own.results[0] * literal(-1) + literal(x.shape[0] - 1);
  generic.add(x, own);
  for (int more = random.pick({0, 0, 1, 1, 1, 2}); more > 0; --more) {
    const Ints loops =
        mostlyInOrder(draft, random.chance(0.6) ? math::sequence(generic.loops()) : someAxes(draft, generic.loops()));
    generic.add(
        draft.partner(loops.empty() && random.chance(0.5) ? scalarOf(x.element) : generic.like(x.element, loops)),
        loops);
  }
  const Ints loops = mostlyInOrder(draft, math::sequence(generic.loops()));
  const bool accumulates = random.chance(0.2);
  const Value like = generic.like(random.chance(0.9) ? x.element : anyType(draft), loops);
  return generic.emit(accumulates ? written(draft, like) : unwritten(draft, like), loops, [&](const Values& elements) {
    Value y = elements[0];
    for (size_t i = 1; i + 1 < elements.size(); ++i) y = random.chance(0.9) ? combined(draft, y, elements[i]) : y;
    if (random.chance(0.4)) y = varied(draft, y);
    y = converted(draft, withPosition(draft, y, generic.loops()), like.element);
    return accumulates ? combined(draft, y, elements.back()) : y;
  });
}

// The body of a sum of products, now and then with another op in the place of one, or between them.
Body productSum(Draft& draft) {
  return [&draft](const Values& elements) {
    Random& random = draft.random();
    const Value& sum = elements[2];
    const bool isReal = sum.element.is(kReal);
    const auto nearly = [&](const Value& y) { return random.chance(0.12) ? varied(draft, y) : y; };
    const Values factors{nearly(converted(draft, elements[0], sum.element)),
                         nearly(converted(draft, elements[1], sum.element))};
    const Value product = nearly(random.chance(0.85) ? draft.emit(isReal ? "arith.mulf" : "arith.muli", factors, sum)
                                                     : combined(draft, factors[0], factors[1]));
    return draft.emit(random.chance(0.85) ? (isReal ? "arith.addf" : "arith.addi") : anyFold(draft, sum.element),
                      {sum, product}, sum);
  };
}

ElementType accumulatorOf(Draft& draft, const Value& x) {
  return x.element == dtype::i8 && draft.random().chance(0.7) ? dtype::i32 : x.element;
}

Value contraction(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() >= 1 && x.rank() <= 3);
  Random& random = draft.random();
  // The loops are those of the batch and the rows, then the columns, and last the one that is summed.
  const int64_t columns = x.rank() - 1;
  const int64_t summed = x.rank();
  Ints own = math::sequence(columns);
  own.push_back(summed);
  own = mostlyInOrder(draft, own);
  Shape extents(summed + 1, random.chance(0.5) ? x.shape.back() : random.between(1, 4));
  for (size_t axis = 0; axis < own.size(); ++axis) extents[own[axis]] = x.shape[axis];
  Generic generic(draft, extents);
  generic.add(x, own);
  const Ints other =
      mostlyInOrder(draft, x.rank() == 3 && random.chance(0.8) ? Ints{0, summed, columns} : Ints{summed, columns});
  generic.add(draft.partner(generic.like(x.element, other)), other);
  const Ints kept = mostlyInOrder(draft, math::sequence(summed));
  return generic.emit(written(draft, generic.like(accumulatorOf(draft, x), kept)), kept, productSum(draft));
}

Value convolution(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() >= 1 && x.rank() <= 2);
  Random& random = draft.random();
  Shape extents(2 * x.rank());
  ir::AffineSketch own{2 * x.rank()};
  Ints taps;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t stride = random.pick({1, 1, 2});
    const int64_t dilation = random.pick({1, 1, 2});
    taps.push_back(x.rank() + axis);
    extents[taps.back()] = random.between(1, (x.shape[axis] - 1) / dilation + 1);
    extents[axis] = (x.shape[axis] - 1 - (extents[taps.back()] - 1) * dilation) / stride + 1;
    own.results.push_back(dimension(axis) * literal(stride) + dimension(taps.back()) * literal(dilation));
  }
  Generic generic(draft, extents);
  generic.add(x, own);
  generic.add(draft.partner(generic.like(x.element, taps)), taps);
  const Ints kept = math::sequence(x.rank());
  return generic.emit(written(draft, generic.like(accumulatorOf(draft, x), kept)), kept, productSum(draft));
}

Value matmul(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() == 2);
  const int64_t columns = draft.random().between(1, 4);
  const bool isReal = x.element.is(kReal);
  const Values operands{x, draft.partner(x.withShape({x.shape[1], columns})),
                        written(draft, x.withShape({x.shape[0], columns}))};
  const std::vector maps{projection(3, {0, 2}), projection(3, {2, 1}), projection(3, {0, 1})};
  return structured(
      draft, "linalg.matmul", operands, {{"indexing_maps", maps}, segments({2, 1})}, [&](const Values& elements) {
        const Value product = draft.emit(isReal ? "arith.mulf" : "arith.muli", {elements[0], elements[1]}, elements[2]);
        return draft.emit(isReal ? "arith.addf" : "arith.addi", {elements[2], product}, product);
      });
}

Value reduction(Draft& draft, const Value& x) {
  need(isTensor(x));
  const Ints kept = someAxes(draft, x.rank());
  need(std::ssize(kept) < x.rank());
  const Value initial = written(draft, x.withShape(math::pick(x.shape, kept)));
  const auto fold = [&](const Value& term, const Value& sum) {
    return draft.emit(anyFold(draft, x.element), {term, sum}, sum);
  };
  if (draft.random().chance(0.4)) {
    return structured(draft, "linalg.reduce", {x, initial},
                      {{"dimensions", ir::Array{math::otherAxes(kept, x.rank())}}},
                      [&](const Values& elements) { return fold(elements[0], elements[1]); });
  }
  Generic generic(draft, x.shape);
  generic.add(x, math::sequence(x.rank()));
  return generic.emit(initial, kept, [&](const Values& elements) {
    return fold(withPosition(draft, elements[0], x.rank()), elements[1]);
  });
}

Value transposed(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() > 0);
  const Ints order = shuffledAxes(draft, x.rank());
  return structured(draft, "linalg.transpose", {x, unwritten(draft, x.withShape(math::pick(x.shape, order)))},
                    {{"permutation", ir::Array{order}}}, firstOf);
}

Value broadcast(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() < 4);
  const int64_t axis = draft.random().between(0, x.rank());
  Shape shape = x.shape;
  shape.insert(shape.begin() + axis, draft.random().between(1, 3));
  return structured(draft, "linalg.broadcast", {x, unwritten(draft, x.withShape(shape))},
                    {{"dimensions", ir::Array{{axis}}}}, firstOf);
}

Value named(Draft& draft, const Value& x) {
  need(isTensor(x));
  if (draft.random().chance(0.2)) return written(draft, x);
  if (draft.random().chance(0.2))
    return structured(draft, "linalg.copy", {x, unwritten(draft, x)}, {segments({1, 1})}, firstOf);
  const std::string op = draft.random().pick({"add", "sub", "mul"});
  return structured(draft, "linalg." + op, {x, draft.partner(x), unwritten(draft, x)}, {segments({2, 1})},
                    [&](const Values& elements) {
                      return draft.emit(concat("arith.", op, x.element.is(kReal) ? "f" : "i"),
                                        {elements[0], elements[1]}, elements[0]);
                    });
}

// Into tiles, and often out of them again.
Value packed(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() >= 1 && x.rank() <= 3);
  Random& random = draft.random();
  const Ints tiled = mostlyInOrder(draft, someAxes(draft, x.rank()));
  need(!tiled.empty());
  const Ints order = mostlyInOrder(draft, math::sequence(x.rank()));
  Shape outer = x.shape;
  Ints tiles;
  for (const int64_t axis : tiled)
    outer[axis] = math::ceilingQuotient(outer[axis], tiles.emplace_back(random.between(1, 3)));
  Shape shape = math::pick(outer, order);
  shape.insert(shape.end(), tiles.begin(), tiles.end());
  Values operands{x, draft.emit("tensor.empty", {}, x.withShape(shape))};
  if (elementCount(shape) != elementCount(x.shape)) operands.push_back(draft.partner(scalarOf(x.element)));
  ir::Attributes tiling{{"inner_dims_pos", ir::Array{tiled}},
                        {"static_inner_tiles", ir::Array{tiles}},
                        {"outer_dims_perm", ir::Array{order}},
                        segments({1, 1, std::ssize(operands) - 2, 0})};
  Value y = draft.emit("linalg.pack", operands, operands[1], tiling);
  if (random.chance(0.4)) return y;
  tiling.pop_back();
  return draft.emit("linalg.unpack", {random.chance(0.5) ? y : grown(draft, y), unwritten(draft, x)}, x, tiling);
}

Value elementwise(Draft& draft, const Value& x) { return varied(draft, x); }

Value firstArgument(Random& random, ElementType type) {
  Shape shape(random.pick({0, 1, 1, 2, 2, 2, 2, 2, 3, 3}));
  for (int64_t& extent : shape) extent = random.between(1, 4);
  return {type, shape};
}

}  // namespace
}  // namespace upstream

Dialect linalgDialect() {
  using namespace upstream;
  const std::vector<Step> own =
      stepsOf<pointwise, pointwise, pointwise, pointwise, contraction, contraction, contraction, convolution, matmul,
              reduction, reduction, transposed, broadcast, named, named, packed, elementwise>();
  return dialectOf("linalg", Type::Form::tensor, joined({own, own, tensorSteps(), tensorSteps(), controlSteps()}),
                   firstArgument);
}

}  // namespace assay::fuzz
