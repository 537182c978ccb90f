// Steps that make nests of `affine` loops over buffers, with the dependences that transformations must respect.
#include <algorithm>
#include <map>

#include "harness/fuzz/upstream/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace upstream {
namespace {

constexpr int64_t kExtent = 6;
constexpr int64_t kSymbols = 2;
constexpr std::string_view kYield = "affine.yield";

Value anyMemref(Random& random, ElementType type) {
  return memrefOf(type, Shape(random.pick({1, 1, 1, 2, 2, 2, 3}), kExtent));
}

// Its counters stay below kExtent, and one step from either end if it has a margin.
class Nest {
 public:
  Nest(Draft& draft, ElementType type) : draft_(draft), random_(draft.random()), scalar_(scalarOf(type)) {
    need(draft.depth() == 0);
    std::ranges::copy_if(draft.visible(), std::back_inserter(buffers_), [&](const Value& value) {
      return isMemref(value) && value.element == type && std::ranges::count(value.shape, kExtent) == value.rank();
    });
    if (buffers_.empty() || random_.chance(0.4)) buffers_.push_back(draft.argument(anyMemref(random_, type)));
    for (int64_t i = 0; i < kSymbols && random_.chance(i == 0 ? 0.4 : 1); ++i)
      symbols_.push_back(holding(draft, random_.between(0, kExtent - 1)));
  }

  void addLoops(int64_t depth) {
    if (depth == 0) {
      for (int more = random_.pick({1, 1, 1, 2, 3}); more > 0; --more) addStatement();
      return;
    }
    loop({}, [&](const Values&) {
      if (depth > 1 && random_.chance(0.12)) addStatement();
      addLoops(depth - 1);
      if (depth > 1 && random_.chance(0.12)) addLoops(random_.between(0, 1));
      return Values();
    });
  }

  // Writes each element of a new buffer.
  void fill(const Value& buffer) {
    const int64_t rank = std::ssize(counters_);
    if (rank < buffer.rank()) {
      loopOver({0, 0, {literal(0)}}, {0, 0, {literal(kExtent)}}, 1, {}, [&](const Values&) {
        fill(buffer);
        return Values();
      });
      return;
    }
    hasMargin_ = false;
    draft_.emitAll("affine.store", followedBy({computed(), buffer}, counters_), {},
                   {{"map", projection(rank, math::sequence(rank))}});
  }

  Value folded(const Value& initial) {
    const char* fold = anyFold(draft_, initial.element);
    const Values state = random_.chance(0.25) ? Values{initial, draft_.partner(initial)} : Values{initial};
    return loop(state, [&](Values inner) {
      if (counters_.size() < 2 && random_.chance(0.2)) {
        inner[0] = folded(inner[0]);
      } else {
        inner[0] = random_.chance(0.8) ? draft_.emit(fold, {inner[0], computed()}, initial)
                                       : combined(draft_, inner[0], computed());
      }
      if (random_.chance(0.15)) store(inner.back());
      if (random_.chance(0.3)) std::swap(inner[0], inner.back());
      return inner;
    })[0];
  }

 private:
  using Body = std::function<Values(const Values& state)>;

  ir::AffineSketch mapTo(Terms results) const {
    return {std::ssize(counters_), std::ssize(symbols_), std::move(results)};
  }
  Values inputs() const { return followedBy(counters_, symbols_); }
  Term anyCounter() {
    return counters_.empty() ? literal(1) : dimension(random_.between(0, std::ssize(counters_) - 1));
  }
  Term anySymbol() {
    return symbols_.empty() ? literal(random_.between(0, kExtent - 1)) : symbol(random_.between(0, kSymbols - 1));
  }

  ir::AffineSketch bound(int64_t outermost, bool isUpper) {
    if (random_.chance(0.65))
      return {0, 0, {literal(outermost + (isUpper ? -1 : 1) * random_.pick({0, 0, 0, 0, 1, 2, 4}))}};
    if (!counters_.empty() && random_.chance(0.3)) return mapTo({anyCounter() + literal(random_.between(0, 1))});
    if (isUpper && random_.chance(0.4)) return mapTo({anySymbol() % literal(kExtent)});
    const Term other =
        random_.chance(0.5) ? anySymbol() : anyCounter() + literal(random_.between(isUpper ? 0 : -2, isUpper ? 3 : 1));
    return mapTo({literal(outermost), other});
  }

  Values loopOver(const ir::AffineSketch& lower, const ir::AffineSketch& upper, int64_t step, const Values& state,
                  const Body& body) {
    const auto operandsOf = [&](const ir::AffineSketch& map) {
      return map.dimensions + map.symbols == 0 ? Values() : inputs();
    };
    const Values first = operandsOf(lower);
    const Values last = operandsOf(upper);
    const Values inner = draft_.open(followedBy({scalarOf(dtype::index)}, state));
    counters_.push_back(inner[0]);
    const ir::RegionSketch region = draft_.closeRegion(kYield, body({inner.begin() + 1, inner.end()}));
    counters_.pop_back();
    if (state.empty() && first.empty() && last.empty() && lower.results.size() + upper.results.size() == 2 &&
        random_.chance(0.08)) {
      const Tensor groups = fromVector(dtype::i32, {1}, Ints{1});
      return draft_.emitAll("affine.parallel", {}, {},
                            {{"lowerBoundsMap", lower},
                             {"upperBoundsMap", upper},
                             {"lowerBoundsGroups", groups},
                             {"upperBoundsGroups", groups},
                             {"steps", Ints{step}},
                             {"reductions", Ints()}},
                            {region});
    }
    return draft_.emitAll("affine.for", followedBy(followedBy(first, last), state), state,
                          {{"lowerBoundMap", lower},
                           {"upperBoundMap", upper},
                           {"step", ir::Integer{step, dtype::index}},
                           segments({std::ssize(first), std::ssize(last), std::ssize(state)})},
                          {region});
  }

  Values loop(const Values& state, const Body& body) {
    const ir::AffineSketch lower = bound(hasMargin_ ? 1 : 0, false);
    const ir::AffineSketch upper = bound(hasMargin_ ? kExtent - 1 : kExtent, true);
    return loopOver(lower, upper, random_.pick({1, 1, 1, 1, 1, 2, 3}), state, body);
  }

  Term subscript(const Term& counter) {
    if (random_.chance(0.7)) return counter;
    const Term extent = literal(kExtent);
    return random_.pick({literal(random_.between(1, kExtent - 2)), counter * literal(-1) + literal(kExtent - 1),
                         counter / literal(2) + literal(1), (counter + anyCounter()) / literal(2),
                         (counter * literal(2) + anyCounter()) % extent, anyCounter(), (counter + anySymbol()) % extent,
                         anySymbol() % extent, (anySymbol() * anySymbol()) % extent, (counter * anySymbol()) % extent});
  }

  // Accesses to a buffer mostly share their subscripts, but for a step to either side.
  ir::NamedAttribute access(const Value& buffer) {
    Terms& usual = subscripts_[{buffer.number, counters_.size()}];
    if (usual.empty() || random_.chance(0.15)) {
      usual.clear();
      for (int64_t axis = std::ssize(counters_) - buffer.rank(); axis < std::ssize(counters_); ++axis)
        usual.push_back(subscript(axis < 0 ? anySymbol() % literal(kExtent) : dimension(axis)));
      if (random_.chance(0.2)) random_.shuffle(usual);
    }
    Terms terms = usual;
    const bool strays = hasMargin_ && random_.chance(0.6);
    for (Term& term : terms) {
      if (strays && term.kind != Term::Kind::remainder) term = term + literal(random_.between(-1, 1));
    }
    return {"map", mapTo(terms)};
  }

  const Value& anyBuffer() { return random_.chance(0.5) ? buffers_.back() : random_.pick(buffers_); }

  Value loaded() {
    const Value buffer = anyBuffer();
    return draft_.emit("affine.load", followedBy({buffer}, inputs()), scalar_, {access(buffer)});
  }

  Value computed() {
    Value value = loaded();
    if (random_.chance(0.4)) value = combined(draft_, value, loaded());
    if (!counters_.empty() && random_.chance(0.2)) value = mixed(draft_, value, random_.pick(counters_));
    return varied(draft_, value);
  }

  void store(const Value& value) {
    const Value buffer = anyBuffer();
    draft_.emitAll("affine.store", followedBy({value, buffer}, inputs()), {}, {access(buffer)});
  }

  void addBranch() {
    ir::AffineSketch set = mapTo({});
    for (int64_t more = random_.between(1, 2); more > 0; --more) {
      const Term counter =
          random_.chance(0.25) ? anyCounter() % literal(2) : anyCounter() * literal(random_.pick({1, 1, 2, -1}));
      set.results.push_back(counter + random_.pick({literal(random_.between(-4, 4)), anySymbol() * literal(-1),
                                                    anyCounter() * literal(-1)}));
      set.isEquality.push_back(random_.chance(0.25));
    }
    const bool gives = random_.chance(0.3);
    ir::Regions arms;
    for (int arm = 0; arm < 2; ++arm) {
      draft_.open({});
      if (!gives && (arm == 0 || random_.chance(0.4))) store(computed());
      arms.push_back(draft_.closeRegion(kYield, gives ? Values{computed()} : Values()));
    }
    for (const Value& value :
         draft_.emitAll("affine.if", inputs(), Values(gives ? 1 : 0, scalar_), {{"condition", set}}, arms))
      store(value);
  }

  void addStatement() {
    if (random_.chance(0.12)) return addBranch();
    store(counters_.size() < 3 && random_.chance(0.1) ? folded(draft_.partner(scalar_)) : computed());
  }

  Draft& draft_;
  Random& random_;
  Value scalar_;
  bool hasMargin_ = random_.chance(0.55);
  Values buffers_;
  Values counters_;
  Values symbols_;
  std::map<std::pair<int, size_t>, Terms> subscripts_;  // by buffer and depth
};

void nest(Draft& draft, const Value& x) {
  Nest(draft, x.element).addLoops(draft.random().pick({0, 1, 1, 1, 2, 2, 2, 2, 3}));
}

void sum(Draft& draft, const Value& x) { Nest(draft, x.element).folded(draft.partner(scalarOf(x.element))); }

// A producer and its consumer.
void temporary(Draft& draft, const Value& x) {
  Nest producer(draft, x.element);
  const Value buffer = draft.emit("memref.alloc", {}, anyMemref(draft.random(), x.element), {segments({0, 0})});
  producer.fill(buffer);
  nest(draft, x);
  if (draft.random().chance(0.3)) draft.keep(buffer);
}

}  // namespace
}  // namespace upstream

Dialect affineDialect() {
  using namespace upstream;
  Dialect dialect =
      dialectOf("affine", Type::Form::buffer,
                joined({{nest, nest, nest, nest, nest, sum, temporary, temporary}, indexSteps()}), anyMemref);
  dialect.types = {dtype::i32, dtype::i32, dtype::i32, dtype::i64, dtype::f32};
  dialect.mostSteps = 3;
  return dialect;
}

}  // namespace assay::fuzz
