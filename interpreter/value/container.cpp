#include "interpreter/value/container.h"

#include <algorithm>

#include "interpreter/value/cause.h"

namespace assay {

void Container::noteHandles(const Tensor& value) {
  for (const Handle& handle : value.elements<Handle>()) {
    const auto* inner = dynamic_cast<const Container*>(handle.get());
    if (inner != nullptr) nesting_ = std::max(nesting_, inner->nesting_ + 1);
  }
  if (nesting_ > kMaxNesting) {
    throwError(ErrorKind::limit, {"datasets, lists or their like are nested deeper than the limit of ", kMaxNesting});
  }
}

void checkItemCount(int64_t count) {
  if (count > mostTensorBytes() / static_cast<int64_t>(sizeof(Tensor))) {
    throwError(ErrorKind::limit, Cause::tensorBytes,
               {count, " items exceed the limit of ", mostTensorBytes(), " bytes for one value (--max-tensor-bytes)"});
  }
}

}  // namespace assay
