#include "harness/diff/proof/roles.h"

#include <map>

namespace assay::proof {

Role roleOf(ir::Op op) {
  static const std::map<std::string_view, Role> kRoles{
      {"builtin.unrealized_conversion_cast", Role::identity},
      {"cf.br", Role::jump},
      {"cf.cond_br", Role::conditionalJump},
      {"mhlo.case", Role::caseOrLast},
      {"mhlo.copy", Role::identity},
      {"mhlo.if", Role::ifElse},
      {"mhlo.optimization_barrier", Role::identity},
      {"scf.execute_region", Role::wrapper},
      {"scf.if", Role::ifElse},
      {"stablehlo.case", Role::caseOrLast},
      {"stablehlo.if", Role::ifElse},
      {"stablehlo.optimization_barrier", Role::identity},
      {"tensor.cast", Role::identity},
      {"tensor.extract", Role::movement},
      {"tensor.insert", Role::movement},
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

ir::Function branchFunction(ir::Op op, size_t position) {
  return ir::Function(op.lookup(op.attribute(position == 0 ? "then_branch" : "else_branch")));
}

}  // namespace assay::proof
