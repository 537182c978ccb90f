// A TPU graph writes once what every replica does, and a manually sharded one what every partition does. This finds
// those ops, and makes each run on all the processes of a grid.
#pragma once

#include "interpreter/exec/code.h"

namespace assay {

// An op is spread if it belongs to a cluster with several replicas, gives each process a value of its own
// (tf.TPUReplicatedInput, tf.XlaSpmdFullToShardShape) or uses such a value. The ops that gather the processes' values
// (tf.TPUReplicatedOutput, tf.XlaSpmdShardToFullShape) are spread too, but their results are common to all again.
void spreadOverProcesses(FunctionCode& code);

}  // namespace assay
