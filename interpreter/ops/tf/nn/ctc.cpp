// Connectionist temporal classification (Graves et al., 2006): the loss, and two decoders. Logits have the shape
// [time, batch, classes], and probabilities are kept as logarithms in f64.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/operands.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"

namespace assay {
namespace {

using Row = std::vector<double>;

constexpr double kNever = -std::numeric_limits<double>::infinity();

double either(double a, double b) {
  if (a == kNever || b == kNever) return a == kNever ? b : a;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

struct Logits {
  Logits(const Tensor& logits, const Tensor& sequenceLengths)
      : values(toVector<double>(logits)), lengths(tf::integerVector(sequenceLengths, "the sequence lengths")) {
    math::requireRank(logits, 3, "the logits");
    batch = logits.dim(1);
    classes = logits.dim(2);
    require(logits.size() > 0, "the logits ", logits, " have no elements");
    require(std::ssize(lengths) == batch, "the logits ", logits, " need ", batch, " sequence lengths");
    for (const int64_t length : lengths)
      require(length >= 0 && length <= logits.dim(0), "a sequence of length ", length, " does not fit in ", logits);
  }

  int64_t start(int64_t time, int64_t item) const { return (time * batch + item) * classes; }
  std::span<const double> at(int64_t time, int64_t item) const {
    return std::span(values).subspan(start(time, item), classes);
  }

  Row logSoftmax(int64_t time, int64_t item) const {
    Row row(at(time, item).begin(), at(time, item).end());
    double total = kNever;
    for (const double logit : row) total = either(total, logit);
    for (double& logit : row) logit -= total;
    return row;
  }

  Row values;
  Ints lengths;
  int64_t batch = 0;
  int64_t classes = 0;
};

// For each time and each place in `path`, the probability of arriving there, before that time's class is emitted.
std::vector<Row> arrivals(const std::vector<Row>& emissions, const Ints& path, bool mergesRepeats) {
  std::vector<Row> table(emissions.size(), Row(path.size(), kNever));
  std::fill_n(table[0].begin(), std::min<size_t>(2, path.size()), 0);
  for (size_t time = 1; time < table.size(); ++time) {
    for (size_t place = 0; place < path.size(); ++place) {
      const auto from = [&](size_t earlier) { return table[time - 1][earlier] + emissions[time - 1][path[earlier]]; };
      const bool blank = place % 2 == 0;
      double sum = blank || mergesRepeats ? from(place) : kNever;
      if (place > 0) sum = either(sum, from(place - 1));
      if (place > 1 && !blank && !(mergesRepeats && path[place] == path[place - 2])) sum = either(sum, from(place - 2));
      table[time][place] = sum;
    }
  }
  return table;
}

struct Loss {
  // The labels with a blank around each. A label past the last class ends them.
  Ints pathOf(const Ints& labels, int64_t classes) const {
    const int64_t blank = classes - 1;
    Ints path{blank};
    require(!labels.empty(), "an item has no labels");
    bool ended = false;
    for (size_t i = 0; i < labels.size(); ++i) {
      if (collapsesRepeats && i > 0 && labels[i] == labels[i - 1]) continue;
      require(labels[i] >= 0, "the label ", labels[i], " is negative");
      require(!ended || labels[i] >= classes - 1, "the label ", labels[i], " follows a blank");
      ended = labels[i] >= classes - 1;
      if (!ended) path.insert(path.end(), {labels[i], blank});
    }
    return path;
  }

  // Writes the item's part of the gradient too.
  double of(const Logits& logits, int64_t item, const Ints& path, Row& gradient) const {
    std::vector<Row> emissions;
    for (int64_t time = 0; time < logits.lengths[item]; ++time) emissions.push_back(logits.logSoftmax(time, item));
    const std::vector<Row> before = arrivals(emissions, path, mergesRepeats);
    const std::vector<Row> after =
        arrivals({emissions.rbegin(), emissions.rend()}, {path.rbegin(), path.rend()}, mergesRepeats);
    const auto through = [&](size_t time, size_t place) {
      return before[time][place] + emissions[time][path[place]] +
             after[after.size() - 1 - time][path.size() - 1 - place];
    };
    double total = kNever;
    for (size_t place = 0; place < path.size(); ++place) total = either(total, through(0, place));
    for (int64_t time = 0; time < logits.lengths[item]; ++time) {
      double* const row = &gradient[logits.start(time, item)];
      std::ranges::transform(emissions[time], row, [](double x) { return std::exp(x); });
      for (size_t place = 0; total != kNever && place < path.size(); ++place)
        row[path[place]] -= std::exp(through(time, place) - total);
    }
    return -total;
  }

  Tensors operator()(const Tensor& x, const Tensor& indices, const Tensor& values, const Tensor& lengths) const {
    const Logits logits(x, lengths);
    const tf::SparseTensor sparse(indices, values, fromVector(dtype::i64, Ints{logits.batch, INT32_MAX}));
    sparse.requireInside();
    sparse.requireOrdered();
    std::vector<Ints> labels(logits.batch);
    for (int64_t i = 0; i < sparse.count(); ++i) labels[sparse.index(i)[0]].push_back(elementAt<int64_t>(values, i));
    Row losses(logits.batch);
    Row gradient(x.size());
    for (int64_t item = 0; item < logits.batch; ++item) {
      const Ints path = pathOf(labels[item], logits.classes);
      const bool fits = std::ssize(labels[item]) <= logits.lengths[item];
      require(fits || ignoresLonger, counted(labels[item].size(), "label"), " do not fit in a sequence of length ",
              logits.lengths[item]);
      if (fits && logits.lengths[item] > 0) losses[item] = of(logits, item, path, gradient);
    }
    return {fromVector(x.type(), losses), fromVector(x.type(), x.shape(), gradient)};
  }

  bool collapsesRepeats;
  bool mergesRepeats;
  bool ignoresLonger;
};

Kernel loss(OpView& op) {
  return Loss{op.attr("preprocess_collapse_repeated", false), op.attr("ctc_merge_repeated", true),
              op.attr("ignore_longer_outputs_than_inputs", false)};
}

// The indices, values and shape of a sparse matrix with these rows.
Tensors sparseRows(const std::vector<Ints>& rows) {
  Ints indices;
  Ints values;
  int64_t longest = 0;
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (int64_t column = 0; column < std::ssize(rows[row]); ++column) indices.insert(indices.end(), {row, column});
    values.insert(values.end(), rows[row].begin(), rows[row].end());
    longest = std::max(longest, std::ssize(rows[row]));
  }
  return tf::SparseTensor(indices, fromVector(dtype::i64, values), Shape{std::ssize(rows), longest}).results();
}

void dropRepeats(Ints& labels) { labels.erase(std::ranges::unique(labels).begin(), labels.end()); }

Kernel greedyDecoder(OpView& op) {
  return [merges = op.attr("merge_repeated", false), blank = op.attr("blank_index", -1)](const Tensor& x,
                                                                                         const Tensor& lengths) {
    const Logits logits(x, lengths);
    require(blank >= -logits.classes && blank < logits.classes, "blank_index ", blank, " is not a class of ", x);
    std::vector<Ints> labels(logits.batch);
    Row costs(logits.batch);
    for (int64_t item = 0; item < logits.batch; ++item) {
      for (int64_t time = 0; time < logits.lengths[item]; ++time) {
        const std::span<const double> row = logits.at(time, item);
        const auto best = std::ranges::max_element(row);
        labels[item].push_back(best - row.begin());
        costs[item] -= *best;
      }
      if (merges) dropRepeats(labels[item]);
      std::erase(labels[item], blank < 0 ? blank + logits.classes : blank);
    }
    Tensors results = sparseRows(labels);
    results.push_back(fromVector(x.type(), {logits.batch, 1}, costs));
    return results;
  };
}

// The likeliest prefixes so far, best first. One that drops out is forgotten at once, as in the engine.
class Beam {
 public:
  struct Chances {
    double total() const { return either(blank, label); }

    double blank = kNever;  // of the prefix with a blank after it
    double label = kNever;
  };

  struct Prefix {
    Ints labels() const {
      Ints result;
      for (const Prefix* at = this; at->parent != nullptr; at = at->parent) result.push_back(at->label);
      return {result.rbegin(), result.rend()};
    }
    // A label that repeats needs a blank between.
    double before(int64_t next) const { return next == label ? old.blank : old.total(); }

    Prefix* parent = nullptr;
    int64_t label = -1;
    Chances old;
    Chances now;
    std::map<int64_t, Prefix*> children;
  };

  explicit Beam(size_t width) : width_(width), prefixes_(1), best_{&prefixes_[0]} { prefixes_[0].now.blank = 0; }

  const std::vector<Prefix*>& best() const { return best_; }

  void step(const Row& emissions) {
    const std::vector<Prefix*> branches = std::exchange(best_, {});
    for (Prefix* prefix : branches) prefix->old = prefix->now;
    for (Prefix* prefix : branches) {
      if (const Prefix* parent = prefix->parent) {
        if (parent->now.total() != kNever) prefix->now.label = either(prefix->now.label, parent->before(prefix->label));
        prefix->now.label += emissions[prefix->label];
      }
      prefix->now.blank = prefix->old.total() + emissions.back();
      insert(prefix);
    }
    for (Prefix* prefix : branches) {
      if (!admits(prefix->old.total())) continue;
      for (int64_t label = 0; label + 1 < std::ssize(emissions); ++label) extend(*prefix, label, emissions[label]);
    }
  }

 private:
  bool admits(double total) const { return total > (best_.size() < width_ ? kNever : best_.back()->now.total()); }

  void insert(Prefix* prefix) {
    const auto total = [](const Prefix* other) { return other->now.total(); };
    best_.insert(std::ranges::upper_bound(best_, total(prefix), std::greater(), total), prefix);
    if (best_.size() <= width_) return;
    best_.back()->now = {};
    best_.pop_back();
  }

  void extend(Prefix& prefix, int64_t label, double emission) {
    const auto found = prefix.children.find(label);
    Prefix* child = found == prefix.children.end() ? nullptr : found->second;
    if (child != nullptr && child->now.total() != kNever) return;
    const double chance = prefix.before(label) + emission;
    if (!admits(chance)) {
      if (child != nullptr) child->old = {};
      return;
    }
    if (child == nullptr)
      child = prefix.children[label] = &prefixes_.emplace_back(Prefix{.parent = &prefix, .label = label});
    child->now = {.label = chance};
    insert(child);
  }

  size_t width_;
  std::deque<Prefix> prefixes_;
  std::vector<Prefix*> best_;
};

Kernel beamSearchDecoder(OpView& op) {
  const auto width = op.attr<int64_t>("beam_width");
  const auto paths = static_cast<int64_t>(op.resultCount() / 3);
  verify(width >= 1 && paths >= 1 && op.attr("top_paths", paths) == paths, "needs a beam, and 3 results for each path");
  return [=, merges = op.attr("merge_repeated", true)](Context& context, const Tensor& x, const Tensor& lengths) {
    const Logits logits(x, lengths);
    std::vector<std::vector<Ints>> decoded(paths);
    Row chances;
    for (int64_t item = 0; item < logits.batch; ++item) {
      Beam beam(width);
      for (int64_t time = 0; time < logits.lengths[item]; ++time) {
        context.checkBudgets();
        beam.step(logits.logSoftmax(time, item));
      }
      require(std::ssize(beam.best()) >= paths, "the beam holds fewer than ", paths, " paths");
      for (int64_t path = 0; path < paths; ++path) {
        decoded[path].push_back(beam.best()[path]->labels());
        if (merges) dropRepeats(decoded[path].back());
        chances.push_back(beam.best()[path]->now.total());
      }
    }
    Tensors results(3 * paths);
    for (int64_t path = 0; path < paths; ++path) {
      const Tensors parts = sparseRows(decoded[path]);
      for (int64_t part = 0; part < 3; ++part) results[part * paths + path] = parts[part];
    }
    results.push_back(fromVector(x.type(), {logits.batch, paths}, chances));
    return results;
  };
}

}  // namespace

void addTfCtc(Registry& ops) {
  const Registry::Shared all(ops, Fact::orderFree | Accuracy::one);
  constexpr OpTraits kLogits{.types = kReal};
  ops.add("tf.CTCBeamSearchDecoder", beamSearchDecoder, kLogits, Fact::ordering | Fact::sizedByValues);
  ops.add("tf.CTCGreedyDecoder", greedyDecoder, kLogits, Fact::ordering | Fact::sizedByValues);
  ops.add("tf.CTCLoss", loss, kLogits);
}

}  // namespace assay
