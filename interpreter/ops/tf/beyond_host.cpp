#include "interpreter/ops/tf/beyond_host.h"

#include <algorithm>

#include "interpreter/exec/code.h"
#include "interpreter/exec/program.h"

namespace assay {
namespace {

struct Refusal {
  std::string_view reason;
  std::vector<std::string_view> ops;
};

// A name that ends in `*` stands for all that start so.
const std::vector<Refusal>& refusals() {
  static const std::vector<Refusal> all{
      {"it needs a TPU",
       {"tf.ConfigureDistributedTPU",
        "tf.ConfigureTPUEmbedding*",
        "tf.DynamicEnqueueTPUEmbedding*",
        "tf.EnqueueTPUEmbedding*",
        "tf.FinalizeTPUEmbedding*",
        "tf.InfeedDequeue*",
        "tf.InfeedEnqueue*",
        "tf.LoadAllTPUEmbeddingParameters",
        "tf.LoadTPUEmbedding*",
        "tf.OutfeedDequeue*",
        "tf.OutfeedEnqueue*",
        "tf.Prelinearize*",
        "tf.RecvTPUEmbeddingActivations",
        "tf.RetrieveAllTPUEmbeddingParameters",
        "tf.RetrieveTPUEmbedding*",
        "tf.SendTPUEmbeddingGradients",
        "tf.ShutdownDistributedTPU",
        "tf.ShutdownTPUSystem",
        "tf.TPUAnnotateTensorsWithDynamicShape",
        "tf.TPUCompile",
        "tf.TPUCompileMlirAndExecute",
        "tf.TPUCompileSucceededAssert",
        "tf.TPUCopyWithDynamicShape",
        "tf.TPUCopyWithLayout",
        "tf.TPUEmbeddingActivations",
        "tf.TPUExecute*",
        "tf.TPUGetLayoutOp",
        "tf.TPUReshardVariables",
        "tf.XlaHostCompute",
        "tf.XlaRecvFromHost",
        "tf.XlaRecvTPUEmbedding*",
        "tf.XlaSendTPUEmbeddingGradients",
        "tf.XlaSendToHost",
        "tf.XlaSparse*",
        "tf._TPUCompileMlir*",
        "tf._TPUDeviceOrdinalPlaceholder",
        "tf._TPUReplicate",
        "tf._XlaCompileMlirPlaceholderProgramKey",
        "tf._XlaHostComputeMlir",
        "tf._XlaRecvAtHost*",
        "tf._XlaSendFromHost*"}},
      {"it needs a program that was compiled for a device", {"tf.IfrtCall", "tf._XlaCompile", "tf._XlaRun"}},
      {"programs cannot read or write files",
       {"tf.CSVDataset*",
        "tf.CreateSummary*",
        "tf.DatasetToTFRecord",
        "tf.DumpTensor",
        "tf.FixedLengthRecord*",
        "tf.FlushSummaryWriter",
        "tf.GenerateVocabRemapping",
        "tf.ImmutableConst",
        "tf.InitializeTableFromTextFile*",
        "tf.LoadAndRemapMatrix",
        "tf.LoadDataset",
        "tf.MatchingFiles*",
        "tf.MergeV2Checkpoints",
        "tf.ReadFile",
        "tf.ReaderRead*",
        "tf.Restore*",
        "tf.Save*",
        "tf.SnapshotDataset*",
        "tf.SqlDataset",
        "tf.TFRecord*",
        "tf.TextLine*",
        "tf.WholeFileReader*",
        "tf.WriteAudioSummary",
        "tf.WriteFile",
        "tf.WriteGraphSummary",
        "tf.WriteHistogramSummary",
        "tf.WriteImageSummary",
        "tf.WriteRawProtoSummary",
        "tf.WriteScalarSummary",
        "tf.WriteSummary"}},
      {"it needs another host",
       {"tf.DataServiceDataset*", "tf.PwStreamResults", "tf.Recv", "tf.RegisterDataset*", "tf.Send", "tf.XlaRecv",
        "tf.XlaSend", "tf._HostRecv", "tf._HostSend", "tf._Recv", "tf._Send", "tf_device.receive",
        "tf_device.remote_run", "tf_device.send"}},
      {"it needs the Python process that built the program", {"tf.EagerPyFunc", "tf.PyFunc*"}},
  };
  return all;
}

void refuseIn(RegionCode& region) {
  for (BlockCode& block : region.blocks) {
    for (Step& step : block.steps) {
      std::ranges::for_each(step.regions, refuseIn);
      if (region.program->registry().find(step.op.name()) != nullptr) continue;
      const std::string_view reason = whyBeyondHost(step.op.name());
      if (reason.empty()) continue;
      presetKernel(step, [reason](const Tensors& /*operands*/) -> Tensors {
        unsupported("this op is not supported: ", reason);
      });
    }
  }
}

}  // namespace

std::string_view whyBeyondHost(std::string_view op) {
  for (const auto& [reason, names] : refusals()) {
    for (const std::string_view name : names) {
      if (name.ends_with('*') ? op.starts_with(name.substr(0, name.size() - 1)) : op == name) return reason;
    }
  }
  return {};
}

void addTfBeyondHost(Registry& ops) {
  ops.addHooks({.afterLayOut = [](FunctionCode& code) { refuseIn(code.body); }});
}

}  // namespace assay
