// What the elementwise ops do to integers and booleans, for the solver. encodings_test.cpp holds each to its kernel.
#pragma once

#include <functional>
#include <map>

#include "harness/diff/proof/operation.h"
#include "harness/diff/proof/smt.h"
#include "interpreter/ir/op.h"

namespace assay::proof {

// One element of one result. The operands are read as their types are; a boolean is unsigned.
struct Application {
  ir::Op op;
  Word x;
  Word y;
  Word z;
  size_t result = 0;
  ElementType type;  // of that result
};

// On operands that are not poison.
struct Meaning {
  Word value;
  Truth isPoison;
  Truth fails;      // whatever the first operand is
  Truth overflows;  // it fails because the first operand is the lowest integer, and the second -1
};

using Encoding = std::function<Meaning(const Application&)>;

// By the op's name.
const std::map<std::string, Encoding, std::less<>>& encodings();

Word combinedWords(Operation operation, ElementType type, const Word& x, const Word& y);

// Whether the encodings take the attribute into account, wherever it stands.
bool isEncoded(const ir::Attribute& attribute);

}  // namespace assay::proof
