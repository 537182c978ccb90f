#include "interpreter/ops/hlo/process_groups.h"

#include <set>

#include "interpreter/math/axes.h"
#include "interpreter/math/lists.h"
#include "interpreter/ops/hlo/quantized.h"

namespace assay::hlo {
namespace {

std::vector<Ints> rowsOf(const ir::Attribute& attribute) {
  const auto table = attribute.as<Tensor>();
  verify(table.rank() == 2 && table.type() == dtype::i64, attribute.name(), " must be a matrix of i64, got ", table);
  const Ints ids = integers(table);
  std::vector<Ints> rows;
  for (auto row = ids.begin(); row != ids.end(); row += table.dim(1)) rows.emplace_back(row, row + table.dim(1));
  return rows;
}

// The running process's own id, and how many ids there are.
struct Place {
  Place(const ProcessGrid& grid, Numbering numbering) : own(grid.replica()), count(grid.replicas()) {
    if (numbering == Numbering::partitions) {
      own = grid.partition();
      count = grid.partitions();
      noun = "partition";
    } else if (numbering == Numbering::processes) {
      own = grid.self();
      count = grid.replicas() * grid.partitions();
      noun = "device";
    }
  }

  int64_t own;
  int64_t count;
  const char* noun = "replica";
};

void verifyInGrid(const std::vector<Ints>& groups, const ProcessGrid& grid, const Place& place) {
  for (const Ints& group : groups) {
    for (const int64_t id : group) {
      if (id < place.count) continue;
      if (grid.isLone()) {
        unsupported("names ", place.noun, " ", id, ", but runs alone; interpreter.run_parallel starts more processes");
      }
      invalid("names ", place.noun, " ", id, ", but the grid has ", counted(place.count, place.noun));
    }
  }
}

Ints processesOf(const Ints& ids, const ProcessGrid& grid, Numbering numbering) {
  if (numbering == Numbering::processes) return ids;
  const bool together = numbering == Numbering::replicasTogether;
  Ints processes;
  for (const int64_t partition : together ? math::sequence(grid.partitions()) : Ints{grid.partition()}) {
    for (const int64_t id : ids) {
      processes.push_back(numbering == Numbering::partitions ? grid.replica() * grid.partitions() + id
                                                             : id * grid.partitions() + partition);
    }
  }
  return processes;
}

}  // namespace

Channel::Channel(OpView& op) {
  const ir::Attribute handle = op.find("channel_handle");
  if (!handle) return;
  handle.expectFields({"handle", "type"});
  id = handle.field("handle").as<int64_t>();
  type = handle.field("type").as<int64_t>();
}

Numbering numberingByChannel(const Channel& channel) {
  return channel.id > 0 ? Numbering::partitions : Numbering::replicas;
}

Numbering numberingByDeviceIds(OpView& op, const Channel& channel) {
  if (!op.attr("use_global_device_ids", false))
    return channel.id > 0 ? Numbering::replicasTogether : Numbering::replicas;
  verify(channel.id > 0, "use_global_device_ids needs a positive channel, got ", channel.id);
  return Numbering::processes;
}

ReplicaGroups::ReplicaGroups(OpView& op, Numbering numbering, Rules rules)
    : numbering_(numbering), partial_(rules.partial) {
  const ir::Attribute attribute = op.find("replica_groups");
  if (attribute.kind() == ir::Attribute::Kind::dialect) {
    const ir::Attribute mesh = attribute.field("mesh");
    verify(mesh.kind() != ir::Attribute::Kind::symbol || op.op().lookup(mesh), "there is no mesh ", mesh.text());
    unsupported("replica groups that are given as the axes of a mesh are not supported");
  }
  groups_ = rowsOf(attribute);
  verify(!groups_.empty() || numbering != Numbering::processes, "use_global_device_ids needs replica groups");
  std::set<int64_t> seen;
  for (Ints& group : groups_) {
    if (rules.ragged) std::erase(group, -1);
    for (const int64_t id : group) {
      verify(id >= 0, "replica_groups has the negative id ", id);
      verify(seen.insert(id).second, "replica_groups has the id ", id, " twice");
    }
  }
  for (int64_t id = 0; !partial_ && id < std::ssize(seen); ++id) {
    verify(seen.contains(id), "replica_groups leaves out the id ", id);
  }
}

int64_t ReplicaGroups::size() const {
  return groups_.empty() || numbering_ == Numbering::replicasTogether ? kDynamic : std::ssize(groups_[0]);
}

Ints ReplicaGroups::ownGroup(const ProcessGrid& grid) const {
  const Place place(grid, numbering_);
  if (groups_.empty()) return processesOf(math::sequence(place.count), grid, numbering_);
  verifyInGrid(groups_, grid, place);
  for (const Ints& group : groups_) {
    if (math::contains(group, place.own)) return processesOf(group, grid, numbering_);
  }
  verify(partial_, "replica_groups leaves out ", place.noun, " ", place.own);
  return {};
}

SourceTargetPairs::SourceTargetPairs(const ir::Attribute& attribute) {
  if (!attribute) return;
  pairs_ = rowsOf(attribute);
  std::set<int64_t> sources;
  std::set<int64_t> targets;
  for (const Ints& pair : pairs_) {
    verify(pair.size() == 2 && pair[0] >= 0 && pair[1] >= 0, pair, " is not the ids of a source and a target");
    verify(sources.insert(pair[0]).second, "source_target_pairs has the source ", pair[0], " twice");
    verify(targets.insert(pair[1]).second, "source_target_pairs has the target ", pair[1], " twice");
  }
}

std::vector<Ints> SourceTargetPairs::ownPairs(const ProcessGrid& grid, Numbering numbering) const {
  const Place place(grid, numbering);
  verifyInGrid(pairs_, grid, place);
  std::vector<Ints> own;
  for (const Ints& pair : pairs_) {
    if (math::contains(pair, place.own)) own.push_back(processesOf(pair, grid, numbering));
  }
  return own;
}

Tensor zerosOf(ElementType type, const Shape& shape) { return convertValues(Tensor(expressedType(type), shape), type); }

}  // namespace assay::hlo
