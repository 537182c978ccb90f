// Makes and changes trial values for a blueprint's leaves.
//
// Nothing here knows what an op needs. When a run fails, the shapes and numbers around the failing op (its operands,
// its declared results, its attributes) are tried on the leaves that feed it, as shapes and as values: the shape that a
// Reshape wants, the axis of a reduction and the permutation of a Transpose are all among them.
#pragma once

#include "harness/inputs/attempt.h"
#include "harness/inputs/blueprint.h"
#include "harness/inputs/values.h"

namespace assay {

class Mutator {
 public:
  Mutator(const std::vector<Leaf>& leaves, ir::Function entry, uint64_t seed)
      : leaves_(leaves), entry_(entry), random_(seed) {}

  // With `extent` for every dynamic dimension and `rank` for every unranked leaf.
  Tensors fresh(int64_t extent, int64_t rank, Flavor flavor);
  // Likewise, with all chosen at random.
  Tensors fresh();

  // The trial, changed in a way that may get past its failure.
  Tensors repaired(Tensors trial, const Attempt& failure);

  // A trial that ran, with new values. With `aim`, those that feed this op are likely to be numbers that the run saw.
  Tensors varied(Tensors trial, const Attempt& success, Flavor flavor, ir::Op aim = {});

 private:
  struct Clues {
    std::vector<Shape> shapes;
    std::vector<Ints> lists;
    Ints numbers;
  };

  Clues gatherClues(const Attempt& failure, const Tensors& trial);
  std::vector<size_t> suspects(ir::Op op);
  Shape fitted(const Leaf& leaf, const Shape& current, const Shape& wanted);
  Shape otherShape(const Leaf& leaf, const Shape& current, const Clues& clues);
  Tensor reshaped(const Leaf& leaf, const Tensor& current, const Shape& shape);
  Tensor otherIntegers(const Leaf& leaf, const Tensor& current, const Clues& clues);
  Tensor otherValues(const Leaf& leaf, const Tensor& current, const Clues& clues);

  const std::vector<Leaf>& leaves_;
  ir::Function entry_;
  Random random_;
  std::unordered_map<void*, std::vector<size_t>> suspects_;
};

}  // namespace assay
