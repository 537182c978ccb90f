// Makes programs by changing cases. docs/design/fuzzing.md lists the changes.
#pragma once

#include <map>

#include "harness/fuzz/dialect.h"
#include "interpreter/ir/op.h"

namespace assay::fuzz {

class Stock {
 public:
  // The cases in these files that hold their inputs and have an op of the dialect, without those in a folder named
  // engine_bugs. It is ill-formed if there is none.
  Stock(const std::vector<std::string>& files, const Dialect& dialect);

  // As generateProgram gives it. Unsupported if the cases have no well-defined mutant.
  std::string mutant(uint64_t seed, bool specials) const;

  // The ops that the cases use with these operand types and attribute names.
  std::vector<std::string> opsLike(ir::Op op) const;
  // The names and texts of the attributes that the cases give to ops of this name.
  using Attributes = std::vector<std::pair<std::string, std::string>>;
  Attributes attributesFor(ir::Op op) const;

 private:
  struct Case {
    std::string origin;
    std::string text;
    Tensors inputs;
  };

  void add(ir::Function function);

  const Dialect& dialect_;
  std::vector<Case> cases_;
  std::map<std::string, std::vector<std::string>> opsBySignature_;
  std::map<std::string, Attributes, std::less<>> attributesByOp_;
};

}  // namespace assay::fuzz
