// Seeded choices that are the same on every machine, which the standard library's distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace assay {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  // Both ends included.
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(bits() % (static_cast<uint64_t>(most - least) + 1));
  }
  // In [0, 1).
  double unit() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  bool chance(double probability) { return unit() < probability; }

  // The list must not be empty.
  template <class List>
  const auto& pick(const List& list) {
    return std::data(list)[bits() % std::size(list)];
  }
  template <class T>
  T pick(std::initializer_list<T> list) {
    return std::data(list)[bits() % list.size()];
  }

  template <class List>
  void shuffle(List& list) {
    for (size_t i = list.size(); i > 1; --i) std::swap(list[i - 1], list[bits() % i]);
  }

 private:
  uint64_t state_;
};

}  // namespace assay
