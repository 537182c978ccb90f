// A variable whose value is kept somewhere else than in a Variable.
#pragma once

#include "interpreter/value/container.h"

namespace assay {

struct VariableView : Container {
  virtual bool initialized() const = 0;
  virtual Tensor read() const = 0;
  virtual void write(Tensor value) = 0;
};

}  // namespace assay
