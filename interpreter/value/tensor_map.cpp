#include "interpreter/value/tensor_map.h"

#include <map>

namespace assay {
namespace {

std::string encoded(const Tensor& key) {
  require(key.type().storage() != Storage::handle, key, " cannot be a key");
  std::string bytes(key.type().name());
  if (key.rank() > 0) appendText(bytes, key.shape());
  bytes += ':';
  if (key.type().isPlain()) return bytes.append(static_cast<const char*>(key.data()), key.byteSize());
  for (const std::string& text : key.elements<std::string>()) bytes += concat(text.size(), ":", text);
  return bytes;
}

}  // namespace

std::string TensorMap::describe() const { return "map with " + counted(entries_.size(), "key"); }

const Tensor* TensorMap::find(const Tensor& key) const {
  const auto found = entries_.find(encoded(key));
  return found == entries_.end() ? nullptr : &found->second.value;
}

void TensorMap::assign(const Tensor& key, Tensor value) {
  checkItemCount(2 * size());
  noteHeld(value);
  entries_.insert_or_assign(encoded(key), Entry{key, std::move(value)});
}

bool TensorMap::erase(const Tensor& key) { return entries_.erase(encoded(key)) > 0; }

std::vector<TensorMap::Entry> TensorMap::entries() const {
  std::map<std::string_view, const Entry*> sorted;
  for (const auto& [bytes, entry] : entries_) sorted.emplace(bytes, &entry);
  std::vector<Entry> entries;
  entries.reserve(sorted.size());
  for (const auto& [bytes, entry] : sorted) entries.push_back(*entry);
  return entries;
}

}  // namespace assay
