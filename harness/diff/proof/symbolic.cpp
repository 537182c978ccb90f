#include "harness/diff/proof/symbolic.h"

#include "harness/diff/proof/patterns.h"
#include "interpreter/value/marks.h"

namespace assay::proof {

Tensor Symbolic::standIn() const { return isKnown ? known : ones(type, shape); }

std::vector<Term> Symbolic::termsIn(Terms& terms) const {
  if (!isKnown) return elements;
  if (!known || !hasPatterns(type) || known.worstMark() > Mark::poison) unsupported("the value has no terms");
  const Patterns patterns = patternsOf(known);
  std::vector<Term> all;
  for (int64_t i = 0; i < known.size(); ++i) {
    if (i == 0 || terms.grain() == Grain::elements) {
      all.push_back(terms.constant(type, patterns[i], known.markAt(i)));
    } else if (patterns[i] != patterns[0] || known.markAt(i) != known.markAt(0)) {
      unsupported("the constant differs from lane to lane");
    }
  }
  if (all.empty() && terms.grain() == Grain::lanes) unsupported("the tensor has no lanes");
  return all;
}

}  // namespace assay::proof
