// The models that only TensorFlow can read: SavedModels and GraphDefs.
#pragma once

#include <string>

namespace assay {

// A SavedModel's folder, or a file named as a protocol buffer. Neither has a mark in its content.
bool isTensorFlowModel(const std::string& path);

// A file's contents, or what scripts/import makes of such a model. That starts TensorFlow, which runs the model's
// initializers, so this is only for a path that the user has named.
std::string readProgram(const std::string& path);

}  // namespace assay
