// Reads a FlatBuffer through the accessors that flatc makes of a schema, once their verifier has passed it.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include <flatbuffers/flatbuffers.h>

#include "interpreter/value/error.h"

namespace assay::ir {

class FlatReader {
 public:
  explicit FlatReader(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes() const { return bytes_; }

  // What lies past a flatbuffer's greatest size is only ever reached by an offset. No table is under four bytes.
  flatbuffers::Verifier verifier() const {
    const size_t size = std::min<size_t>(bytes_.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    const flatbuffers::Verifier::Options limits{.max_tables = static_cast<flatbuffers::uoffset_t>(size)};
    return flatbuffers::Verifier(reinterpret_cast<const uint8_t*>(bytes_.data()), size, limits);
  }

  // An absent list or string is empty.
  template <class T>
  auto list(const flatbuffers::Vector<T>* stored) {
    std::vector<typename flatbuffers::Vector<T>::return_type> items;
    if (stored == nullptr) return items;
    spend(stored->size() * sizeof(T));
    for (flatbuffers::uoffset_t i = 0; i < stored->size(); ++i) {
      // The format aligns a list only as its length needs.
      if constexpr (std::is_arithmetic_v<T>) {
        std::memcpy(&items.emplace_back(), stored->Data() + i * sizeof(T), sizeof(T));
      } else {
        items.push_back(stored->Get(i));
      }
    }
    return items;
  }
  std::string_view text(const flatbuffers::String* stored) {
    if (stored == nullptr) return "";
    spend(stored->size());
    return {stored->c_str(), stored->size()};
  }
  // Not copied, and so not counted.
  static std::string_view view(const flatbuffers::Vector<uint8_t>* stored) {
    return stored == nullptr ? "" : std::string_view(reinterpret_cast<const char*>(stored->data()), stored->size());
  }

  // Counts bytes that are copied. Many parts of a file can point to one list, and so stand for far more than its size.
  void spend(size_t bytes) {
    spent_ += bytes;
    if (spent_ / kMostReadsOfEachByte > bytes_.size())
      throwError(ErrorKind::limit, {"the file stands for more than ", kMostReadsOfEachByte, " times its size"});
  }

 private:
  static constexpr size_t kMostReadsOfEachByte = 64;

  std::string_view bytes_;
  size_t spent_ = 0;
};

}  // namespace assay::ir
