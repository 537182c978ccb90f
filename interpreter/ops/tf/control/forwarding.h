// What TensorFlow's functional and dataflow control flow have in common.
#pragma once

#include "interpreter/value/objects.h"

namespace assay {

// A reference stays one only where it is declared one.
inline Tensor forwarded(Tensor value, const Type& declared) {
  return declared.form == Type::Form::reference ? std::move(value) : dereferenced(std::move(value));
}

// An index that is out of range, or negative, takes the last branch.
inline size_t branchFor(int64_t index, size_t branches) {
  return index < 0 || static_cast<size_t>(index) >= branches ? branches - 1 : index;
}

}  // namespace assay
