#include "interpreter/ops/builtin.h"

#include "interpreter/ops/families.h"

namespace assay {

// families.def lists the registration function of every source file under ops/.
#define ASSAY_FAMILY(add) void add(Registry& ops);
#define ASSAY_FAMILY_OF(dialects, add) ASSAY_FAMILY(add)
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY

Registry makeBuiltinOps() {
  Registry ops;
#define ASSAY_FAMILY(add) add(ops);
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY_OF
  return ops;
}

const Registry& builtinOps() {
  static const Registry registry = [] {
    constexpr const char* kHlo = "stablehlo mhlo chlo";
    Registry ops;
#define ASSAY_FAMILY_OF(dialects, add) ops.addLater(dialects, add);
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY_OF
#undef ASSAY_FAMILY
    return ops;
  }();
  return registry;
}

OpFacts factsOf(ir::Op op) { return factsOf(builtinOps(), op); }

ir::Function calleeOf(ir::Op op) { return calleeOf(builtinOps(), op); }

}  // namespace assay
