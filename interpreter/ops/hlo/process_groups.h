// The attributes that say which processes communicate: channel_handle, replica_groups and source_target_pairs.
#pragma once

#include "interpreter/exec/op_view.h"
#include "interpreter/ops/hlo/process_grid.h"

namespace assay::hlo {

struct Channel {
  // Zeros if the op has no channel_handle.
  explicit Channel(OpView& op);
  int64_t id = 0;
  int64_t type = 0;
};

// What the numbers in an attribute stand for.
enum class Numbering : uint8_t {
  replicas,          // each group is repeated in every partition
  partitions,        // each group is repeated in every replica
  replicasTogether,  // a group has every partition of its replicas
  processes,
};

// Partitions for an op with a channel, and otherwise replicas.
Numbering numberingByChannel(const Channel& channel);
// For the ops that take use_global_device_ids.
Numbering numberingByDeviceIds(OpView& op, const Channel& channel);

class ReplicaGroups {
 public:
  struct Rules {
    bool ragged = false;   // -1 pads the shorter groups
    bool partial = false;  // some processes may be in no group
  };
  ReplicaGroups(OpView& op, Numbering numbering, Rules rules);

  // The number of processes in each group, where the attribute alone gives it; else kDynamic.
  int64_t size() const;
  // The processes in the group of the running one. Empty if it is in none.
  Ints ownGroup(const ProcessGrid& grid) const;

 private:
  Numbering numbering_;
  bool partial_;
  std::vector<Ints> groups_;  // none stands for one group of all
};

class SourceTargetPairs {
 public:
  // An absent attribute has no pairs.
  explicit SourceTargetPairs(const ir::Attribute& attribute);

  bool empty() const { return pairs_.empty(); }
  // The pairs that the running process is in, as the numbers of source and target.
  std::vector<Ints> ownPairs(const ProcessGrid& grid, Numbering numbering) const;

 private:
  std::vector<Ints> pairs_;
};

// What a process gets when nothing is sent to it.
Tensor zerosOf(ElementType type, const Shape& shape);

}  // namespace assay::hlo
