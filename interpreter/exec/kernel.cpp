#include "interpreter/exec/kernel.h"

#include <algorithm>

namespace assay {

Tensor Call::take(size_t index) const {
  Tensor& value = slots[operands[index].slot];
  if (operands[index].lastUse) return std::move(value);
  return value;
}

Tensors Call::take(size_t first, size_t count) const {
  Tensors values;
  values.reserve(count);
  for (size_t index = first; index < first + count; ++index) values.push_back(take(index));
  return values;
}

void Call::refuseResults(size_t count) const {
  invalid("gives ", counted(count, "result"), ", but is declared with ", results.size());
}

void Call::finish(Tensor&& result) const {
  expectResults(1);
  results[0] = std::move(result);
}

void Call::finish(Tensors&& values) const {
  expectResults(values.size());
  std::ranges::move(values, results.begin());
}

void Call::finish(Jump&& taken) const {
  verify(jump != nullptr, "must be the last op of its block, and name its successors");
  expectResults(0);
  *jump = std::move(taken);
}

Kernel::Kernel(Arity arity, void (*invoke)(const void*, const Call&), const void* function,
               void (*destroy)(const void*))
    : arity_(arity), invoke_(invoke), function_(function, destroy) {}

void Kernel::verifyOperandCount(size_t count) const {
  if (count >= arity_.least && count <= arity_.most) return;
  const char* bound = arity_.least == arity_.most ? "" : count < arity_.least ? "at least " : "at most ";
  invalid("takes ", bound, counted(count < arity_.least ? arity_.least : arity_.most, "operand"), ", got ", count);
}

Tensors Kernel::run(Context& context, Tensors operands, size_t resultCount) const {
  verifyOperandCount(operands.size());
  std::vector<OperandSlot> slots(operands.size());
  for (uint32_t i = 0; i < slots.size(); ++i) slots[i] = {i, true};
  Tensors results(resultCount);
  invoke({context, operands.data(), slots, results});
  return results;
}

}  // namespace assay
