// What the string ops share.
#pragma once

#include <algorithm>
#include <string_view>

#include "interpreter/value/cause.h"
#include "interpreter/value/convert.h"

namespace assay::tf {

inline constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";

inline std::string_view stripped(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhiteSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhiteSpace) + 1);
}

// A string may be as long as a tensor.
inline void checkStringSize(size_t size) {
  if (std::cmp_less_equal(size, mostTensorBytes())) return;
  throwError(ErrorKind::limit, Cause::tensorBytes,
             {"a string of ", size, " bytes exceeds the limit of ", mostTensorBytes(),
              " bytes for one tensor (--max-tensor-bytes)"});
}

inline void appendWithinLimit(std::string& out, std::string_view separator, std::string_view text) {
  checkStringSize(out.size() + separator.size() + text.size());
  out.append(separator).append(text);
}

inline Tensor stringVector(std::vector<std::string> strings) {
  const int64_t count = std::ssize(strings);
  return fromStrings({count}, std::move(strings));
}

// The elements of the result have the type that `function` returns.
template <class Function>
Tensor mapStrings(const Tensor& x, Function function) {
  using Result = std::invoke_result_t<Function, const std::string&>;
  Tensor result(elementTypeOf<Result>(), x.shape());
  std::ranges::transform(x.elements<std::string>(), result.mutableElements<Result>().begin(), function);
  return result;
}

}  // namespace assay::tf
