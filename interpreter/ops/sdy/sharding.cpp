// Shardy's ops, which spread values over a mesh of devices. A value is the whole tensor, however it is sharded, except
// inside a manual_computation.
#include <cstring>
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/process_grid.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using Texts = std::vector<std::string>;

// From `"x", "y":(1)2, ?`.
Texts axisNames(ir::Terms axes) {
  Texts names;
  for (const ir::Term& term : axes) {
    if (term.isString()) names.push_back(term.name());
  }
  return names;
}

// Devices are numbered in row-major order.
struct Mesh {
  Mesh(ir::Op user, const std::string& symbol) {
    const ir::Op op = user.lookup(symbol);
    verify(op && op.name() == "sdy.mesh" && op.attribute("mesh"), "there is no mesh @", symbol);
    const ir::Terms body = ir::bodyOf(op.attribute("mesh"));
    if (ir::entryOf(body, "device_ids")) unsupported("a mesh with device_ids is not supported");
    for (const ir::Terms axis : ir::itemsOf(body.empty() ? body : ir::Terms(body[0].inside))) {
      verify(axis.size() == 3 && axis[0].isString() && axis[1].text == "=" && axis[2].integer() > 0, "each axis of @",
             symbol, " needs a positive size");
      names.push_back(axis[0].name());
      sizes.push_back(axis[2].integer());
    }
  }

  Texts names;
  Shape sizes;
};

// Cuts a tensor into equal shards along the manual axes of a mesh. The other axes are left to the compiler, so each
// device along them has the same shard.
class Sharding {
 public:
  // `dimensions` is a list such as `{"x", "y"}, {}`.
  Sharding(const Mesh& mesh, const Texts& manualAxes, ir::Terms dimensions) : mesh_(mesh.sizes) {
    Ints used;
    for (const ir::Term& dimension : dimensions) {
      if (!dimension.isGroup('{')) continue;
      Ints& cutters = cutters_.emplace_back();
      for (const std::string& name : axisNames(dimension.inside)) {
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
    if (whole.unspecified()) addMask(shard, math::slice(maskOf(whole), startOf(shape, device), shape));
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
      if (comparable && std::memcmp(kept.data(), given.data(), kept.byteSize()) != 0) whole.markUnspecified();
    }
    addMark(whole, loosened(worstMarkOf(shards)));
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
      : body_(op.region(0)), manualAxes_(axisNames(ir::bodyOf(op.attr<ir::Attribute>("manual_axes")))) {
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
    const ir::Terms list = ir::bodyOf(op.attr<ir::Attribute>(attribute));
    std::vector<Sharding> shardings;
    for (const ir::Term& sharding : list.empty() ? list : ir::Terms(list[0].inside)) {
      // <@mesh, [dimensions], replicated={...}>
      const ir::Terms parts = sharding.inside;
      if (parts.size() < 3 || !parts[0].isSymbol() || !parts[2].isGroup('[') ||
          ir::itemsOf(parts).size() != (ir::entryOf(parts, "replicated") ? 3 : 2))
        continue;
      const std::string name = parts[0].name();
      if (!meshName_.empty() && name != meshName_) unsupported("shardings on several meshes are not supported");
      const Mesh mesh(op.op(), name);
      meshName_ = name;
      devices_ = elementCount(mesh.sizes);
      shardings.emplace_back(mesh, manualAxes_, parts[2].inside);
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
