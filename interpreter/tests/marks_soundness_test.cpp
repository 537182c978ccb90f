// Holds every op's declared flow to what its kernel does, on the corpus: an element that is left unmarked does not
// change when a marked input does, and a traced mark changes nothing else about a run.
#include <filesystem>
#include <random>

#include <gtest/gtest.h>

#include "interpreter/exec/program.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/identical.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

std::optional<Tensors> resultsOf(Program& program, ir::Function function, Tensors inputs,
                                 Observer* observer = nullptr) try {
  return program.run(function, std::move(inputs),
                     {.maxSteps = 20'000, .maxTensorBytes = 1 << 20, .observer = observer});
} catch (const Error& error) {
  EXPECT_NE(error.kind, ErrorKind::internal) << error.diagnostic();
  return std::nullopt;
}

// Empty unless the function is a case all of whose inputs are plain tensors.
Tensors inputsOf(ir::Function function) {
  Tensors inputs;
  for (const Type* type : function.argumentTypes()) {
    const ir::Attribute given = function.argumentAttribute(inputs.size(), "assay.input");
    if (!given || type->element.storage() == Storage::handle || type->form == Type::Form::reference) return {};
    inputs.push_back(adoptElementType(ir::literalValue(given), type->element));
  }
  return inputs;
}

// The element takes the value of another, or moves a little.
Tensor changed(Tensor x, int64_t at, std::mt19937& random) {
  Tensor value = math::takeElement(x, static_cast<int64_t>(random() % x.size()));
  if (x.type() == dtype::string && math::areIdentical(value, 0, x, at)) {
    value = Tensor::scalar(x.elements<std::string>()[at] + "1");
  } else if (x.type() == dtype::i1) {
    value = Tensor::scalar(!elementAt<bool>(x, at));
  } else if (math::areIdentical(value, 0, x, at)) {
    value = fromScalar(x.type(), elementAt<double>(x, at) + (random() % 2 == 0 ? 1 : -1));
  }
  math::copyRun(value, 0, x, at, 1);
  return x;
}

Tensors withMark(Tensors inputs, size_t argument, int64_t position, Mark mark) {
  markWhere(inputs[argument], mark, [&](int64_t at) { return at == position; });
  return inputs;
}

// Whether `other` has what `marked` leaves unmarked.
bool agrees(const Tensor& marked, const Tensor& other) {
  if (marked.type().storage() == Storage::handle || coversShape(marked.worstMark())) return true;
  if (marked.shape() != other.shape()) return false;
  for (int64_t at = 0; at < marked.size(); ++at) {
    if (marked.markAt(at) == Mark::defined && !math::areIdentical(marked, at, other, at)) return false;
  }
  return true;
}

bool differsOnlyByTraces(const Tensor& traced, const Tensor& plain) {
  if (plain.type().storage() == Storage::handle) return isOpen(traced) == isOpen(plain);
  const auto open = [](Mark mark) { return isOpen(mark); };
  return agrees(withoutMarks(traced), plain) && std::ranges::equal(marksOf(traced), marksOf(plain), {}, open, open);
}

// A tensor that is open cannot also carry a trace on its shape.
struct OpenValues : Observer {
  void onValue(ir::Value /*value*/, const Tensor& tensor) override { occur = occur || isOpen(tensor); }
  bool occur = false;
};

struct Tally {
  int compared = 0;
  int partlyMarked = 0;
};

void tryCase(ir::Function function, std::mt19937& random, Tally& tally) {
  const Tensors inputs = inputsOf(function);
  Program program(builtinOps());
  OpenValues open;
  const std::optional<Tensors> plain = inputs.empty() ? std::nullopt : resultsOf(program, function, inputs, &open);
  for (size_t argument = 0; plain && argument < inputs.size(); ++argument) {
    const Tensor& x = inputs[argument];
    if (x.size() == 0 || x.type().is(kOpaque)) continue;
    const auto at = static_cast<int64_t>(random() % x.size());
    const std::string where = concat(function.location(), ": element ", at, " of argument ", argument);
    const std::optional<Tensors> traced = resultsOf(program, function, withMark(inputs, argument, at, Mark::traced));
    EXPECT_TRUE(traced && std::ranges::equal(*traced, *plain, differsOnlyByTraces)) << where;

    Tensors others = inputs;
    others[argument] = changed(x, at, random);
    const std::optional<Tensors> other = resultsOf(program, function, others);
    const std::optional<Tensors> free = resultsOf(program, function, withMark(inputs, argument, at, Mark::free));
    if (!traced || !free || !other) continue;
    EXPECT_TRUE(std::ranges::equal(*free, *other, agrees)) << where;
    EXPECT_TRUE(open.occur || std::ranges::equal(*traced, *other, agrees)) << where;
    ++tally.compared;
    tally.partlyMarked += std::ranges::any_of(*free, [](const Tensor& result) {
      return isOpen(result) && std::ranges::count(marksOf(result), Mark::defined) > 0;
    });
  }
}

TEST(MarksOnTheCorpus, CoverAllThatAnInputElementChanges) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("corpus")) {
    if (entry.path().extension() == ".mlir") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  Tally tally;
  for (const std::string& path : paths) {
    const std::string text = readFile(path);
    if (text.find("assay.input") == std::string::npos) continue;
    for (const ir::Source& source : ir::splitSource({path, text})) {
      const ir::Module module = ir::load(source);
      for (const ir::Function function : module.functions()) tryCase(function, random, tally);
    }
  }
  // Marking everything would be sound too.
  EXPECT_GT(tally.compared, 5000);
  EXPECT_GT(tally.partlyMarked, tally.compared / 3);
}

}  // namespace
}  // namespace assay
