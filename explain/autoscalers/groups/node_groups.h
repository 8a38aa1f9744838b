#pragma once

#include "explain/autoscalers/groups/status.h"
#include "explain/model/cluster.h"

namespace why::scaling {

// One of cluster-autoscaler's groups, with the nodes that its name points to.
struct NodeGroup {
  GroupStatus status;
  Symbol pool;                       // What people call it; the group's own name if that does not tell.
  Symbol zone;                       // Set if the pool has a group for each zone.
  std::vector<const Node*> members;  // Empty if it has none, or if they cannot be picked out.
};

std::vector<NodeGroup> groups_of(const Cluster& cluster, const StatusReport& report);

}  // namespace why::scaling
