// What `jax.export.Exported.serialize` writes: a flatbuffer around a portable artifact.
#pragma once

#include <string_view>
#include <vector>

#include "interpreter/value/type.h"

namespace assay::ir {

// By its first bytes, so that one that is cut short is still told.
bool isExported(std::string_view bytes);

struct Exported {
  struct Argument {
    std::string_view element;  // as MLIR spells it
    PartialShape shape;
    bool isKept = false;  // the module leaves out what the function does not use
  };

  explicit Exported(std::string_view bytes);

  std::string_view artifact;
  std::vector<std::string_view> platforms;
  std::vector<Argument> arguments;
};

}  // namespace assay::ir
