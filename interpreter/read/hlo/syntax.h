// A module of XLA's HLO as its text has it. The parts point into the text.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "interpreter/read/hlo/scanner.h"
#include "interpreter/read/source.h"
#include "interpreter/value/tensor.h"

namespace assay::ir::hlo {

// An array or a token.
struct Array {
  ElementType element;
  Shape shape;
  Ints slowestFirst;    // the axes in the order of memory
  bool isPlain = true;  // the layout says nothing but that order
};

// The arrays in a tuple, in the tuples in it too.
struct Arrays {
  llvm::SmallVector<Array, 1> leaves;
  std::vector<size_t> memberEnds;  // for each member of a tuple, the position past its last leaf
};

struct Instruction {
  Arrays type;
  llvm::StringRef opcode;
  std::vector<size_t> operands;  // positions in the computation
  llvm::StringRef literal;       // of a constant or a parameter
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> attributes;
  int line = 0;
  int column = 0;
  // In the program that it was compiled from.
  Location origin;
  std::string name;
};

struct Computation {
  llvm::StringRef name;
  std::vector<Instruction> instructions;  // each after its operands
  std::vector<size_t> parameters;
  size_t root = 0;
};

struct Program {
  std::vector<Computation> computations;
  size_t entry = 0;
};

bool isHlo(const Source& source);

Program parseProgram(const Source& source);

Arrays parseType(Scanner& scanner);

// One tensor for each leaf of the type.
Tensors parseConstant(llvm::StringRef literal, const Arrays& type);

}  // namespace assay::ir::hlo
