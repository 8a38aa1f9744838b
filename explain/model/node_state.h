#pragma once

#include "explain/model/api/node.h"
#include "explain/model/requests.h"

namespace why {

// A pod on a node, with what the filters read most at hand.
struct Resident {
  const Pod* pod = nullptr;
  const PodLoad* load = nullptr;
  std::int64_t cpu = 0;  // These two are as in `load`.
  std::int64_t memory = 0;
  std::int64_t started = 0;  // A pod that has not started counts as the latest.
  std::int32_t priority = 0;
  bool holds_ports = false;
  bool holds_volumes = false;  // Claims or disks, as opposed to ConfigMaps and the like.

  static Resident of(const Pod& pod, const PodLoad& load);
};

// A node with its unfinished pods, terminating ones included, and their sums.
struct NodeState {
  const Node* node = nullptr;
  Amounts allocatable;
  std::int64_t allowed_pods = 0;
  std::vector<Resident> residents;
  Amounts requested;
  std::int64_t nonzero_cpu = 0;
  std::int64_t nonzero_memory = 0;
  std::vector<const Pod*> nominees;  // Unbound pods that are nominated to it. They are in none of the sums.

  Symbol name() const { return node->meta.name; }
  // Negative on a node that is overcommitted.
  std::int64_t free(std::int64_t Amounts::*resource) const {
    return wrapping_subtract(allocatable.*resource, requested.*resource);
  }
  // The highest possible if it has no pod.
  std::int32_t lowest_priority() const;
  void set_node(const Node& replacement);
  void add(const Resident& resident);
  void remove(const Pod& pod);
};

}  // namespace why
