// The ways in which a run is made to round otherwise. checkers/equivalence.h says what each is for.
#pragma once

#include <unordered_map>

#include "harness/diff/leeway.h"
#include "harness/diff/special.h"
#include "harness/diff/substitution.h"
#include "harness/inputs/random.h"
#include "interpreter/exec/perturber.h"

namespace assay {

// For Variation::jittered.
class Jitterer : public Perturber {
 public:
  // With `approximates`, functions such as tanh err as an engine's may.
  Jitterer(ir::Function entry, uint64_t seed, bool approximates, bool movesLevels, const Leeway& leeway)
      : entry_(entry),
        seed_(seed),
        approximates_(approximates),
        movesLevels_(movesLevels),
        leeway_(leeway),
        random_(seed) {}

  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

 private:
  Tensor jitteredResult(ir::Op op, const Tensor& result);

  ir::Function entry_;
  uint64_t seed_;
  bool approximates_;
  bool movesLevels_;
  Leeway leeway_;
  Random random_;
  Substitution substitution_;
  std::unordered_map<void*, Tensors> operands_;  // the first two of each op whose error depends on them
};

// For Variation::loose.
class Loosener : public Perturber {
 public:
  Loosener(ir::Function entry, uint64_t seed) : entry_(entry), mirrored_(seed % 2 == 1), random_(seed / 2) {}

  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op /*op*/, std::span<Tensor* const> /*operands*/) override {}

 private:
  ir::Function entry_;
  bool mirrored_;
  Random random_;
};

// For Variation::licensed. Seed 0 flushes every subnormal and turns every zero that may be, and others about half.
class Licensee : public Perturber {
 public:
  // An engine may flush in every op. Without `signedZeros`, every op may lose a zero's sign.
  Licensee(uint64_t seed, bool isEngine, bool signedZeros)
      : seed_(seed), isEngine_(isEngine), signedZeros_(signedZeros), random_(seed) {}

  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

  // Whether the run met anything that another seed could change.
  bool hadChoice() const { return hadChoice_; }

 private:
  const Licence& licenceOf(ir::Op op);
  bool takesChoice();
  Tensor flushed(const Tensor& x);

  uint64_t seed_;
  bool isEngine_;
  bool signedZeros_;
  Random random_;
  Substitution substitution_;
  std::unordered_map<void*, Licence> licences_;
  ir::Op contracting_;  // the running op, if it sums products of finite factors
  bool hadChoice_ = false;
};

// Floats that meet quantized weights may be quantized inside the op.
bool isHybrid(std::span<const Tensor* const> operands);
// Whether the value holds levels that were just rounded, and not only moved.
bool isQuantizedAnew(ir::Value value, const Tensor& tensor, ir::Function entry);

// Whether TOSA's ops alone compute with the quantized values of the function's module. Those are exact to the level.
bool hasExactLevels(ir::Function function);

}  // namespace assay
