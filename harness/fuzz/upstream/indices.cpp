// Steps of the `affine` ops that compute indices, in the chains that simplifiers compose.
#include "harness/fuzz/upstream/steps.h"

namespace assay::fuzz::upstream {
namespace {

Value asIndex(Draft& draft, const Value& x) {
  need(!isMemref(x) || draft.depth() == 0);
  if (isScalar(x) && x.element == dtype::index) return x;
  return holding(draft, draft.random().between(-9, 30));
}

// Over two dimensions and one symbol.
Term anyTerm(Random& random, int64_t depth) {
  if (depth == 0)
    return random.pick({dimension(0), dimension(0), dimension(1), symbol(0), literal(random.between(-8, 8))});
  Term x = anyTerm(random, depth - 1);
  const Term divisor = random.chance(0.12) ? symbol(0) : literal(random.pick({1, 2, 2, 3, 4, 4, 6, 8}));
  switch (random.between(0, 6)) {
    case 0:
      return x / divisor;
    case 1:
      return {Term::Kind::ceilingQuotient, 0, {x, divisor}};
    case 2:
      return x % divisor;
    case 3:
      return x * (random.chance(0.15) ? symbol(0) : literal(random.pick({-4, -2, -1, 2, 3, 4, 8})));
    default:
      return x + anyTerm(random, random.between(0, depth - 1)) * literal(random.pick({1, 1, -1, 2, 4, -4}));
  }
}

Value applied(Draft& draft, const Value& x) {
  Random& random = draft.random();
  need(draft.depth() == 0);
  const Value first = asIndex(draft, x);
  const Values operands{first, draft.partner(first), holding(draft, random.between(1, 6))};
  ir::AffineSketch map{2, 1};
  for (int more = random.pick({1, 1, 1, 2, 3}); more > 0; --more)
    map.results.push_back(anyTerm(random, random.between(1, 3)));
  return draft.emit(map.results.size() == 1 ? "affine.apply" : random.pick({"affine.min", "affine.max"}), operands,
                    first, {{"map", map}});
}

// Of `count` extents, or without the first.
struct Basis {
  Basis(Draft& draft, int64_t count) {
    for (int64_t i = draft.random().between(0, 1); i < count; ++i) {
      const int64_t extent = draft.random().between(1, 5);
      extents.values.push_back(draft.random().chance(0.15) ? kDynamic : extent);
      if (extents.values.back() == kDynamic) operands.push_back(holding(draft, extent));
    }
  }

  ir::Array extents{.mayBeDynamic = true};
  Values operands;
};

Value linearized(Draft& draft, const Values& parts, const Basis& basis) {
  const bool isDisjoint = draft.random().chance(0.4);
  return draft.emit("affine.linearize_index", followedBy(parts, basis.operands), parts[0],
                    {{"static_basis", basis.extents},
                     {"disjoint", isDisjoint},
                     segments({std::ssize(parts), std::ssize(basis.operands)})});
}

Value regroupedIndex(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Value whole = asIndex(draft, x);
  const int64_t count = random.between(2, 3);
  Basis basis(draft, count);
  if (random.chance(0.5)) {
    whole = linearized(draft, followedBy({whole}, indices(draft, anyIndex(draft, Shape(count - 1, 3)))), basis);
    if (random.chance(0.2)) return whole;
    if (random.chance(0.5)) basis = Basis(draft, count);
  }
  Values parts = draft.emitAll("affine.delinearize_index", followedBy({whole}, basis.operands), Values(count, whole),
                               {{"static_basis", basis.extents}});
  if (random.chance(0.5)) return parts[0];
  if (random.chance(0.4)) parts[random.between(0, count - 1)] = holding(draft, random.between(0, 2));
  return linearized(draft, parts, random.chance(0.6) ? basis : Basis(draft, count));
}

}  // namespace

std::vector<Step> indexSteps() { return stepsOf<applied, applied, regroupedIndex>(); }

}  // namespace assay::fuzz::upstream
