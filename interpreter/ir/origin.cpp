#include "interpreter/ir/origin.h"

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/signature_names.h"

namespace assay::ir {
namespace {

// Passes build locations that are deep, and many ops share them.
constexpr int kDeepestLocation = 64;
constexpr int kDeepestCall = 16;

Location locationOf(mlir::FileLineColRange line) {
  return {line.getFilename().str(), static_cast<int>(line.getStartLine()), static_cast<int>(line.getStartColumn())};
}

// The op that computes a result, in the function or in one that it calls. None for an argument.
Op sourceOf(Function function, size_t position, int depth) {
  mlir::Region& body = unwrap(function)->getRegion(0);
  if (!body.hasOneBlock() || body.front().empty() || position >= body.front().back().getNumOperands()) return {};
  const auto result = mlir::dyn_cast<mlir::OpResult>(body.front().back().getOperand(position));
  if (!result) return {};
  const Op op(result.getOwner());
  const Op callee = op.name() == "func.call" && depth < kDeepestCall ? op.lookup(op.attribute("callee")) : Op();
  const Op inner = callee ? sourceOf(Function(callee), result.getResultNumber(), depth + 1) : Op();
  return inner && mlir::isa<mlir::FileLineColRange>(originIn(unwrap(inner)->getLoc())) ? inner : op;
}

}  // namespace

// In a file without lines, the location has the name already.
std::vector<Note> originNotes(Op op) {
  const mlir::Location origin = originIn(unwrap(op)->getLoc());
  if (const auto line = mlir::dyn_cast<mlir::FileLineColRange>(origin))
    return {{"the op comes from here", locationOf(line)}};
  const auto named = mlir::dyn_cast<mlir::NameLoc>(origin);
  if (!named || !ModuleData::of(origin.getContext()).isText) return {};
  return {{concat("the op is called ", assay::quoted(named.getName().strref())), op.location()}};
}

std::vector<Note> resultNotes(Function function, size_t position) {
  if (position >= function.resultTypes().size()) return {};
  const Op source = sourceOf(function, position, 0);
  const mlir::Location origin = originIn(unwrap(source ? source : function)->getLoc());
  const auto line = source ? mlir::dyn_cast<mlir::FileLineColRange>(origin) : nullptr;
  std::vector<std::string> names = resultNames(function)[position];
  if (const auto named = mlir::dyn_cast<mlir::NameLoc>(origin); named && source) names.push_back(named.getName().str());
  if (!line && names.empty()) return {};
  return {{concat("result ", position, names.empty() ? "" : concat(", called ", assay::quoted(names[0]), ","),
                  " comes from here"),
           line ? locationOf(line) : (source ? source : function).location()}};
}

std::string tensorName(Op op) {
  const auto named = mlir::dyn_cast<mlir::NameLoc>(originIn(unwrap(op)->getLoc()));
  return named ? named.getName().str() : "";
}

mlir::Location originIn(mlir::Location location) {
  mlir::StringAttr name;
  for (int depth = 0; depth < kDeepestLocation; ++depth) {
    if (const auto named = mlir::dyn_cast<mlir::NameLoc>(location)) {
      if (!name) name = named.getName();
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
  if (isElsewhere) return line;
  if (name && !name.empty()) return mlir::NameLoc::get(name);
  return mlir::UnknownLoc::get(location.getContext());
}

mlir::Location withOrigin(mlir::Location place, mlir::Location written) {
  const mlir::Location origin = originIn(written);
  if (mlir::isa<mlir::UnknownLoc>(origin)) return place;
  return mlir::FusedLoc::get(place.getContext(), {place, origin}, {});
}

mlir::Location withoutOrigin(mlir::Location location) {
  const auto fused = mlir::dyn_cast<mlir::FusedLoc>(location);
  return fused && fused.getLocations().size() == 2 ? fused.getLocations()[0] : location;
}

}  // namespace assay::ir
