// A .tflite file whose structure has been verified, and checked ways to its parts.
#pragma once

#include <tflite/model_generated.h>

#include "interpreter/read/flat_reader.h"
#include "interpreter/read/source.h"

namespace assay::ir::tflite {

class File : public FlatReader {
 public:
  // Refuses a file that is cut short or damaged. The source must have an owner.
  explicit File(const Source& source);

  const schema::Model& model() const { return *schema::GetModel(bytes().data()); }
  // The start of a part of the file, which keeps the whole alive.
  std::shared_ptr<void> share(std::string_view part) const { return {owner_, const_cast<char*>(part.data())}; }

  std::string_view buffer(uint32_t index) const;
  std::string_view customOptions(const schema::Operator& op);

 private:
  std::string_view stored(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset, uint64_t size) const;

  std::shared_ptr<void> owner_;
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
