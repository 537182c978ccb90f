#include "interpreter/ops/builtin.h"

#include "interpreter/ops/families.h"

namespace assay {

// families.def lists the registration function of every source file under ops/.
#define ASSAY_FAMILY(add) void add(Registry& ops);
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY

Registry makeBuiltinOps() {
  Registry ops;
#define ASSAY_FAMILY(add) add(ops);
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY
  return ops;
}

const Registry& builtinOps() {
  static const Registry registry = makeBuiltinOps();
  return registry;
}

OpFacts factsOf(ir::Op op) { return factsOf(builtinOps(), op); }

ir::Function calleeOf(ir::Op op) { return calleeOf(builtinOps(), op); }

}  // namespace assay
