// Lookup tables. The handle of a V2 op is a resource; that of an older one is a reference to the table's name.
#include <algorithm>

#include "interpreter/exec/marking.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/program.h"
#include "interpreter/exec/steering.h"
#include "interpreter/math/rows.h"
#include "interpreter/ops/tf/data/dataset.h"
#include "interpreter/ops/tf/state/resources.h"
#include "interpreter/ops/tf/state/table.h"

namespace assay {
namespace {

using Kind = LookupTable::Kind;

// The tables that older ops have made, by the two strings of their handles.
struct TableNames {
  std::vector<Handle> tables;
};

Tensor referenceTo(Context& context, const Handle& table) {
  std::vector<Handle>& tables = context.state<TableNames>().tables;
  const auto position = std::ranges::find(tables, table) - tables.begin();
  if (position == std::ssize(tables)) tables.push_back(table);
  Tensor name = fromStrings({2}, {"table", std::to_string(position)});
  return Tensor::holding(dtype::reference, std::make_shared<Variable>("table", std::move(name)));
}

LookupTable& tableIn(Context& context, const Tensor& handle) {
  if (handle.type() != dtype::string) return handle.object<LookupTable>("a table");
  const std::vector<Handle>& tables = context.state<TableNames>().tables;
  for (size_t position = 0; position < tables.size() && handle.size() == 2; ++position) {
    if (handle.elements<std::string>()[1] == std::to_string(position))
      return dynamic_cast<LookupTable&>(*tables[position]);
  }
  fail(handle, " does not name a table");
}

// A dense table takes the keys that mark its empty and deleted buckets; those give the shape of all keys.
template <Kind kKind, size_t kReservedKeys = 0>
Kernel create(OpView& op) {
  op.ignore({"use_node_name_sharing", "initial_num_buckets", "max_load_factor"});
  const auto keyType = kReservedKeys > 0 ? op.operandType(0).element : op.attr<ElementType>("key_dtype");
  const auto valueType = op.attr<ElementType>("value_dtype");
  const PartialShape valueShape = op.attr("value_shape", PartialShape(Shape()));
  verify(isStatic(valueShape), "the value shape must be static, not ", shapeText(valueShape));
  verify(keyType.is(kInteger | kString) && valueType.is(kBoolean | kNumeric | kString | kVariant), "no table maps ",
         keyType, " to ", valueType);
  verify(op.operandCount() == kReservedKeys, "takes ", counted(kReservedKeys, "operand"), ", got ", op.operandCount());
  const bool anonymous = !factsOf(op.program().registry(), op.op()).is(Fact::namesResource);
  const bool byReference = op.resultType().element == dtype::string;
  return [=, valueShape = valueShape.value_or(Shape()), name = ResourceName::privateUnlessShared(op)](
             Context& context, const Tensors& reserved) {
    LookupTable fresh(kKind, keyType, valueType, valueShape, reserved.empty() ? Shape() : reserved[0].shape());
    // Looking each up among those before it checks its type and shape, and that they differ.
    for (const Tensor& key : reserved) {
      fresh.remove(key);
      fresh.reservedKeys.push_back(key);
    }
    const Handle table =
        anonymous ? std::make_shared<LookupTable>(fresh) : findOrCreate<LookupTable>(context, name, fresh);
    const auto& found = dynamic_cast<const LookupTable&>(*table);
    if (found.keyType() != keyType || found.valueType() != valueType) {
      fail("the name ", quoted(name.name), " is taken: ", found.describe());
    }
    return byReference ? referenceTo(context, table) : makeResource(table);
  };
}

// The executor sees only the tables behind resource handles, so the ops mark both kinds. Values keep their own marks,
// and a marked key leaves open what any key finds.
Tensor marked(Context& context, const LookupTable& table, Tensor result) {
  addMark(result, stateMark(context, table));
  return result;
}

LookupTable& tableToChange(Context& context, const Tensor& handle, const Tensor& keys) {
  LookupTable& table = tableIn(context, handle);
  markState(context, table, std::max({handle.worstMark(), keys.worstMark(), steeringMark(context)}));
  return table;
}

void refuseBuckets(const LookupTable& table) {
  if (!table.reservedKeys.empty()) unsupported("importing or exporting the buckets of a dense table is not supported");
}

Tensor find(Context& context, const Tensor& handle, const Tensor& keys, const Tensor& fallback) {
  const LookupTable& table = tableIn(context, handle);
  return marked(context, table, table.find(keys, fallback));
}

Tensor size(Context& context, const Tensor& handle) {
  const LookupTable& table = tableIn(context, handle);
  return marked(context, table, Tensor::scalar(table.size()));
}

void insert(Context& context, const Tensor& handle, const Tensor& keys, const Tensor& values) {
  tableToChange(context, handle, keys).insert(keys, values);
}

void removeKeys(Context& context, const Tensor& handle, const Tensor& keys) {
  tableToChange(context, handle, keys).remove(keys);
}

void importAll(Context& context, const Tensor& handle, const Tensor& keys, const Tensor& values) {
  LookupTable& table = tableToChange(context, handle, keys);
  refuseBuckets(table);
  require(keys.size() > 0 || table.kind() != Kind::fixed, "a table cannot be initialized with no keys");
  table.fill(keys, values);
}

void initialize(Context& context, const Tensor& handle, const Tensor& keys, const Tensor& values) {
  require(tableIn(context, handle).kind() == Kind::fixed, "a mutable table cannot be initialized");
  require(keys.rank() == 1, "the keys must be a vector, got ", keys);
  importAll(context, handle, keys, values);
}

void initializeFromDataset(Context& context, const Tensor& handle, const Tensor& dataset) {
  LookupTable& table = tableIn(context, handle);
  Traversal traversal{context};
  Tensors keys;
  Tensors values;
  Tensors element;
  for (Cursor cursor(datasetIn(dataset)); cursor.next(traversal, element);) {
    require(element.size() == 2, "each element must be a key and a value");
    checkItemCount(2 * std::ssize(keys));
    keys.push_back(element[0]);
    values.push_back(element[1]);
  }
  markState(context, table, traversal.mark);
  initialize(context, handle, math::fromRows(table.keyType(), {}, keys), math::fromRows(table.valueType(), {}, values));
}

// TensorFlow gives the entries in the order of its hash map.
Tensors exportAll(Context& context, const Tensor& handle) {
  const LookupTable& table = tableIn(context, handle);
  refuseBuckets(table);
  Tensors results = table.exported();
  addMark(results, table.size() > 1 ? Mark::free : stateMark(context, table));
  return results;
}

}  // namespace

void addTfLookupTable(Registry& ops) {
  const Registry::Shared all(ops, Fact::table);
  const auto addBoth = [&](const std::string& name, auto definition, const OpFacts& facts = {}) {
    ops.add(name, definition, {.types = kString}, facts);
    ops.add(name + "V2", definition, {.types = kResource}, facts);
  };
  ops.add("tf.AnonymousHashTable", create<Kind::fixed>);
  ops.add("tf.AnonymousMutableDenseHashTable", create<Kind::changeable, 2>);
  ops.add("tf.AnonymousMutableHashTable", create<Kind::changeable>);
  ops.add("tf.AnonymousMutableHashTableOfTensors", create<Kind::changeable>);
  addBoth("tf.HashTable", create<Kind::fixed>, Fact::namesResource);
  addBoth("tf.InitializeTable", initialize,
          Flow::forwarding | Fact::writes | Fact::initializes | takesContent(2, OpFacts::Content::stacked));
  ops.add("tf.InitializeTableFromDataset", initializeFromDataset, {.types = kResource},
          Fact::writes | Fact::initializes | Fact::dataset);
  addBoth("tf.LookupTableExport", exportAll, Fact::sizedByValues);
  addBoth("tf.LookupTableFind", find, Flow::forwarding | takesContent(2));
  addBoth("tf.LookupTableImport", importAll,
          Flow::forwarding | Fact::writes | takesContent(2, OpFacts::Content::stacked));
  addBoth("tf.LookupTableInsert", insert, Flow::forwarding | Fact::writes | takesContent(2, OpFacts::Content::stacked));
  ops.add("tf.LookupTableRemoveV2", removeKeys, {.types = kResource}, Fact::writes);
  addBoth("tf.LookupTableSize", size);
  ops.add("tf.MutableDenseHashTableV2", create<Kind::changeable, 2>, Fact::namesResource);
  addBoth("tf.MutableHashTable", create<Kind::changeable>, Fact::namesResource);
  addBoth("tf.MutableHashTableOfTensors", create<Kind::changeable>, Fact::namesResource);
}

}  // namespace assay
