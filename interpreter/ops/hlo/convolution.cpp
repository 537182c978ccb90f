// Convolution, with its padding as an attribute or as an operand.
#include <algorithm>

#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/contraction.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/window.h"

namespace assay {
namespace hlo {
namespace {

// The places of the labels in a layout such as [b, 0, 1, f], in the order `before`, 0, 1, ..., `after`.
Ints labelledAxes(const ir::Term& layout, std::string_view before, std::string_view after) {
  std::vector<std::string_view> labels;
  for (const ir::Terms label : ir::itemsOf(layout.inside)) labels.push_back(ir::textOf(label));
  Ints axes;
  const auto append = [&](const std::string& label) {
    axes.push_back(std::ranges::find(labels, label) - labels.begin());
    verify(axes.back() < std::ssize(labels), "the layout ", layout.text, " lacks the dimension ", label);
  };
  for (const char letter : before) append({letter});
  for (size_t spatial = 0; spatial + 2 < labels.size(); ++spatial) append(concat(spatial));
  for (const char letter : after) append({letter});
  return axes;
}

class Convolution {
 public:
  explicit Convolution(OpView& op)
      : options_{.strides = op.optionalAttr<Ints>("window_strides"),
                 .baseDilations = op.optionalAttr<Ints>("lhs_dilation"),
                 .windowDilations = op.optionalAttr<Ints>("rhs_dilation")},
        reversed_(op.attr<Ints>("window_reversal", {})),
        result_(op.resultType().element) {
    asksForPrecision(op);
    readAxes(op.attr<ir::Attribute>("dimension_numbers"), op.op().dialect() == "mhlo");
    plan_.featureGroups = op.attr<int64_t>("feature_group_count");
    plan_.batchGroups = op.attr<int64_t>("batch_group_count");
    verifyPositive(std::array{plan_.featureGroups, plan_.batchGroups}, "the feature and batch group counts");
    verify(plan_.featureGroups == 1 || plan_.batchGroups == 1, "cannot have both feature groups and batch groups");
  }

  // The spatial sizes of the result are left open unless the padding is known.
  TensorTypes rule(const TensorType& input, const TensorType& filter, const Tensor& padding, bool paddingKnown) const {
    const int64_t rank = std::ssize(plan_.inputAxes);
    verifyRank(input, rank, "the input");
    verifyRank(filter, rank, "the kernel");
    for (const Ints* axes : {&plan_.inputAxes, &plan_.filterAxes, &plan_.outputAxes})
      math::requirePermutation(*axes, rank);
    if (!reversed_.empty()) verifyLength(reversed_, rank - 2, "window_reversal");
    verifyTypes(input.element, filter.element);

    const Shape in = math::pick(input.shape, plan_.inputAxes);
    const Shape weights = math::pick(filter.shape, plan_.filterAxes);
    const int64_t batch = perGroup(in.front(), plan_.batchGroups, "the input's batch");
    perGroup(weights.back(), plan_.batchGroups * plan_.featureGroups, "the kernel's output features");
    verify(compatibleSizes(perGroup(in.back(), plan_.featureGroups, "the input's features"), weights[rank - 2]),
           "the kernel takes ", weights[rank - 2], " features in each of ", counted(plan_.featureGroups, "group"),
           ", but the input has ", in.back());
    const Shape places = placesOf(windowOf(filter.shape, padding), Shape(in.begin() + 1, in.end() - 1));
    Shape shape(rank, kDynamic);
    shape[plan_.outputAxes.front()] = batch;
    shape[plan_.outputAxes.back()] = weights.back();
    for (size_t axis = 0; paddingKnown && axis < places.size(); ++axis)
      shape[plan_.outputAxes[axis + 1]] = places[axis];
    return {{result_, shape}};
  }

  Tensor apply(const Tensor& input, const Tensor& filter, const Tensor& padding) const {
    math::Convolution plan = plan_;
    plan.window = windowOf(filter.shape(), padding);
    Ints flipped;
    for (size_t axis = 0; axis < reversed_.size(); ++axis) {
      if (reversed_[axis] != 0) flipped.push_back(plan.filterAxes[axis]);
    }
    const ElementType type = expressedType(result_);
    const Tensor weights = flipped.empty() ? filter : math::reverse(filter, flipped);
    return convert(math::convolve(input, weights, plan, productType(input, filter, type)), type);
  }

 private:
  // From [b, 0, f]x[0, i, o]->[b, 0, f], or from a record that gives each axis by name.
  void readAxes(const ir::Attribute& record, bool allowsUnlabelled) {
    const ir::Terms layouts = ir::bodyOf(record);
    if (layouts.size() == 5 && layouts[1].text == "x" && layouts[3].text == "->") {
      const auto hasUnlabelled = [](const ir::Term& layout) {
        return std::ranges::count(layout.inside, "?", &ir::Term::text) > 0;
      };
      if (allowsUnlabelled && std::ranges::any_of(layouts, hasUnlabelled))
        unsupported("unlabelled dimensions are not supported");
      plan_.inputAxes = labelledAxes(layouts[0], "b", "f");
      plan_.filterAxes = labelledAxes(layouts[2], "", "io");
      plan_.outputAxes = labelledAxes(layouts[4], "b", "f");
      return;
    }
    const auto axes = [&](std::string_view spatial, std::initializer_list<std::string_view> last) {
      Ints list = record.field<Ints>(spatial, {});
      for (const std::string_view name : last) list.push_back(record.field<int64_t>(name, 0));
      return list;
    };
    plan_.inputAxes = axes("input_spatial_dimensions", {"input_feature_dimension"});
    plan_.inputAxes.insert(plan_.inputAxes.begin(), record.field<int64_t>("input_batch_dimension", 0));
    plan_.filterAxes =
        axes("kernel_spatial_dimensions", {"kernel_input_feature_dimension", "kernel_output_feature_dimension"});
    plan_.outputAxes = axes("output_spatial_dimensions", {"output_feature_dimension"});
    plan_.outputAxes.insert(plan_.outputAxes.begin(), record.field<int64_t>("output_batch_dimension", 0));
  }

  void verifyTypes(ElementType input, ElementType filter) const {
    verifyProductTypes(input, filter, result_);
    const bool bothFloat8 = input.storage() == Storage::float8 && filter.storage() == Storage::float8;
    if (!filter.is(kQuantized) && !bothFloat8) verifyCompatibleElements(input, filter, "the input and the kernel");
    verify(quantizedAxis(filter).value_or(plan_.filterAxes.back()) == plan_.filterAxes.back() &&
               quantizedAxis(result_).value_or(plan_.outputAxes.back()) == plan_.outputAxes.back(),
           "the kernel and the result may be quantized only along their output features");
  }

  static int64_t perGroup(int64_t size, int64_t groups, std::string_view what) {
    if (size == kDynamic) return kDynamic;
    verify(size % groups == 0, "cannot split ", what, ", ", size, ", into ", groups, " groups");
    return size / groups;
  }

  math::Window windowOf(const Shape& filter, const Tensor& padding) const {
    WindowOptions options = options_;
    options.padding = padding;
    return makeWindow(math::pick(filter, std::span(plan_.filterAxes).first(filter.size() - 2)), options);
  }

  math::Convolution plan_;
  WindowOptions options_;
  Ints reversed_;
  ElementType result_;
};

Kernel convolution(OpView& op) {
  const Convolution convolution(op);
  const auto padding = op.attr<Tensor>("padding", {});
  const Kernel kernel = [=](const Tensor& input, const Tensor& filter) {
    return convolution.apply(input, filter, padding);
  };
  return constrained(
      op, [=](const TensorTypes& in) { return convolution.rule(in[0], in[1], padding, true); },
      dequantizing(op, kernel), Granularity::perAxis);
}

Kernel dynamicConv(OpView& op) {
  op.ignore({"padding"});  // the operand overrides it
  const Convolution convolution(op);
  // MHLO gives the edges as one flat list.
  const bool flat = op.op().dialect() == "mhlo";
  const auto pairsOf = [=](const Tensor& edges) {
    return edges && flat ? edges.reshaped({edges.size() / 2, 2}) : edges;
  };
  const auto rule = [=](const TensorTypes& in) {
    verifyElements(in[2], kInteger, "the padding");
    verify(flat || in[2].shape == Shape{in[0].rank() - 2, 2},
           "the padding must have two edges for each spatial axis, got ", in[2]);
    return convolution.rule(in[0], in[1], pairsOf(in[2].value), static_cast<bool>(in[2].value));
  };
  const Kernel kernel = [=](const Tensor& input, const Tensor& filter, const Tensor& padding) {
    return convolution.apply(input, filter, pairsOf(padding));
  };
  return constrainedByValues(op, rule, dequantizing(op, kernel), Granularity::perAxis);
}

}  // namespace

}  // namespace hlo

void addHloConvolution(Registry& ops) {
  using namespace hlo;
  add(ops, "convolution", convolution, {.types = kTensorElements}, contracts(0, 1));
  add(ops, "dynamic_conv", dynamicConv, {.types = kTensorElements}, contracts(0, 1));
}

}  // namespace assay
