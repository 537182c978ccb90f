#include "harness/inputs/blueprint.h"

#include <algorithm>

#include "harness/inputs/flow.h"
#include "interpreter/exec/program.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/ops/tf/data/dataset.h"
#include "interpreter/ops/tf/state/table.h"
#include "interpreter/value/buffer.h"
#include "interpreter/value/concrete_shape.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/optional.h"
#include "interpreter/value/tensor_list.h"

namespace assay {
namespace {

using Ops = std::vector<ir::Op>;

const Type kAnyFloats{.element = dtype::f32};

bool isPlainData(const Type& type) { return type.element.storage() != Storage::handle && !type.element.is(kOpaque); }

// The first op that has all these facts.
ir::Op findWith(const Ops& ops, std::initializer_list<Fact> wanted) {
  const auto found = std::ranges::find_if(ops, [&](ir::Op op) {
    return std::ranges::all_of(wanted, [facts = factsOf(op)](Fact fact) { return facts.is(fact); });
  });
  return found == ops.end() ? ir::Op() : *found;
}

// Of the ops on this kind of object, the one that tells the most of what it holds. One that reads comes first.
ir::Op findTelling(const Ops& ops, Fact kind) {
  const auto rank = [&](ir::Op op) {
    const OpFacts facts = factsOf(op);
    const bool tells = facts.is(kind) && contentOf(facts.content, op);
    return std::pair(tells ? facts.content.layout : OpFacts::Content::none, !facts.content.isResult);
  };
  const auto best = std::ranges::min_element(ops, {}, rank);
  return best == ops.end() || rank(*best).first == OpFacts::Content::none ? ir::Op() : *best;
}

const Type& typeAt(const std::vector<ir::Value>& values, size_t index) {
  return index < values.size() ? values[index].type() : kAnyFloats;
}

std::vector<Type> typesOf(const std::vector<ir::Value>& values) {
  std::vector<Type> types;
  for (const ir::Value value : values) types.push_back(value.type());
  return types;
}

Type stacked(const Type& item) {
  Type type{.element = isPlainData(item) ? item.element : dtype::f32, .shape = item.shape};
  if (type.shape) type.shape->insert(type.shape->begin(), kDynamic);
  return type;
}

Type unstacked(Type type) {
  if (type.shape && !type.shape->empty()) type.shape->erase(type.shape->begin());
  return type;
}

Tensors itemsOf(const Tensor& leaf) { return leaf.rank() == 0 ? Tensors{leaf} : math::unstack(leaf, 0); }

// That of a variable's value, or of a list's item.
Type contentType(const Ops& consumers, Fact kind) {
  const ir::Op op = findTelling(consumers, kind);
  if (!op) return kAnyFloats;
  const OpFacts::Content content = factsOf(op).content;
  const Type& type = contentOf(content, op).type();
  if (content.layout == OpFacts::Content::flat) return {.element = type.element};
  return content.layout == OpFacts::Content::stacked ? unstacked(type) : type;
}

// A function that takes the elements has them after the state, if there is one, and before what it captures.
std::vector<Type> datasetComponents(ir::Op consumer) {
  std::vector<Type> types;
  if (const std::vector<ir::Function> callees = calleesOf(consumer); !callees.empty()) {
    const std::vector<const Type*> arguments = callees[0].argumentTypes();
    const ir::Attribute state = consumer.attribute("Tstate");
    const size_t first = state ? state.as<std::vector<ir::Attribute>>().size() : 0;
    for (size_t i = 0; i + consumer.operands().size() - 1 < arguments.size() && first + i < arguments.size(); ++i) {
      types.push_back(*arguments[first + i]);
    }
    if (!types.empty()) return types;
  }
  const ir::Attribute elements = consumer.attribute("output_types");
  const ir::Attribute shapes = consumer.attribute("output_shapes");
  const OpFacts::Content::Layout layout = factsOf(consumer).content.layout;
  if (!elements || !shapes)
    return layout == OpFacts::Content::item ? typesOf(consumer.results()) : std::vector{kAnyFloats};
  const auto shapeList = shapes.as<std::vector<ir::Attribute>>();
  for (const ir::Attribute& element : elements.as<std::vector<ir::Attribute>>()) {
    Type type{.element = element.as<ElementType>()};
    if (types.size() < shapeList.size()) type.shape = shapeList[types.size()].as<PartialShape>();
    types.push_back(layout == OpFacts::Content::stacked ? unstacked(type) : type);
  }
  return types;
}

}  // namespace

Blueprint::Blueprint(ir::Function entry, int64_t vscale) {
  const std::vector<ir::Value> arguments = entry.regions()[0].blocks()[0].arguments();
  for (const size_t position : inputPositions(builtinOps(), entry)) {
    argument_ = position;
    Type type = arguments.at(position).type();
    if (type.form == Type::Form::vector) type.shape = vectorShape(type, vscale);
    if (type.form == Type::Form::buffer && !lanesOf(type, vscale).empty())
      type.members[0].shape = lanesOf(type, vscale);
    builders_.push_back(plan(type, isPlainData(type) ? Ops() : consumersOf(arguments[position])));
  }
}

Tensors Blueprint::build(const Tensors& leaves) const {
  Tensors inputs;
  for (const Builder& builder : builders_) inputs.push_back(builder(leaves));
  return inputs;
}

size_t Blueprint::addLeaf(const Type& type) {
  leaves_.push_back({type.element, type.shape, type.bounds, argument_});
  return leaves_.size() - 1;
}

Blueprint::Builder Blueprint::plan(const Type& type, const Ops& consumers) {
  if (type.form == Type::Form::unsupported) unsupported("the type ", type, " is not supported");
  if (type.form == Type::Form::any) return plan(kAnyFloats, {});
  if (type.form == Type::Form::reference) {
    Type content = type;
    content.form = Type::Form::tensor;
    return [value = plan(content, consumers)](const Tensors& leaves) {
      return Tensor::holding(dtype::reference, std::make_shared<Variable>("input", value(leaves)));
    };
  }
  if (type.form == Type::Form::buffer) {
    if (type.element == dtype::buffer) unsupported("no input can be given for an argument of type ", type);
    return plan({.element = type.element, .shape = contentShape(type)}, {});
  }
  if (isPlainData(type)) return [leaf = addLeaf(type)](const Tensors& leaves) { return leaves[leaf]; };
  if (type.element == dtype::tuple)
    return [members = planAll(type.members)](const Tensors& leaves) { return makeTuple(members(leaves)); };
  if (type.element.is(kOpaque)) return [element = type.element](const Tensors&) { return Tensor(element); };
  const Shape shape = concreteShape(type.shape, 1);
  return
      [shape, handle = type.element == dtype::resource ? planResource(type, consumers) : planVariant(type, consumers)](
          const Tensors& leaves) { return math::broadcastTo(handle(leaves), shape); };
}

std::function<Tensors(const Tensors&)> Blueprint::planAll(const std::vector<Type>& types) {
  std::vector<Builder> builders;
  for (const Type& type : types) builders.push_back(plan(type, {}));
  return [builders](const Tensors& leaves) {
    Tensors values;
    for (const Builder& builder : builders) values.push_back(builder(leaves));
    return values;
  };
}

Blueprint::Builder Blueprint::planResource(const Type& type, const Ops& consumers) {
  if (findWith(consumers, {Fact::table})) return planTable(consumers);
  if (findWith(consumers, {Fact::iterator, Fact::dataset}))
    return [](const Tensors&) { return makeResource(std::make_shared<Iterator>()); };
  const ir::Op plain = findTelling(consumers, Fact::iterator);
  if (const ir::Op next = plain ? plain : findWith(consumers, {Fact::iterator, Fact::optional})) {
    return [dataset = planDataset(plain ? typesOf(next.results()) : datasetComponents(next))](const Tensors& leaves) {
      return makeIterator(dataset(leaves));
    };
  }
  const ir::Op read = findTelling(consumers, Fact::variable);
  const Ops readers = read && !read.results().empty() ? consumersOf(read.results()[0]) : Ops();
  Type content = type.members.empty() ? contentType(consumers, Fact::variable) : type.members[0];
  if (content.element == dtype::resource) content = kAnyFloats;
  return [name = concat("input ", argument_), value = plan(content, readers)](const Tensors& leaves) {
    return makeResource(std::make_shared<Variable>(name, value(leaves)));
  };
}

Blueprint::Builder Blueprint::planTable(const Ops& consumers) {
  const ir::Op user = findTelling(consumers, Fact::table);
  const std::vector<ir::Value> operands = user ? user.operands() : std::vector<ir::Value>();
  const size_t keys = addLeaf(stacked({.element = user ? typeAt(operands, 1).element : dtype::i64, .shape = Shape{}}));
  const size_t values = addLeaf(stacked({.element = typeAt(operands, 2).element, .shape = Shape{}}));
  const bool isFilledLater = static_cast<bool>(findWith(consumers, {Fact::initializes}));
  return [keys, values, isFilledLater](const Tensors& leaves) {
    const auto kind = isFilledLater ? LookupTable::Kind::fixed : LookupTable::Kind::changeable;
    const auto table = std::make_shared<LookupTable>(kind, leaves[keys].type(), leaves[values].type());
    const int64_t count = std::min(leaves[keys].size(), leaves[values].size());
    if (!isFilledLater)
      table->insert(math::slice(leaves[keys], {0}, {count}), math::slice(leaves[values], {0}, {count}));
    return makeResource(table);
  };
}

Blueprint::Builder Blueprint::planVariant(const Type& type, const Ops& consumers) {
  if (const ir::Op user = findWith(consumers, {Fact::dataset})) {
    return planDataset(type.members.empty() ? datasetComponents(user) : type.members);
  }
  if (findWith(consumers, {Fact::map}))
    return [](const Tensors&) { return makeVariant(std::make_shared<TensorMap>()); };
  if (findWith(consumers, {Fact::optional}) || type.members.size() > 1) {
    const ir::Op get = findTelling(consumers, Fact::optional);
    return [present = addLeaf({.element = dtype::i1, .shape = Shape{}}),
            components =
                planAll(get && type.members.empty() ? typesOf(get.results()) : type.members)](const Tensors& leaves) {
      return makeOptional(scalarBoolean(leaves[present]) ? std::optional(components(leaves)) : std::nullopt);
    };
  }
  return planList(type.members.empty() ? contentType(consumers, Fact::list) : type.members[0]);
}

Blueprint::Builder Blueprint::planList(const Type& item) {
  if (!isPlainData(item)) return [item](const Tensors&) { return makeList(item.element, item.shape, {}); };
  return [shape = item.shape, leaf = addLeaf(stacked(item))](const Tensors& leaves) {
    return makeList(leaves[leaf].type(), shape, itemsOf(leaves[leaf]));
  };
}

Blueprint::Builder Blueprint::planDataset(const std::vector<Type>& components) {
  const size_t first = leaves_.size();
  for (const Type& component : components) addLeaf(stacked(component));
  return [first, count = components.size()](const Tensors& leaves) {
    std::vector<Tensors> elements;
    for (size_t i = 0; i < count; ++i) {
      const Tensors items = itemsOf(leaves[first + i]);
      elements.resize(i == 0 ? items.size() : std::min(elements.size(), items.size()));
      for (size_t k = 0; k < elements.size(); ++k) elements[k].push_back(items[k]);
    }
    return makeDataset(std::move(elements));
  };
}

}  // namespace assay
