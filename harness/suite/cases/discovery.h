// Finds the files and folders that may hold cases.
#pragma once

#include <string>
#include <vector>

namespace assay {

struct TestPath {
  std::string path;           // as it was reached from a root
  std::string name;           // as ids spell it
  std::string hiddenBecause;  // if it looks like a test that its name or place keeps from running
};

// Each named file, and under each named folder every case folder and every .mlir and .mlirbc file: sorted by name,
// each once. A root that is not there is an error.
std::vector<TestPath> findTests(const std::vector<std::string>& roots);

// The paths of those that are not hidden.
std::vector<std::string> discover(const std::vector<std::string>& roots);

// The file that a discovered path stands for. A folder's is its one program.SUFFIX, the SavedModel that it is, or
// else program.mlir.
std::string programOf(const std::string& path);

// Ill-formed if a folder leaves the choice of its program open.
void refuseSeveralPrograms(const std::string& folder);

}  // namespace assay
