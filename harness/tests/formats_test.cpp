// Models and archives of values, as every command takes them. corpus/tfl/files holds the reader to TFLite's results.

#include "harness/inputs/random.h"
#include "harness/tests/parser_targets.h"
#include "harness/tests/workspace.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

constexpr const char* kDifference = R"(func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = stablehlo.subtract %x, %y : tensor<2xi32>
  return %0 : tensor<2xi32>
})";
constexpr const char* kByName = "dense<[-9, -18]> : tensor<2xi32>\n";
constexpr const char* kInOrder = "dense<[9, 18]> : tensor<2xi32>\n";

class Formats : public Workspace {
 protected:
  Formats() { write("a.mlir", kDifference); }

  void copyCase(const std::string& name) const { std::filesystem::copy("corpus/tfl/files/" + name, path("case")); }

  // Each archive holds y = [10, 20] and then x = [1, 2]. The deflated one has no names.
  int runOnArchive(const std::string& name, const std::string& flags = "") {
    write(name, readFile("harness/tests/archives/" + name));
    return assay("run a.mlir --input " + name + flags);
  }
};

TEST_F(Formats, EveryCommandTakesATfliteModelByItsContent) {
  copyCase("network_int8");
  write("model", read("case/program.tflite"));
  EXPECT_EQ(assay("run model --entry serving_default --input case/input_0.npy"), 0) << err;
  EXPECT_EQ(assay("survey model"), 0) << out << err;
  EXPECT_EQ(assay("diff model --pass cat --input case/input_0.npy"), 0) << out << err;
  EXPECT_EQ(assay("reduce model --test true --max-trials 3 --output small.mlir"), 0) << err;
  ASSERT_EQ(assay("print model"), 0) << err;
  write("case/program.mlir", out);
  EXPECT_EQ(assay("check case"), 0) << out;
}

TEST_F(Formats, WeightsStayInTheirSource) {
  const ir::Source source = ir::openFile("corpus/tfl/files/network_int8/program.tflite");
  const ir::Module module = ir::load(source);
  size_t largest = 0;
  const char* data = nullptr;
  for (const ir::Op op : module.root().nestedOps()) {
    if (op.name() != "tfl.pseudo_qconst") continue;
    const auto weights = op.attribute("value").as<Tensor>();
    if (weights.byteSize() <= largest) continue;
    largest = weights.byteSize();
    data = static_cast<const char*>(weights.data());
  }
  EXPECT_TRUE(data > source.text.begin() && data < source.text.end()) << largest;
}

TEST_F(Formats, ACaseHasOneProgram) {
  copyCase("sparse");
  write("case/program.hlo", "");
  EXPECT_EQ(assay("check case"), 1);
  EXPECT_CONTAINS(out, "several programs: program.hlo, program.tflite");
}

TEST_F(Formats, AnErrorNamesItsTensor) {
  copyCase("buffer_past_the_end");
  write("short.tflite", read("case/program.tflite").substr(0, 2100));
  EXPECT_EQ(assay("run short.tflite"), 2);
  EXPECT_CONTAINS(err, "short.tflite(t0): error: the TFLite model is cut short");
}

TEST_F(Formats, AReducedCaseKeepsTheNamesOfTensors) {
  copyCase("sparse");
  ASSERT_EQ(assay("reduce case/program.tflite --output small.mlir --pass 'sed s/NONE/RELU6/'"), 0) << err;
  EXPECT_CONTAINS(read("small.mlir"), "loc(\"t3\")");
  EXPECT_EQ(assay("diff small.mlir --pass 'sed s/NONE/RELU6/'"), 1) << err;
  EXPECT_CONTAINS(out, "tfl.fully_connected 't3'");
}

TEST_F(Formats, ALeafOfATreeGoesByItsKey) {
  write("a.mlir",
        R"(func.func @main(%0: tensor<2xi32> loc("p['x']"), %1: tensor<2xi32> loc("p['q'].y")) -> tensor<2xi32> {
  %2 = stablehlo.subtract %0, %1 : tensor<2xi32>
  return %2 : tensor<2xi32>
})");
  EXPECT_EQ(runOnArchive("stored.npz"), 0) << err;
  EXPECT_EQ(out, kByName);
}

TEST_F(Formats, ACaseFolderTakesArchives) {
  const auto checkReturning = [&](std::string_view values) {
    write("case/program.mlir", concat(R"(func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> (
  tensor<2xi32> {jax.result_info = "result['x']"}, tensor<2xi32> {jax.result_info = "result['y']"}) {
  return )",
                                      values, " : tensor<2xi32>, tensor<2xi32>\n}"));
    return assay("check case");
  };
  write("case/case.json", "{}");
  write("case/inputs.npz", readFile("harness/tests/archives/stored.npz"));
  write("case/outputs.safetensors", readFile("harness/tests/archives/arrays.safetensors"));
  EXPECT_EQ(checkReturning("%x, %y"), 0) << out;
  EXPECT_EQ(checkReturning("%y, %x"), 1);
  EXPECT_CONTAINS(out, "result 1, called \"result['y']\"");
}

TEST_F(Formats, ASavedModelThatIsOnlyFoundIsNotLoaded) {
  write("tests/case/case.json", "{}");
  write("tests/case/saved_model.pb", "");
  EXPECT_EQ(assay("check tests"), 1);
  EXPECT_CONTAINS(out, "name its folder on the command line");
}

TEST_F(Formats, ArraysGoByNameAndElseInOrder) {
  for (const char* name : {"stored.npz", "wide.npz", "arrays.safetensors"}) {
    EXPECT_EQ(runOnArchive(name), 0) << err;
    EXPECT_EQ(out, kByName) << name;
  }
  EXPECT_EQ(runOnArchive("deflated.npz"), 0) << err;
  EXPECT_EQ(out, kInOrder);
  EXPECT_EQ(runOnArchive("stored.npz", " wide.npz"), 2);
  EXPECT_CONTAINS(err, "\"y\", is given twice");
  EXPECT_EQ(runOnArchive("deflated.npz", " deflated.npz"), 2);
  EXPECT_CONTAINS(err, "takes 2 inputs, got 4");
}

TEST_F(Formats, ADamagedArchiveIsRefused) {
  std::string archive = readFile("harness/tests/archives/stored.npz");
  write("short.npz", archive.substr(0, archive.size() / 2));
  EXPECT_EQ(assay("run a.mlir --input short.npz"), 2);
  EXPECT_CONTAINS(err, "short.npz: error: the .npz archive is cut short");
  ++archive[archive.find("PK\3\4", 1) - 1];
  write("changed.npz", archive);
  EXPECT_EQ(assay("run a.mlir --input changed.npz"), 2);
  EXPECT_CONTAINS(err, "in \"y.npy\": its checksum is wrong");
}

TEST_F(Formats, SeveralFilesFollowOneFlag) {
  write("x.npy", encodeNpy(ir::parseLiteral("dense<[1, 2]> : tensor<2xi32>")));
  write("y.npy", encodeNpy(ir::parseLiteral("dense<[10, 20]> : tensor<2xi32>")));
  for (const char* words : {"a.mlir --input x.npy y.npy", "--input x.npy y.npy a.mlir", "--input=x.npy y.npy a.mlir",
                            "--input 'dense<[1, 2]> : tensor<2xi32>' --input y.npy a.mlir"}) {
    EXPECT_EQ(assay(concat("run ", words)), 0) << err;
    EXPECT_EQ(out, kByName) << words;
  }
}

TEST_F(Formats, ARunLineNeverStartsTensorFlow) {
  write("graph.pb", "\n\x01x");
  const CaseResult result = checkOne("// RUN: assay run %S/graph.pb\n");
  EXPECT_CONTAINS(result.reason + result.detail, "this is a TensorFlow protobuf");
}

TEST(BinaryParsers, RefuseCleanlyWhatIsChangedInTheirSeeds) {
  Random random(0);
  for (const ParserTarget& target : parserTargets()) {
    if (target.name != "tflite" && target.name != "archives") continue;
    for (const std::string& seed : target.seeds()) {
      for (int trial = 0; trial < 100; ++trial) {
        std::string changed = seed;
        for (int count = trial % 4; count >= 0; --count)
          changed[random.bits() % seed.size()] = static_cast<char>(random.bits() >> random.between(56, 63));
        EXPECT_NO_THROW(target.accepts(changed)) << target.name << " " << trial;
      }
    }
  }
}

}  // namespace
}  // namespace assay
