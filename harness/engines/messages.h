// All that is ever read out of the message of an outside tool, which has no other way to say what went wrong.
#pragma once

#include <string>
#include <string_view>

namespace assay::messages {

// Equal for messages that look like one bug: the lines that tell most, without numbers, types and paths.
std::string fingerprint(const std::string& message);

// The op that MLIR's verifier or a lowering did not take, or nothing.
std::string rejectedOp(const std::string& message);

// In any dialect's spelling, as tf.MatMul and tfl.mat_mul.
bool mentionsOp(std::string_view message, std::string_view op);

// Whether a refusal is about shapes, and so says nothing of the same op with others.
bool isAboutShapes(const std::string& message);

}  // namespace assay::messages
