// A map from whole tensors to tensors: the value behind tf.EmptyTensorMap, and the contents of a lookup table.
#pragma once

#include <unordered_map>

#include "interpreter/value/container.h"

namespace assay {

class TensorMap : public Container {
 public:
  struct Entry {
    Tensor key;
    Tensor value;
  };

  std::string describe() const override;

  int64_t size() const { return std::ssize(entries_); }
  // Keys are the same if their types, shapes and bits are. Null if there is no such key.
  const Tensor* find(const Tensor& key) const;
  void assign(const Tensor& key, Tensor value);
  // Whether the key was there.
  bool erase(const Tensor& key);
  // In an order that depends on the keys alone.
  std::vector<Entry> entries() const;

 private:
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace assay
