#include "interpreter/value/string_bytes.h"

#include <utility>

#include "interpreter/value/cause.h"

namespace assay {

void checkStringBytes(size_t bytes) {
  if (std::cmp_less_equal(bytes, mostTensorBytes())) return;
  throwError(ErrorKind::limit, Cause::tensorBytes,
             {"strings of ", bytes, " bytes exceed the limit of ", mostTensorBytes(),
              " bytes for one tensor (--max-tensor-bytes)"});
}

size_t stringBytes(const Tensor& tensor, int64_t first, int64_t count) {
  if (tensor.type() != dtype::string) return 0;
  size_t bytes = 0;
  for (const std::string& element : tensor.elements<std::string>().subspan(first, count)) bytes += element.size();
  return bytes;
}

void noteStringsWritten(const Tensor& tensor, int64_t first, int64_t count) {
  thread_local size_t unmeasured = 0;
  unmeasured += stringBytes(tensor, first, count);
  if (std::cmp_less_equal(unmeasured, mostTensorBytes())) return;
  unmeasured = 0;
  checkStringBytes(stringBytes(tensor, 0, tensor.size()));
}

}  // namespace assay
