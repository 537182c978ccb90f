// Of the many inputs on which an enumeration sees the two programs part, the few that are worth judging.
#pragma once

#include <map>

#include "interpreter/value/tensor.h"

namespace assay::proof {

// Most differences between floats are rounding, so it keeps the worst of each sort. Inputs are known by their numbers.
class Leads {
 public:
  // `sizeOf` gives the greatest magnitude among an input's floats.
  explicit Leads(std::function<double(int64_t)> sizeOf) : sizeOf_(std::move(sizeOf)) {}

  // AFTER fails, leaves a value open, or gives another integer.
  void addOutright(int64_t input);
  // Adds nothing if both are NaN, or the same number with the same sign.
  void addFloats(int64_t input, double was, double is);

  bool isEmpty() const { return kept_.empty(); }
  // The best of each sort, then the second best of each, and so on.
  Ints best() const;

 private:
  enum class Sort : uint8_t { outright, absolute, relative, notFinite, zeroSign };

  void add(int64_t input, Sort sort, double promise);

  std::function<double(int64_t)> sizeOf_;
  // By whether the input holds NaN or an infinity.
  std::map<std::pair<bool, Sort>, std::vector<std::pair<double, int64_t>>> kept_;
};

}  // namespace assay::proof
