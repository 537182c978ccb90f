#include "harness/diff/proof/roles.h"

#include <algorithm>
#include <map>

namespace assay::proof {
namespace {

using Operations = std::map<std::string_view, Operation>;

std::optional<Operation> lookUp(const Operations& operations, std::string_view name) {
  const auto found = operations.find(name);
  return found == operations.end() ? std::nullopt : std::optional(found->second);
}

// MHLO and StableHLO give their ops the same names.
std::string_view nameInHlo(ir::Op op) {
  return op.dialect() == "stablehlo" || op.dialect() == "mhlo" ? op.name().substr(op.dialect().size() + 1) : "";
}

// Of a body that does nothing but give one op's result on its two arguments, which have the type of the elements.
std::optional<Operation> operationOfBody(ir::Op op) {
  using enum Operation;
  static const Operations kOperations{{"add", sum},         {"and", conjunction},  {"maximum", maximum},
                                      {"minimum", minimum}, {"multiply", product}, {"or", disjunction},
                                      {"xor", parity}};
  const ir::Block body = op.regions()[0].blocks()[0];
  const std::vector<ir::Op> ops = body.ops();
  if (ops.size() != 2 || ops[1].operands() != ops[0].results() ||
      !std::ranges::is_permutation(ops[0].operands(), body.arguments()) ||
      body.arguments()[0].type().element != op.operands()[0].type().element)
    return std::nullopt;
  return lookUp(kOperations, nameInHlo(ops[0]));
}

}  // namespace

Role roleOf(ir::Op op) {
  static const std::map<std::string_view, Role> kRoles{
      {"builtin.unrealized_conversion_cast", Role::identity},
      {"cf.br", Role::jump},
      {"cf.cond_br", Role::conditionalJump},
      {"mhlo.case", Role::caseOrLast},
      {"mhlo.copy", Role::identity},
      {"mhlo.if", Role::ifElse},
      {"mhlo.optimization_barrier", Role::identity},
      {"mhlo.reduce", Role::reduction},
      {"mhlo.while", Role::whileLoop},
      {"scf.execute_region", Role::wrapper},
      {"scf.if", Role::ifElse},
      {"stablehlo.case", Role::caseOrLast},
      {"stablehlo.if", Role::ifElse},
      {"stablehlo.optimization_barrier", Role::identity},
      {"stablehlo.reduce", Role::reduction},
      {"stablehlo.while", Role::whileLoop},
      {"tensor.cast", Role::identity},
      {"tensor.extract", Role::movement},
      {"tensor.extract_slice", Role::movement},
      {"tensor.insert", Role::movement},
      {"tensor.insert_slice", Role::movement},
      {"tf.CaseRegion", Role::caseOrLast},
      {"tf.Identity", Role::identity},
      {"tf.IdentityN", Role::identity},
      {"tf.If", Role::ifElse},
      {"tf.IfRegion", Role::ifElse},
      {"tf.Snapshot", Role::identity},
      {"tf.StatelessIf", Role::ifElse},
      {"tf.StopGradient", Role::identity},
      {"tfl.if", Role::ifElse},
  };
  const auto found = kRoles.find(op.name());
  // Only the kernel holds the results to the shapes that this attribute promises.
  return found == kRoles.end() || op.attribute("output_shapes") ? Role::none : found->second;
}

std::optional<Operation> foldOf(ir::Op op) {
  using enum Operation;
  static const Operations kFolds{{"tf.All", conjunction},
                                 {"tf.Any", disjunction},
                                 {"tf.Cumsum", sum},
                                 {"tf.Max", maximum},
                                 {"tf.Min", minimum},
                                 {"tf.Prod", product},
                                 {"tf.Sum", sum},
                                 {"tfl.cumsum", sum},
                                 {"tfl.reduce_all", conjunction},
                                 {"tfl.reduce_any", disjunction},
                                 {"tfl.reduce_max", maximum},
                                 {"tfl.reduce_min", minimum},
                                 {"tfl.sum", sum},
                                 {"tosa.reduce_all", conjunction},
                                 {"tosa.reduce_any", disjunction},
                                 {"tosa.reduce_max", maximum},
                                 {"tosa.reduce_min", minimum}};
  const bool hasBody = nameInHlo(op) == "reduce" || nameInHlo(op) == "reduce_window";
  return hasBody ? operationOfBody(op) : lookUp(kFolds, op.name());
}

ir::Function branchFunction(ir::Op op, size_t position) {
  return ir::Function(op.lookup(op.attribute(position == 0 ? "then_branch" : "else_branch")));
}

}  // namespace assay::proof
