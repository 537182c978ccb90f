#include "interpreter/ops/builtin.h"

namespace assay {

// families.def lists the registration function of every source file under ops/.
#define ASSAY_FAMILY(add) void add(Registry& ops);
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY

const Registry& builtinOps() {
  static const Registry registry = [] {
    Registry ops;
#define ASSAY_FAMILY(add) add(ops);
#include "interpreter/ops/families.def"
#undef ASSAY_FAMILY
    return ops;
  }();
  return registry;
}

}  // namespace assay
