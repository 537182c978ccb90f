#include "interpreter/ir/origin.h"

#include "interpreter/ir/bridge.h"

namespace assay::ir {
namespace {

// Passes build locations that are deep, and many ops share them.
constexpr int kDeepestLocation = 64;

mlir::FileLineColRange innermostLine(mlir::Location location) {
  for (int depth = 0; depth < kDeepestLocation; ++depth) {
    if (const auto named = mlir::dyn_cast<mlir::NameLoc>(location)) {
      location = named.getChildLoc();
    } else if (const auto call = mlir::dyn_cast<mlir::CallSiteLoc>(location)) {
      location = call.getCallee();
    } else if (const auto fused = mlir::dyn_cast<mlir::FusedLoc>(location); fused && !fused.getLocations().empty()) {
      location = fused.getLocations().back();
    } else {
      break;
    }
  }
  const auto line = mlir::dyn_cast<mlir::FileLineColRange>(location);
  const bool isElsewhere = line && line.getStartLine() > 0 && line.getFilename() != "" && line.getFilename() != "-" &&
                           line.getFilename() != ModuleData::of(location.getContext()).file;
  return isElsewhere ? line : nullptr;
}

}  // namespace

Location originOf(Op op) {
  const mlir::FileLineColRange line = innermostLine(unwrap(op)->getLoc());
  if (!line) return {};
  return {line.getFilename().str(), static_cast<int>(line.getStartLine()), static_cast<int>(line.getStartColumn())};
}

mlir::Location withOrigin(mlir::Location place, mlir::Location written) {
  const mlir::FileLineColRange line = innermostLine(written);
  return line ? mlir::Location(mlir::FusedLoc::get(place.getContext(), {place, line}, {})) : place;
}

mlir::Location withoutOrigin(mlir::Location location) {
  const auto fused = mlir::dyn_cast<mlir::FusedLoc>(location);
  return fused && fused.getLocations().size() == 2 ? fused.getLocations()[0] : location;
}

}  // namespace assay::ir
