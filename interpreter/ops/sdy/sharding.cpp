// Shardy's ops, which spread values over a mesh of devices. A value is the whole tensor, however it is sharded, except
// inside a manual_computation.
#include <cstring>
#include <map>

#include <re2/re2.h>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/process_grid.h"

namespace assay {
namespace {

using Texts = std::vector<std::string>;

// What the pattern's one group is at each of its matches.
Texts allMatches(re2::StringPiece text, const RE2& pattern) {
  Texts found;
  for (std::string match; RE2::FindAndConsume(&text, pattern, &match);) found.push_back(match);
  return found;
}

Texts axisNames(const std::string& text) {
  static const RE2 kName(R"re("([^"]*)")re");
  return allMatches(text, kName);
}

// Devices are numbered in row-major order.
struct Mesh {
  Mesh(ir::Op user, const std::string& symbol) {
    const ir::Op op = user.lookup(symbol);
    verify(op && op.name() == "sdy.mesh" && op.attribute("mesh"), "there is no mesh @", symbol);
    const std::string text = op.attribute("mesh").text();
    if (text.find("device_ids") != std::string::npos) unsupported("a mesh with device_ids is not supported");
    static const RE2 kAxis(R"re("([^"]*)"\s*=\s*(\d+))re");
    re2::StringPiece rest(text);
    std::string name;
    for (int64_t size = 0; RE2::FindAndConsume(&rest, kAxis, &name, &size);) {
      names.push_back(name);
      sizes.push_back(size);
    }
    verify(names == axisNames(text) && elementCount(sizes) > 0, "each axis of @", symbol, " needs a positive size");
  }

  Texts names;
  Shape sizes;
};

// Cuts a tensor into equal shards along the manual axes of a mesh. The other axes are left to the compiler, so each
// device along them has the same shard.
class Sharding {
 public:
  // `dimensions` is a list such as `{"x", "y"}, {}`.
  Sharding(const Mesh& mesh, const Texts& manualAxes, const std::string& dimensions) : mesh_(mesh.sizes) {
    static const RE2 kDimension(R"(\{((?:"[^"]*"|[^"}])*)\})");
    Ints used;
    for (const std::string& dimension : allMatches(dimensions, kDimension)) {
      Ints& cutters = cutters_.emplace_back();
      for (const std::string& name : axisNames(dimension)) {
        verify(math::contains(mesh.names, name), "the mesh has no axis ", quoted(name));
        if (!math::contains(manualAxes, name)) continue;
        cutters.push_back(math::positionIn(mesh.names, name));
        verify(!math::contains(used, cutters.back()), "a sharding has the axis ", quoted(name), " twice");
        used.push_back(cutters.back());
      }
      counts_.push_back(elementCount(math::pick(mesh_, cutters)));
    }
  }

  Tensor shardOf(const Tensor& whole, int64_t device) const {
    math::requireRank(whole, std::ssize(counts_), "a value with this sharding");
    Shape shape = whole.shape();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      require(shape[axis] % counts_[axis] == 0, "cannot cut ", whole, " into ", counts_, " shards");
      shape[axis] /= counts_[axis];
    }
    Tensor shard = math::slice(whole, startOf(shape, device), shape);
    if (whole.unspecified()) shard.markUnspecified();
    return shard;
  }

  // From the shard of each device. Where devices disagree on one that they share, the first's is taken, but marked.
  Tensor wholeOf(const Tensors& shards) const {
    math::requireRank(shards[0], std::ssize(counts_), "a value with this sharding");
    Shape shape = shards[0].shape();
    std::ranges::transform(shape, counts_, shape.begin(), checkedMultiply);
    Tensor whole(shards[0].type(), shape);
    for (int64_t device = std::ssize(shards); device-- > 0;) {
      math::requireSameShape(shards[0], shards[device]);
      whole = math::updateSlice(std::move(whole), shards[device], startOf(shards[0].shape(), device));
    }
    for (int64_t device = 0; const Tensor& given : shards) {
      const Tensor kept = shardOf(whole, device++);
      const bool comparable = kept.type().isPlain() && kept.size() > 0;
      if (given.unspecified() || (comparable && std::memcmp(kept.data(), given.data(), kept.byteSize()) != 0)) {
        whole.markUnspecified();
      }
    }
    return whole;
  }

 private:
  Ints startOf(Shape shard, int64_t device) const {
    const Ints place = math::indexAt(device, mesh_);
    for (size_t axis = 0; axis < shard.size(); ++axis) {
      shard[axis] *= math::positionOf(math::pick(place, cutters_[axis]), math::pick(mesh_, cutters_[axis]));
    }
    return shard;
  }

  Shape mesh_;
  std::vector<Ints> cutters_;  // for each axis of the tensor, the axes of the mesh that cut it, the coarsest first
  Ints counts_;                // for each axis of the tensor, the number of pieces
};

// Runs the body on each device's shards, as the partitions of one replica.
class ManualComputation {
 public:
  explicit ManualComputation(OpView& op)
      : body_(op.region(0)), manualAxes_(axisNames(op.attr<ir::Attribute>("manual_axes").text())) {
    body_.verifySignature("the body", op.operandCount(), op.resultCount());
    inputs_ = shardingsIn(op, "in_shardings", op.operandCount());
    outputs_ = shardingsIn(op, "out_shardings", op.resultCount());
    if (meshName_.empty()) unsupported("a computation without operands or results is not supported");
  }

  Tensors operator()(Context& context, const Tensors& operands) const {
    if (!hlo::ProcessGrid::of(context).isLone()) unsupported("a computation inside a parallel one is not supported");
    const Routine body = body_.captured(context);
    std::map<int64_t, Tensors> ofEach;
    hlo::ProcessGrid(1, devices_).run(context, [&](int64_t device) {
      Tensors shards;
      for (size_t i = 0; i < operands.size(); ++i) shards.push_back(inputs_[i].shardOf(operands[i], device));
      ofEach[device] = body(context, std::move(shards));
    });
    Tensors results;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      Tensors shards;
      for (const auto& [device, values] : ofEach) shards.push_back(values[i]);
      results.push_back(outputs_[i].wholeOf(shards));
    }
    return results;
  }

 private:
  std::vector<Sharding> shardingsIn(OpView& op, std::string_view attribute, size_t count) {
    static const RE2 kSharding(
        R"(<\s*@([\w$.]+)\s*,\s*\[((?:"[^"]*"|[^"\]])*)\]\s*(?:,\s*replicated\s*=\s*\{[^}]*\}\s*)?>)");
    const std::string text = op.attr<ir::Attribute>(attribute).text();
    re2::StringPiece rest(text);
    std::vector<Sharding> shardings;
    for (std::string name, dimensions; RE2::FindAndConsume(&rest, kSharding, &name, &dimensions);) {
      if (!meshName_.empty() && name != meshName_) unsupported("shardings on several meshes are not supported");
      const Mesh mesh(op.op(), name);
      meshName_ = name;
      devices_ = elementCount(mesh.sizes);
      shardings.emplace_back(mesh, manualAxes_, dimensions);
    }
    if (shardings.size() != count) {
      unsupported(attribute, " must be ", counted(count, "sharding"), " on a named mesh, without unreduced axes");
    }
    return shardings;
  }

  Routine body_;
  Texts manualAxes_;
  std::string meshName_;
  int64_t devices_ = 0;
  std::vector<Sharding> inputs_;
  std::vector<Sharding> outputs_;
};

Kernel manualComputation(OpView& op) { return ManualComputation(op); }

Kernel reshard(OpView& op) {
  op.ignore({"sharding"});
  hlo::verifyTypes(hlo::resultTypes(op), hlo::operandTypes(op), "the results");
  return [](Tensor x) { return x; };
}

Kernel shardingGroup(OpView& op) {
  op.ignore({"group_id"});
  return [](const Tensor& /*member*/) {};
}

}  // namespace

void addSdySharding(Registry& ops) {
  ops.add("sdy.manual_computation", manualComputation, Flow::forwarding);
  ops.add("sdy.reshard", reshard, Flow::forwarding);
  ops.addTerminator("sdy.return");
  ops.add("sdy.sharding_constraint", reshard, Flow::forwarding);
  ops.add("sdy.sharding_group", shardingGroup);
}

}  // namespace assay
