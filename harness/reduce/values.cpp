#include "harness/reduce/values.h"

#include "harness/inputs/shrink.h"

namespace assay {

void simplifyValues(ReductionSearch& search) {
  for (size_t i = 0; i < search.best().leaves().size() && search.hasBudget(); ++i) {
    const ir::Value leaf = search.best().leaves()[i];
    simplify(search.best().traced(leaf), {Plain::zeros, Plain::ones, Plain::whole}, [&](const Tensor& plainer) {
      return search.attempt("simplify a value", Blame::stays,
                            [&](Candidate& candidate) { candidate.setValue(leaf, plainer); });
    });
  }
}

}  // namespace assay
