// Parses serialized Example and SequenceExample messages into dense, sparse and ragged tensors.
#include <algorithm>
#include <unordered_map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"
#include "interpreter/ops/tf/strings/string_mapping.h"
#include "interpreter/ops/tf/unspecified.h"
#include "interpreter/value/protobuf.h"

namespace assay {
namespace {

using Keys = std::vector<std::string>;
using Features = std::unordered_map<std::string_view, std::string_view>;

// Both messages have their features in field 1, and a SequenceExample has lists of them in field 2. Each of these has
// a map in field 1. Of repeated keys the last counts.
Features featuresOf(std::string_view example, uint64_t field) {
  Features features;
  for (const std::string_view map : protobuf::Message(example).strings(field)) {
    for (const std::string_view bytes : protobuf::Message(map).strings(1)) {
      const protobuf::Message entry(bytes);
      features[entry.string(1)] = entry.string(2);
    }
  }
  return features;
}

// A Feature has a list of strings, floats or integers in field 1, 2 or 3. Absent if there is none.
Tensor valuesOf(const Features& features, const std::string& key, ElementType type) {
  const auto found = features.find(key);
  if (found == features.end() || found->second.empty()) return {};
  const protobuf::Message feature(found->second);
  const uint64_t kind = feature.firstNumber();
  require(kind >= 1 && kind <= 3 && type == std::array{dtype::string, dtype::f32, dtype::i64}[kind - 1], "feature ",
          quoted(key), " is not a list of ", type);
  const protobuf::Message list(feature.string(kind));
  if (type == dtype::f32) return fromVector(type, list.floats(1));
  if (type == dtype::i64) return fromVector(type, list.integers(1));
  const std::vector<std::string_view> strings = list.strings(1);
  return tf::stringVector({strings.begin(), strings.end()});
}

struct Batch {
  Batch() = default;
  explicit Batch(const Tensor& serialized, uint64_t field = 1) : shape(serialized.shape()) {
    require(serialized.rank() <= 1, "the examples must be a scalar or a vector, got ", serialized);
    for (const std::string& example : serialized.elements<std::string>())
      examples.push_back(featuresOf(example, field));
  }

  tf::RaggedTensor ragged(const std::string& key, ElementType type) const {
    Ints splits{0};
    Tensors rows{Tensor(type, {0})};
    for (const Features& features : examples) {
      const Tensor values = valuesOf(features, key, type);
      if (values) rows.push_back(values);
      splits.push_back(splits.back() + (values ? values.size() : 0));
    }
    return {{splits}, math::concatenate(rows, 0)};
  }

  tf::SparseTensor sparse(const std::string& key, ElementType type) const {
    const tf::SparseTensor matrix = ragged(key, type).entries();
    return shape.empty() ? matrix.project({1}) : matrix;
  }

  Tensor fixed(const std::string& key, const Tensor& fallback, const Shape& itemShape) const {
    require(fallback.size() == 0 || fallback.shape() == itemShape, "the default of ", quoted(key),
            " must have the shape ", itemShape, ", got ", fallback);
    Tensor result(fallback.type(), batched(itemShape));
    const int64_t size = elementCount(itemShape);
    for (int64_t i = 0; i < std::ssize(examples); ++i) {
      const Tensor values = valuesOf(examples[i], key, fallback.type());
      require(values || fallback.size() > 0, "example ", i, " lacks the feature ", quoted(key),
              ", which has no default");
      require(!values || values.size() == size, "feature ", quoted(key), " of example ", i, " does not have ", size,
              " values");
      math::copyRun(values ? values : fallback, 0, result, i * size, size);
    }
    return result;
  }

  // The first dimension of `itemShape` becomes the longest example's.
  Tensor padded(const std::string& key, const Tensor& padding, Shape itemShape) const {
    require(padding.size() == 1, "the padding of ", quoted(key), " must be one element, got ", padding);
    const tf::RaggedTensor rows = ragged(key, padding.type());
    const Ints& splits = rows.splits[0];
    const int64_t stride = std::max<int64_t>(elementCount(std::span(itemShape).subspan(1)), 1);
    const int64_t longest = rows.entries().shape[1];
    itemShape[0] = longest / stride;
    Tensor result = math::broadcastTo(padding.reshaped({}), batched(itemShape));
    for (int64_t i = 0; i < std::ssize(examples); ++i) {
      const int64_t count = splits[i + 1] - splits[i];
      require(count % stride == 0 && (count == 0 || result.size() > 0), "feature ", quoted(key), " of example ", i,
              " has ", count, " values, which are no whole number of items");
      math::copyRun(rows.values, splits[i], result, i * longest, count);
    }
    return result;
  }

  Shape batched(Shape itemShape) const {
    itemShape.insert(itemShape.begin(), shape.begin(), shape.end());
    return itemShape;
  }

  Shape shape;
  std::vector<Features> examples;
};

// The results are the sparse features' indices, values and shapes, the dense ones, and the ragged ones' values and
// splits.
struct Parser {
  explicit Parser(OpView& op, std::string_view shapesName = "dense_shapes") {
    op.ignore({"Nsparse", "Ndense", "num_sparse"});
    for (size_t i = 0; i < op.resultCount(); ++i) types.push_back(op.resultType(i).element);
    for (const ir::Attribute& attribute : op.attr(shapesName, std::vector<ir::Attribute>())) {
      const auto shape = attribute.as<PartialShape>();
      require(shape && (shape->empty() || isStatic(Shape(shape->begin() + 1, shape->end()))),
              "only the first dimension of a dense shape may be unknown, got ", shapeText(shape));
      denseShapes.push_back(*shape);
    }
  }

  Tensors parse(const Tensor& serialized, const Keys& sparseKeys, const Keys& denseKeys, const Keys& raggedKeys,
                std::span<const Tensor> defaults) const {
    const size_t sparseCount = sparseKeys.size();
    require(denseKeys.size() == denseShapes.size() && defaults.size() == denseShapes.size() &&
                3 * sparseCount + denseKeys.size() + 2 * raggedKeys.size() == types.size(),
            "the numbers of keys do not fit those of the defaults, the dense shapes and the results");
    const Batch batch(serialized);
    Tensors results(types.size());
    for (size_t i = 0; i < sparseCount; ++i) {
      const Tensors parts = batch.sparse(sparseKeys[i], types[sparseCount + i]).results();
      for (size_t part = 0; part < 3; ++part) results[part * sparseCount + i] = parts[part];
    }
    size_t next = 3 * sparseCount;
    for (size_t i = 0; i < denseKeys.size(); ++i) {
      const Shape& shape = denseShapes[i];
      results[next++] = isStatic(shape) ? batch.fixed(denseKeys[i], defaults[i], shape)
                                        : batch.padded(denseKeys[i], defaults[i], shape);
    }
    for (const std::string& key : raggedKeys) {
      const tf::RaggedTensor rows = batch.ragged(key, types[next]);
      const size_t splits = next + raggedKeys.size();
      results[splits] = fromVector(types[splits], batch.shape.empty() ? Ints() : rows.splits[0]);
      results[next++] = rows.values;
    }
    return results;
  }

  std::vector<ElementType> types;
  std::vector<Shape> denseShapes;
};

Keys keysIn(std::span<const Tensor> tensors) {
  Keys keys;
  for (const Tensor& tensor : tensors) std::ranges::copy(tensor.elements<std::string>(), std::back_inserter(keys));
  return keys;
}

// Names serve only in the engine's messages.
void checkNames(const Tensor& names, const Tensor& serialized) {
  if (names.size() > 0) math::requireSameShape(names, serialized);
}

Kernel parseExample(OpView& op) {
  const Parser parser(op);
  const size_t denseCount = parser.denseShapes.size();
  verify(op.operandCount() >= 2 + 2 * denseCount, "needs a key and a default for each dense shape");
  return [parser, denseCount](const Tensor& serialized, const Tensor& names, const Tensors& rest) {
    math::requireRank(serialized, 1, "the examples");
    checkNames(names, serialized);
    const std::span<const Tensor> keys = std::span(rest).first(rest.size() - denseCount);
    return parser.parse(serialized, keysIn(keys.first(keys.size() - denseCount)), keysIn(keys.last(denseCount)), {},
                        std::span(rest).last(denseCount));
  };
}

Kernel parseExampleV2(OpView& op) {
  return [parser = Parser(op)](const Tensor& serialized, const Tensor& names, const Tensor& sparseKeys,
                               const Tensor& denseKeys, const Tensor& raggedKeys, const Tensors& defaults) {
    checkNames(names, serialized);
    return parser.parse(serialized, keysIn({&sparseKeys, 1}), keysIn({&denseKeys, 1}), keysIn({&raggedKeys, 1}),
                        defaults);
  };
}

Kernel parseSingleExample(OpView& op) {
  return [parser = Parser(op), sparseKeys = op.attr("sparse_keys", Keys()), denseKeys = op.attr("dense_keys", Keys())](
             const Tensor& serialized, const Tensors& defaults) {
    math::requireRank(serialized, 0, "the example");
    return parser.parse(serialized, sparseKeys, denseKeys, {}, defaults);
  };
}

// The features of one key's lists, each as an example of its own.
struct Steps {
  Steps(const Batch& lists, const std::string& key, bool mayBeMissing) {
    for (const Features& example : lists.examples) {
      const auto found = example.find(key);
      require(mayBeMissing || found != example.end(), "an example lacks the feature list ", quoted(key));
      for (const std::string_view step : protobuf::Message(found == example.end() ? "" : found->second).strings(1))
        all.examples.push_back({{found->first, step}});
      lengths.push_back(std::ssize(all.examples) - splits.back());
      splits.push_back(std::ssize(all.examples));
    }
    all.shape = {splits.back()};
  }

  Batch all;
  Ints splits{0};
  Ints lengths;
};

struct SequenceKeys {
  Keys sparse;
  Keys dense;
  Keys ragged;
};

// After the context's results come the sparse lists' indices, values and shapes, the dense ones' values and lengths,
// and the ragged ones' values, outer splits and inner splits.
class SequenceParser {
 public:
  explicit SequenceParser(OpView& op) : context_(op, "context_dense_shapes"), lists_(op, "feature_list_dense_shapes") {
    op.ignore({"Ncontext_sparse", "Ncontext_dense", "Nfeature_list_sparse", "Nfeature_list_dense"});
  }

  Tensors parse(const Tensor& serialized, const SequenceKeys& context, const SequenceKeys& keys,
                const Ints& mayBeMissing, const Tensors& defaults) const {
    const std::vector<ElementType>& types = lists_.types;
    size_t next = 3 * context.sparse.size() + context.dense.size() + 2 * context.ragged.size();
    require(next + 3 * keys.sparse.size() + 2 * keys.dense.size() + 3 * keys.ragged.size() == types.size() &&
                keys.dense.size() == lists_.denseShapes.size() && keys.dense.size() == mayBeMissing.size(),
            "the numbers of keys do not fit those of the dense shapes and the results");
    Parser contextParser = context_;
    contextParser.types.resize(next);
    Tensors results = contextParser.parse(serialized, context.sparse, context.dense, context.ragged, defaults);
    // For a single example the engine leaves the outermost splits unwritten, as scalars.
    const auto outermost = [&](const Tensor& splits) {
      return serialized.rank() == 0 ? tf::unspecifiedZeros(splits.type(), {}) : splits;
    };
    for (size_t i = next - context.ragged.size(); i < next; ++i) results[i] = outermost(results[i]);
    results.resize(types.size());
    const auto place = [&](const Tensors& parts, size_t keyCount) {
      for (size_t part = 0; part < parts.size(); ++part) results[next + part * keyCount] = parts[part];
      ++next;
    };
    const Batch lists(serialized, 2);
    for (const std::string& key : keys.sparse) {
      const tf::SparseTensor entries = ragged(lists, key, types[next + keys.sparse.size()]).entries();
      place((lists.shape.empty() ? entries.project({1, 2}) : entries).results(), keys.sparse.size());
    }
    next += 2 * keys.sparse.size();
    for (size_t i = 0; i < keys.dense.size(); ++i)
      place(dense(lists, keys.dense[i], types[next], lists_.denseShapes[i], mayBeMissing[i] != 0), keys.dense.size());
    next += keys.dense.size();
    for (const std::string& key : keys.ragged) {
      const Tensors parts = ragged(lists, key, types[next]).results(types[next + keys.ragged.size()]);
      place({parts[2], outermost(parts[0]), parts[1]}, keys.ragged.size());
    }
    return results;
  }

 private:
  static tf::RaggedTensor ragged(const Batch& lists, const std::string& key, ElementType type) {
    const Steps steps(lists, key, true);
    tf::RaggedTensor result = steps.all.ragged(key, type);
    result.splits.insert(result.splits.begin(), steps.splits);
    return result;
  }

  // Shorter lists are padded with zeros.
  static Tensors dense(const Batch& lists, const std::string& key, ElementType type, Shape shape, bool mayBeMissing) {
    const Steps steps(lists, key, mayBeMissing);
    const Tensor values = steps.all.fixed(key, Tensor(type, {0}), shape);
    const int64_t size = elementCount(shape);
    const int64_t longest = steps.lengths.empty() ? 0 : std::ranges::max(steps.lengths);
    shape.insert(shape.begin(), longest);
    Tensor result(type, lists.batched(shape));
    for (int64_t i = 0; i < std::ssize(steps.lengths); ++i)
      math::copyRun(values, steps.splits[i] * size, result, i * longest * size, steps.lengths[i] * size);
    return {result, fromVector(dtype::i64, lists.shape, steps.lengths)};
  }

  Parser context_;
  Parser lists_;
};

Kernel parseSequenceExample(OpView& op) {
  const auto keys = [&](const std::string& prefix) {
    return SequenceKeys{op.attr(prefix + "_sparse_keys", Keys()), op.attr(prefix + "_dense_keys", Keys()), {}};
  };
  const SequenceKeys lists = keys("feature_list");
  const Keys optional = op.attr("feature_list_dense_missing_assumed_empty", Keys());
  Ints mayBeMissing;
  for (const std::string& key : lists.dense) mayBeMissing.push_back(std::ranges::count(optional, key));
  return [=, parser = SequenceParser(op), context = keys("context")](const Tensor& serialized, const Tensor& names,
                                                                     const Tensors& defaults) {
    checkNames(names, serialized);
    return parser.parse(serialized, context, lists, mayBeMissing, defaults);
  };
}

Kernel parseSequenceExampleV2(OpView& op) {
  verify(op.operandCount() >= 9, "needs six lists of keys, and which dense lists may be missing");
  return [parser = SequenceParser(op)](const Tensor& serialized, const Tensor& names, const Tensors& rest) {
    checkNames(names, serialized);
    const auto keys = [&](size_t first) {
      return SequenceKeys{keysIn({&rest[first], 1}), keysIn({&rest[first + 1], 1}), keysIn({&rest[first + 2], 1})};
    };
    return parser.parse(serialized, keys(0), keys(3), toVector<int64_t>(rest[6]), {rest.begin() + 7, rest.end()});
  };
}

}  // namespace

void addTfExamples(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  constexpr OpTraits kStrings{.types = kString};
  ops.add("tf.ParseExample", parseExample, kStrings);
  ops.add("tf.ParseExampleV2", parseExampleV2, kStrings);
  ops.add("tf.ParseSequenceExample", parseSequenceExample, kStrings);
  ops.add("tf.ParseSequenceExampleV2", parseSequenceExampleV2, kStrings);
  ops.add("tf.ParseSingleExample", parseSingleExample, kStrings);
}

}  // namespace assay
