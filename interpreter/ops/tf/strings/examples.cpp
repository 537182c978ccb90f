// Parses serialized tf.train.Example messages into dense, sparse and ragged tensors.
#include <algorithm>
#include <unordered_map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/protobuf.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

using Keys = std::vector<std::string>;
using Features = std::unordered_map<std::string_view, std::string_view>;

// An Example has a Features in field 1, which has a map in field 1. Of repeated keys the last counts.
Features featuresOf(std::string_view example) {
  Features features;
  for (const std::string_view map : tf::Message(example).strings(1)) {
    for (const std::string_view bytes : tf::Message(map).strings(1)) {
      const tf::Message entry(bytes);
      features[entry.string(1)] = entry.string(2);
    }
  }
  return features;
}

// A Feature has a list of strings, floats or integers in field 1, 2 or 3. Absent if there is none.
Tensor valuesOf(const Features& features, const std::string& key, ElementType type) {
  const auto found = features.find(key);
  if (found == features.end() || found->second.empty()) return {};
  const tf::Message feature(found->second);
  const uint64_t kind = feature.firstNumber();
  require(kind >= 1 && kind <= 3 && type == std::array{dtype::string, dtype::f32, dtype::i64}[kind - 1], "feature ",
          quoted(key), " is not a list of ", type);
  const tf::Message list(feature.string(kind));
  if (type == dtype::f32) return fromVector(type, list.floats(1));
  if (type == dtype::i64) return fromVector(type, list.integers(1));
  const std::vector<std::string_view> strings = list.strings(1);
  return tf::stringVector({strings.begin(), strings.end()});
}

struct Batch {
  explicit Batch(const Tensor& serialized) : shape(serialized.shape()) {
    require(serialized.rank() <= 1, "the examples must be a scalar or a vector, got ", serialized);
    for (const std::string& example : serialized.elements<std::string>()) examples.push_back(featuresOf(example));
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
  explicit Parser(OpView& op) {
    op.ignore({"Nsparse", "Ndense", "num_sparse"});
    for (size_t i = 0; i < op.resultCount(); ++i) types.push_back(op.resultType(i).element);
    for (const ir::Attribute& attribute : op.attr("dense_shapes", std::vector<ir::Attribute>())) {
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

}  // namespace

void addTfExamples(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  constexpr OpTraits kStrings{.types = kString};
  ops.add("tf.ParseExample", parseExample, kStrings);
  ops.add("tf.ParseExampleV2", parseExampleV2, kStrings);
  ops.add("tf.ParseSingleExample", parseSingleExample, kStrings);
}

}  // namespace assay
