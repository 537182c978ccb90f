#include "harness/inputs/evidence.h"

#include "harness/inputs/flow.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

// With these many distinct values and one outcome, an integer operand is taken not to steer it.
constexpr size_t kDistinctIntegers = 3;

void keepCommon(PartialShape& common, const Shape& shape) {
  if (common && common->size() != shape.size()) common.reset();
  for (size_t axis = 0; common && axis < shape.size(); ++axis) {
    if ((*common)[axis] != shape[axis]) (*common)[axis] = kDynamic;
  }
}

}  // namespace

void Evidence::add(const Attempt& attempt) {
  for (const auto& [value, sighting] : attempt.sightings) {
    if (value != attempt.contradicted.impl()) agreed_.insert(value);
  }
  ran_ = ran_ || !attempt.error;
  if (!attempt.error || attempt.error->kind != ErrorKind::contradiction) return;

  const Error& error = *attempt.error;
  const Sighting seen = attempt.contradicted ? *attempt.sighting(attempt.contradicted) : Sighting();
  const std::tuple place(error.location.line, error.location.column, error.subject);
  const Suspicion first{.error = error,
                        .site = attempt.site,
                        .value = attempt.contradicted,
                        .digest = attempt.errorDigest(),
                        .element = seen.element,
                        .common = seen.shape};
  Suspicion& suspicion = suspicions_.try_emplace(place, first).first->second;
  suspicion.isSameError = suspicion.isSameError && attempt.errorDigest() == suspicion.digest;
  keepCommon(suspicion.common, seen.shape);
  const std::vector<ir::Value> operands = suspicion.site.operands();
  suspicion.operandsSeen.resize(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const Sighting* operand = attempt.sighting(operands[i]);
    if (operand == nullptr) continue;
    suspicion.operandsSeen[i].insert(operand->small.type().is(kInteger | kBoolean) ? literalText(operand->small)
                                                                                   : concat(operand->shape));
  }
}

bool Evidence::wasVaried(const Suspicion& suspicion) const {
  const std::vector<ir::Value> operands = suspicion.site.operands();
  for (size_t i = 0; i < operands.size(); ++i) {
    const Type& type = operands[i].type();
    const ir::Op definer = operands[i].definingOp();
    const std::set<std::string>& seen = suspicion.operandsSeen[i];
    if (seen.empty() || (definer && argumentsBehind(definer, entry_).empty())) continue;
    const bool byValue = seen.begin()->starts_with("dense");
    const size_t wanted = byValue ? (type.element == dtype::i1 ? 2 : kDistinctIntegers) : 2;
    if ((byValue || !isStatic(type.shape)) && seen.size() < wanted) return false;
  }
  return true;
}

std::optional<Error> Evidence::wrongDeclaration() const {
  for (const auto& [place, suspicion] : suspicions_) {
    if (suspicion.value ? agreed_.contains(suspicion.value.impl()) : ran_) continue;
    const Type* declared = suspicion.value ? &suspicion.value.type() : nullptr;
    if (declared != nullptr && suspicion.element != declared->element && suspicion.element != dtype::reference)
      return suspicion.error;
    const bool sameFault =
        suspicion.isSameError || (declared != nullptr && !compatible(suspicion.common, declared->shape));
    if (sameFault && wasVaried(suspicion)) return suspicion.error;
  }
  return std::nullopt;
}

}  // namespace assay
