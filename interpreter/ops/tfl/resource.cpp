// Variables and hash tables, which last for a run.
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"

namespace assay::tfl {
namespace {

// From int64 to strings or the other way. Only its first import counts, and of equal keys the first.
struct Table : Object {
  std::string describe() const override { return concat("table of ", counted(positions.size(), "key")); }

  Tensor values;  // absent before the import
  std::map<std::string, int64_t> positions;
};

struct Resources {
  std::map<std::pair<std::string, std::string>, Handle> variables;
  std::map<int64_t, Handle> tables;
};

// TFLite has some scalars as vectors of one, and programs declare them either way.
Tensor shapedAs(const Type& declared, const Tensor& scalar) {
  return declared.shape && declared.shape->empty() ? scalar : scalar.reshaped({1});
}

Kernel varHandle(OpView& op) {
  const std::pair key{op.attr("container", ""), op.attr("shared_name", "")};
  return [key, &declared = op.resultType()](Context& context) {
    Handle& variable = context.state<Resources>().variables[key];
    if (variable == nullptr) variable = std::make_shared<Variable>(key.second);
    return shapedAs(declared, Tensor::holding(dtype::resource, variable));
  };
}

void assignVariable(const Tensor& handle, Tensor value) {
  auto& variable = handle.object<Variable>("a variable");
  variable.value = std::move(value);
  variable.unspecified = false;
}

// Quantized values are not rescaled on the way.
Kernel readVariable(OpView& op) {
  return [type = op.resultType().element](const Tensor& handle) {
    const Tensor& value = handle.object<Variable>("a variable").read();
    require(value.type().storageType() == type.storageType(), "cannot read ", value, " as ", type);
    return value.retyped(type);
  };
}

Kernel hashtable(OpView& op) {
  op.ignore({"key_dtype", "value_dtype"});  // the import's operands have them
  return [id = op.attr<int64_t>("table_id"), &declared = op.resultType()](Context& context) {
    Handle& table = context.state<Resources>().tables[id];
    if (table == nullptr) table = std::make_shared<Table>();
    return shapedAs(declared, Tensor::holding(dtype::resource, table));
  };
}

std::vector<std::string> keyTexts(const Tensor& keys) {
  if (keys.type().is(kString)) return {keys.elements<std::string>().begin(), keys.elements<std::string>().end()};
  std::vector<std::string> texts;
  for (const int64_t key : integers(keys)) texts.push_back(std::to_string(key));
  return texts;
}

void hashtableImport(const Tensor& handle, const Tensor& keys, const Tensor& values) {
  auto& table = handle.object<Table>("a table");
  math::requireSameShape(keys, values);
  if (table.values) return;
  table.values = values.reshaped({values.size()});
  for (int64_t position = 0; std::string& key : keyTexts(keys)) table.positions.emplace(std::move(key), position++);
}

Tensor hashtableFind(const Tensor& handle, const Tensor& keys, const Tensor& fallback) {
  const auto& table = handle.object<Table>("a table");
  if (!table.values) throwError(ErrorKind::runtime, Cause::uninitialized, {"the table has not been imported"});
  require(fallback.size() > 0 && fallback.type() == table.values.type(), fallback, " is no default for this table");
  Tensor found = math::broadcastTo(math::takeElement(fallback, 0), keys.shape());
  MarkBuffer marks(found.size());
  for (int64_t position = 0; const std::string& key : keyTexts(keys)) {
    const auto entry = table.positions.find(key);
    if (entry != table.positions.end()) math::copyRun(table.values, entry->second, found, position, 1);
    marks.set(position, entry != table.positions.end() ? table.values.markAt(entry->second) : fallback.markAt(0));
    marks.add(position, keys.markAt(position));
    ++position;
  }
  marks.moveTo(found);
  if (coversShape(keys.worstMark())) addMark(found, keys.worstMark());
  return found;
}

Kernel hashtableSize(OpView& op) {
  return [&declared = op.resultType()](const Tensor& handle) {
    return shapedAs(declared, fromScalar(dtype::i64, handle.object<Table>("a table").positions.size()));
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflResource(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.assign_variable", assignVariable, Fact::variable | Fact::writes | handsOn({1}) | takesContent(1));
  ops.add("tfl.hashtable", hashtable, Fact::table | Fact::namesResource);
  ops.add("tfl.hashtable_find", hashtableFind, Flow::forwarding | Fact::table | takesContent(2));
  ops.add("tfl.hashtable_import", hashtableImport,
          handsOn({2}) | Fact::table | Fact::writes | takesContent(2, OpFacts::Content::stacked));
  ops.add("tfl.hashtable_size", hashtableSize, Fact::table);
  ops.add("tfl.read_variable", readVariable, Fact::variable | handsOn({0}) | givesContent(0));
  ops.add("tfl.var_handle", varHandle, Fact::variable | Fact::namesResource);
}

}  // namespace assay
