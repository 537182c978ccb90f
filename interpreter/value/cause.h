// What tells errors of one kind apart, so that no caller reads a message.
#pragma once

#include "interpreter/value/error.h"

namespace assay {

enum class Cause : uint8_t {
  unstated,

  // Of ErrorKind::invalid.
  crashed,  // a pass died, instead of exiting
  elided,   // a constant was printed without its data, which only a run needs
  usage,    // the command is at fault, by a flag, an entry or an input, and not its program

  // Of ErrorKind::runtime.
  uninitialized,  // a variable or table was read before anything was put in it
  endOfSequence,  // TensorFlow's OutOfRange, which ends a dataset

  // Of ErrorKind::unsupported.
  unknownOp,
  weightsAxis,       // they have a scale for each index of an axis that is not the channels'
  weightsZeroPoint,  // where the kernel takes it to be 0

  // Of ErrorKind::limit.
  steps,
  seconds,
  tensorBytes,
  cancelled,
};

}  // namespace assay
