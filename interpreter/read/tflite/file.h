// A .tflite file whose structure has been verified, and checked ways to its parts.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <tflite/model_generated.h>

#include "interpreter/value/error.h"

namespace assay::ir::tflite {

class File {
 public:
  // Refuses a file that is cut short or damaged.
  File(std::string_view bytes, std::shared_ptr<char> owner);

  const schema::Model& model() const { return *schema::GetModel(bytes_.data()); }
  // The start of a part of the file, which keeps the whole alive.
  std::shared_ptr<void> share(std::string_view part) const {
    return {owner_, owner_.get() + (part.data() - owner_.get())};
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
  std::string_view text(const flatbuffers::String* stored);

  std::string_view buffer(uint32_t index) const;
  std::string_view customOptions(const schema::Operator& op);

  // Counts bytes that are copied. Many parts of a file can point to one list, and so stand for far more than its size.
  void spend(size_t bytes);

 private:
  std::string_view stored(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset, uint64_t size) const;

  std::string_view bytes_;
  std::shared_ptr<char> owner_;
  size_t spent_ = 0;
};

// `what` names an item, as in "tensor".
inline size_t checkedIndex(int64_t index, size_t count, std::string_view what) {
  verify(index >= 0 && std::cmp_less(index, count), "the model names ", what, " ", index, ", and has only ", count);
  return index;
}

template <class T>
const T& item(const flatbuffers::Vector<flatbuffers::Offset<T>>* items, int64_t index, std::string_view what) {
  const size_t position = checkedIndex(index, items == nullptr ? 0 : items->size(), what);
  return *items->Get(position);
}

}  // namespace assay::ir::tflite
