// Crosses of dense, sparse and ragged feature columns.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/strings/hashing.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

using Columns = std::vector<tf::RaggedTensor>;

tf::RaggedTensor denseColumn(const Tensor& x) {
  math::requireRank(x, 2, "a dense column");
  tf::RaggedTensor column{{}, x.reshaped({x.size()})};
  column.splitRows(x.shape());
  return column;
}

tf::RaggedTensor sparseColumn(const Tensor& indices, const Tensor& values, const Tensor& shape) {
  const tf::SparseTensor sparse(indices, values, shape);
  require(sparse.rank() == 2, "a sparse column must be a matrix, got the shape ", sparse.shape);
  return {{tf::splitsFromRowIds(sparse.coordinates(0), sparse.shape[0])}, values};
}

// For each row, every choice of one feature from each column, the last varying fastest. A choice is joined as text,
// or else hashed.
struct Cross {
  static Cross fromAttributes(OpView& op) {
    op.ignore({"Nsparse"});
    const auto buckets = op.attr<int64_t>("num_buckets");
    return {"_X_", op.attr<bool>("hashed_output"), op.attr<int64_t>("hash_key"), buckets > 0 ? buckets : INT64_MAX};
  }

  void write(const Columns& columns, int64_t row, const Ints& choice, Tensor& out, int64_t position) const {
    auto hash = static_cast<uint64_t>(key.value_or(0));
    for (size_t i = 0; i < columns.size(); ++i) {
      const Tensor& values = columns[i].values;
      const int64_t at = columns[i].splits[0][row] + choice[i];
      const std::string* text = values.type() == dtype::string ? &values.elements<std::string>()[at] : nullptr;
      if (hashed) {
        const uint64_t own = text != nullptr ? tf::fingerprint(*text) : elementAt<uint64_t>(values, at);
        hash = i == 0 && !key ? own : tf::chainFingerprints(hash, own);
      } else {
        tf::appendWithinLimit(out.mutableElements<std::string>()[position], i == 0 ? "" : separator,
                              text != nullptr ? *text : concat(elementAt<int64_t>(values, at)));
      }
    }
    noteStringsWritten(out, position, 1);
    if (hashed) out.mutableElements<int64_t>()[position] = static_cast<int64_t>(hash % buckets);
  }

  tf::RaggedTensor operator()(const Columns& columns) const {
    verify(!columns.empty(), "needs at least one column");
    for (const tf::RaggedTensor& column : columns) {
      require(column.rowCount() == columns[0].rowCount(), "columns of ", columns[0].rowCount(), " and ",
              column.rowCount(), " rows cannot be crossed");
    }
    const auto lengthsIn = [&](int64_t row) {
      Shape lengths;
      for (const tf::RaggedTensor& column : columns)
        lengths.push_back(column.splits[0][row + 1] - column.splits[0][row]);
      return lengths;
    };
    Ints splits{0};
    for (int64_t row = 0; row < columns[0].rowCount(); ++row)
      splits.push_back(checkedAdd(splits.back(), elementCount(lengthsIn(row))));
    Tensor values(hashed ? dtype::i64 : dtype::string, {splits.back()});
    int64_t position = 0;
    for (int64_t row = 0; row < columns[0].rowCount(); ++row) {
      math::forEachIndex(lengthsIn(row), [&](const Ints& choice) { write(columns, row, choice, values, position++); });
    }
    return {{splits}, values};
  }

  std::string separator;
  bool hashed;
  std::optional<int64_t> key;
  int64_t buckets;
};

// The sparse columns' indices, values and shapes come before the dense columns. Only values and shapes are vectors.
size_t sparseColumnCount(const Tensors& operands) {
  const auto count =
      static_cast<size_t>(std::ranges::count_if(operands, [](const Tensor& x) { return x.rank() == 1; }) / 2);
  require(3 * count <= operands.size(), "each sparse column needs indices, values and a shape");
  return count;
}

Tensors crossSparse(const Cross& cross, const Tensors& operands) {
  const size_t count = sparseColumnCount(operands);
  Columns columns;
  for (size_t i = 0; i < count; ++i)
    columns.push_back(sparseColumn(operands[i], operands[count + i], operands[2 * count + i]));
  for (const Tensor& dense : std::span(operands).subspan(3 * count)) columns.push_back(denseColumn(dense));
  return cross(columns).entries().results();
}

Kernel sparseCross(OpView& op) {
  return [cross = Cross::fromAttributes(op)](const Tensors& operands) { return crossSparse(cross, operands); };
}

Tensors sparseCrossV2(const Tensors& operands, const std::string& separator) {
  return crossSparse({separator}, operands);
}

// The engine hashes the low four bytes of a sparse column's integer, and takes a dense column's as it is.
Tensors sparseCrossHashed(Tensors operands, int64_t buckets, bool strong, const Ints& salt) {
  require(salt.size() == 2, "the salt must have 2 elements, got ", salt);
  const auto hash = [&](std::string_view bytes) {
    return strong ? tf::keyedFingerprint(salt, bytes) : tf::fingerprint(bytes);
  };
  const size_t count = sparseColumnCount(operands);
  for (size_t i = count; i < operands.size(); ++i) {
    Tensor& values = operands[i];
    if (values.type() == dtype::string) {
      values = tf::mapStrings(values, hash);
    } else if (i < 2 * count) {
      for (int64_t& value : values.mutableElements<int64_t>())
        value = static_cast<int64_t>(hash({reinterpret_cast<const char*>(&value), 4}));
    } else if (i >= 3 * count && strong) {
      unsupported("the strong hash of a dense column of integers is not supported");
    }
  }
  return crossSparse({.hashed = true, .buckets = buckets > 0 ? buckets : INT64_MAX}, operands);
}

// `input_order` has an R, an S or a D for each column. The operands are grouped by kind and then by part.
Kernel raggedCross(OpView& op) {
  const auto order = op.attr<std::string>("input_order");
  const auto ragged = static_cast<size_t>(std::ranges::count(order, 'R'));
  const auto sparse = static_cast<size_t>(std::ranges::count(order, 'S'));
  verify(order.find_first_not_of("RSD") == std::string::npos && op.operandCount() == order.size() + ragged + 2 * sparse,
         "input_order ", quoted(order), " does not describe the operands");
  return [=, cross = Cross::fromAttributes(op), splitType = op.resultType(1).element](const Tensors& operands) {
    const Tensor* nextRagged = operands.data();
    const Tensor* nextSparse = nextRagged + 2 * ragged;
    const Tensor* nextDense = nextSparse + 3 * sparse;
    Columns columns;
    for (const char kind : order) {
      if (kind == 'R') {
        columns.push_back(tf::RaggedTensor::fromOperands(Tensors{nextRagged[ragged], nextRagged[0]}));
        ++nextRagged;
      } else if (kind == 'S') {
        columns.push_back(sparseColumn(nextSparse[0], nextSparse[sparse], nextSparse[2 * sparse]));
        ++nextSparse;
      } else {
        columns.push_back(denseColumn(*nextDense++));
      }
    }
    const Tensors results = cross(columns).results(splitType);
    return Tensors{results[1], results[0]};
  };
}

}  // namespace

void addTfCrosses(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  ops.add("tf.RaggedCross", raggedCross);
  ops.add("tf.SparseCross", sparseCross);
  ops.add("tf.SparseCrossHashed", sparseCrossHashed);
  ops.add("tf.SparseCrossV2", sparseCrossV2);
}

}  // namespace assay
