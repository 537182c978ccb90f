// What the string ops share.
#pragma once

#include <algorithm>
#include <string_view>

#include "interpreter/value/convert.h"
#include "interpreter/value/string_bytes.h"

namespace assay::tf {

inline constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";

inline std::string_view stripped(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhiteSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhiteSpace) + 1);
}

inline void appendWithinLimit(std::string& out, std::string_view separator, std::string_view text) {
  checkStringBytes(out.size() + separator.size() + text.size());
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
  const std::span<Result> out = result.mutableElements<Result>();
  for (int64_t i = 0; const std::string& element : x.elements<std::string>()) {
    out[i] = function(element);
    noteStringsWritten(result, i++, 1);
  }
  return result;
}

}  // namespace assay::tf
