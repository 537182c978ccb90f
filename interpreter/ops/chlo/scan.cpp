// scan: runs a body over the slices along an axis, carrying values from each to the next.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using namespace hlo;

TensorType rankedType(const Type& type) {
  verify(type.form == Type::Form::tensor && type.shape, "the body must take and give ranked tensors, got ", type);
  return {type.element, *type.shape};
}

void verifyFits(const TensorType& value, const Type& inBody, std::string_view what) {
  verify(compatibleElements(value.element, inBody.element) && compatible(value.shape, inBody.shape), what, " is ",
         value, ", but the body has ", inBody, " for it");
}

// The operands are the inputs and then the carries. So are the body's arguments, and likewise the results.
struct Scan {
  explicit Scan(OpView& op)
      : body(op.region(0)), axis(op.attr<int64_t>("dimension")), reverse(op.attr("is_reverse", false)) {
    op.ignore({"is_associative"});
    const auto segments = op.attr<Ints>("operandSegmentSizes");
    verify(segments.size() == 2 && segments[0] >= 0 && segments[1] >= 0 &&
               std::cmp_equal(segments[0] + segments[1], op.operandCount()) &&
               std::cmp_less_equal(segments[1], op.resultCount()),
           "the operands must be inputs and carries, with a result for each carry");
    inputs = segments[0];
    outputs = op.resultCount() - segments[1];
    verify(op.attr<Ints>("resultSegmentSizes") == Ints{static_cast<int64_t>(outputs), segments[1]},
           "the results must be outputs and then the carries");
    const auto given = op.optionalAttr<int64_t>("scan_dim_size");
    verify(given ? *given >= 0 : inputs > 0, "needs an input, or a scan_dim_size that is not negative");
    declaredLength = given.value_or(kDynamic);
    body.verifySignature("the body", op.operandCount(), op.resultCount());
  }

  int64_t length(const TensorTypes& operands) const {
    int64_t length = declaredLength;
    for (size_t i = 0; i < inputs; ++i) {
      verifyAxis(axis, operands[i].rank(), "the dimension");
      verify(compatibleSizes(length, operands[i].shape[axis]), "input ", i, " is ", operands[i], ", but the scan has ",
             length, " steps");
      length = std::max(length, operands[i].shape[axis]);
    }
    return length;
  }

  TensorTypes resultTypes(TensorTypes operands) const {
    const int64_t steps = length(operands);
    const std::vector<const Type*> given = body.resultTypes();
    TensorTypes results;
    for (size_t i = 0; i < outputs; ++i) {
      TensorType& output = results.emplace_back(rankedType(*given[i]));
      verifyAxis(axis, output.rank() + 1, "the dimension");
      output.shape.insert(output.shape.begin() + axis, steps);
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i < inputs) {
        operands[i].shape.erase(operands[i].shape.begin() + axis);
      } else {
        verifyFits(operands[i], *given[results.size()], "a carry");
        results.push_back(operands[i]);
      }
      verifyFits(operands[i], *body.argumentTypes()[i], i < inputs ? "a slice of an input" : "a carry");
    }
    return results;
  }

  Tensors operator()(Context& context, const Tensors& operands) const {
    const int64_t steps = length(typesOf(operands));
    std::vector<Tensors> slices(outputs);
    Tensors carries(operands.begin() + static_cast<int64_t>(inputs), operands.end());
    for (int64_t step = 0; step < steps; ++step) {
      Tensors values;
      for (size_t i = 0; i < inputs; ++i) {
        values.push_back(math::itemAlong(operands[i], axis, reverse ? steps - 1 - step : step));
      }
      std::ranges::move(carries, std::back_inserter(values));
      values = body(context, std::move(values));
      for (size_t i = 0; i < outputs; ++i) slices[i].push_back(std::move(values[i]));
      std::move(values.begin() + static_cast<int64_t>(outputs), values.end(), carries.begin());
    }

    Tensors results;
    for (size_t i = 0; i < outputs; ++i) {
      if (steps == 0) {
        const TensorType empty = resultTypes(typesOf(operands))[i];
        require(isStatic(empty.shape), "a scan of no steps leaves the shape of output ", i, " open");
        results.emplace_back(empty.element, empty.shape);
        continue;
      }
      if (reverse) std::ranges::reverse(slices[i]);
      results.push_back(math::stack(slices[i], axis));
      addMark(results.back(), loosened(worstMarkOf(slices[i])));
    }
    std::ranges::move(carries, std::back_inserter(results));
    return results;
  }

  Routine body;
  int64_t axis;
  bool reverse;
  size_t inputs = 0;
  size_t outputs = 0;
  int64_t declaredLength = kDynamic;
};

Kernel scan(OpView& op) {
  const Scan kernel(op);
  return constrained(op, [kernel](const TensorTypes& operands) { return kernel.resultTypes(operands); }, kernel);
}

}  // namespace

void addChloScan(Registry& ops) {
  ops.add("chlo.scan", scan, Fact::appliesToElements);
  ops.add("mhlo.scan", scan, Fact::appliesToElements);
}

}  // namespace assay
