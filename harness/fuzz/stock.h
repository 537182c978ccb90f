// The functions that mutants are made of, and the ops and attributes that they use.
#pragma once

#include <map>

#include "harness/fuzz/dialect.h"
#include "interpreter/read/source.h"

namespace assay::fuzz {

// Names and texts.
using AttributeTexts = std::vector<std::pair<std::string, std::string>>;
AttributeTexts attributesOf(ir::Op op);

class Stock {
 public:
  struct Case {
    std::string origin;
    std::string text;
    std::optional<Tensors> inputs;
  };

  // The functions in these files that have an op of the dialect, without those in a folder named engine_bugs. It is
  // ill-formed if there is none.
  Stock(const std::vector<std::string>& files, const Dialect& dialect);
  // The one of a program that the fuzzer has made.
  Stock(const ir::Source& program, const Dialect& dialect);

  const Dialect& dialect() const { return dialect_; }
  const std::vector<Case>& cases() const { return cases_; }

  // Of an op that the cases use with these operand types and attribute names. It may be the op's own.
  std::string otherName(ir::Op op, Random& random) const;
  // Those of the op, with one nudged or taken from another use of the op.
  AttributeTexts otherAttributes(ir::Op op, Random& random) const;

 private:
  void add(ir::Function function);

  const Dialect& dialect_;
  std::vector<Case> cases_;
  std::map<std::string, std::vector<std::string>> opsBySignature_;
  std::map<std::string, AttributeTexts, std::less<>> attributesByOp_;
};

}  // namespace assay::fuzz
