// The models that only TensorFlow can read: SavedModels and GraphDefs.
#pragma once

#include <string>

#include "interpreter/read/source.h"

namespace assay {

// Its folder, or the protocol buffer in it.
bool isSavedModel(const std::string& path);

// That, or any other file that is named as a protocol buffer. Neither has a mark in its content.
bool isTensorFlowModel(const std::string& path);

// A file, or what scripts/import makes of such a model. That runs a SavedModel's initializers, so one must be a path
// that the user has named.
ir::Source openProgram(const std::string& path);

}  // namespace assay
