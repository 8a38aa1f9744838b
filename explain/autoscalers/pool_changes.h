#pragma once

#include "explain/autoscalers/new_nodes.h"
#include "explain/autoscalers/pools.h"
#include "explain/scheduler/scheduler.h"

// What would make an autoscaler add a node for a pod. Each change was tried on a fresh node of its pool.
namespace why {

struct PoolChange {
  std::string_view kind;  // "raise-pool-limit", "widen-pool", "label-pool" or "raise-group-maximum".
  Symbol pool;
  Symbol instance_type;  // If known.
  int nodes = 0;         // How many more it allows, which may be more than was asked; 0 if no limit changes.
  std::string summary;   // "let general grow by 3 m5.xlarge, to a maximum of 12".
  std::string tradeoff;
  bool drifts_nodes = false;  // Karpenter would replace every node of the pool.
  std::optional<NodePool> edited;
  std::optional<CloudCommand> command;
  std::vector<std::pair<Symbol, int>> maximums;  // The new ones, by group.

  // Afterwards a NodeSource that is built from `world` adds the nodes.
  void apply(WhatIf& world) const;
};

// The mildest first. `more_nodes` is how many the pool should have room for, beyond those in `world`.
std::vector<PoolChange> pool_changes_for(const WhatIf& world, const Scheduler& scheduler, const Pod& pod,
                                         int more_nodes);

// An edit of the pod's selector, node affinity or tolerations, after which a pool would add a node for it.
struct PodChange {
  std::string_view kind;  // "add-toleration" if that is all, else "correct-selector".
  Symbol pool;
  std::string summary;
  std::function<void(PodSpec&)> edit;
  bool is_slip = false;          // A near miss, or a toleration for the very pool that the pod selects.
  std::vector<Taint> tolerated;  // The taints that it comes to tolerate.
};

// Slips first.
std::vector<PodChange> pod_changes_for(const WhatIf& world, const Scheduler& scheduler, const Pod& pod);

}  // namespace why
