#include "harness/inputs/samples.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/inputs/entry.h"
#include "harness/inputs/given.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/archive.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

namespace fs = llvm::sys::fs;

class Reader {
 public:
  explicit Reader(ir::Function entry) : entry_(entry), types_(inputTypes(entry)) {}

  void read(const std::string& path) {
    const size_t before = samples.size();
    if (fs::is_directory(path)) {
      readFolder(path);
    } else {
      readFile(path);
    }
    if (samples.size() == before)
      throw Error(ErrorKind::invalid, "there is no sample in it: no file of arrays, and no folder with input_0.npy",
                  {path});
  }

  std::vector<Tensors> samples;

 private:
  bool readNumbered(const std::string& folder) {
    Tensors sample;
    const auto next = [&] { return concat(folder, "/input_", sample.size(), ".npy"); };
    while (fs::exists(next())) sample.push_back(readNpy(next()));
    if (sample.empty()) return false;
    // For a function of one input, each such file can only be a sample of its own.
    if (types_.size() != 1) {
      add(std::move(sample), folder);
      return true;
    }
    for (const Tensor& input : sample) add({input}, folder);
    return true;
  }

  void readFolder(const std::string& folder) {
    std::vector<std::string> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
      entries.push_back(at->path());
    if (error) throw Error(ErrorKind::invalid, "cannot read the samples: " + error.message(), {folder});
    std::ranges::sort(entries, [](llvm::StringRef a, llvm::StringRef b) { return a.compare_numeric(b) < 0; });
    const bool isOneSample = readNumbered(folder);
    for (const std::string& entry : entries) {
      if (llvm::sys::path::filename(entry).starts_with(".")) continue;
      if (fs::is_directory(entry)) {
        readNumbered(entry);
      } else if (!isOneSample && hasArraySuffix(entry)) {
        readFile(entry);
      }
    }
  }

  void readFile(const std::string& path) {
    if (!fs::exists(path))
      throw Error(ErrorKind::invalid, "cannot read the samples: there is no such file or folder", {path});
    const Tensors arrays = readInputs({path}, entry_);
    if (types_.size() != 1) return split(arrays, path);
    for (const Tensor& array : arrays) split({array}, path);
  }

  // In the shape that the input takes, if an axis of 1 in front is all that it lacks.
  std::optional<Tensor> shaped(const Tensor& array, size_t input) const {
    const PartialShape& wanted = types_[input]->shape;
    if (compatible(array.shape(), wanted)) return array;
    Shape shape = array.shape();
    shape.insert(shape.begin(), 1);
    return compatible(shape, wanted) ? std::optional(array.reshaped(shape)) : std::nullopt;
  }

  void split(const Tensors& arrays, const std::string& path) {
    bool isStack = !arrays.empty() && arrays.size() == types_.size();
    for (size_t i = 0; i < arrays.size() && isStack; ++i) {
      isStack = arrays[i].rank() > 0 && arrays[i].dim(0) > 0 && arrays[i].dim(0) == arrays[0].dim(0) &&
                types_[i]->shape && shaped(math::itemAlong(arrays[i], 0, 0), i);
    }
    if (!isStack) return add(arrays, path);
    for (int64_t index = 0; index < arrays[0].dim(0); ++index) {
      Tensors sample;
      for (const Tensor& array : arrays) sample.push_back(math::itemAlong(array, 0, index));
      add(std::move(sample), path);
    }
  }

  void add(Tensors sample, const std::string& path) {
    for (size_t i = 0; i < sample.size() && i < types_.size(); ++i)
      sample[i] = shaped(sample[i], i).value_or(sample[i]);
    try {
      adoptInputs(entry_, sample);
    } catch (Error& error) {
      error.location = {path};
      throw;
    }
    samples.push_back(std::move(sample));
  }

  ir::Function entry_;
  std::vector<const Type*> types_;
};

}  // namespace

std::vector<Tensors> readSamples(const std::vector<std::string>& paths, ir::Function entry) {
  Reader reader(entry);
  for (const std::string& path : paths) reader.read(path);
  return std::move(reader.samples);
}

}  // namespace assay
