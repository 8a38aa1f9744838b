#pragma once

#include "explain/simulation/simulated_cluster.h"

namespace why {

// Whether a drain leaves the pod where it is: one of a DaemonSet, or a static pod.
bool stays_through_drain(const Pod& pod);

// `kubectl drain --ignore-daemonsets --delete-emptydir-data`, for several nodes at once.
class Drain {
 public:
  // Cordons the nodes, and lists what is to go.
  Drain(SimulatedCluster& stage, const std::vector<Symbol>& nodes);

  // Evicts what the budgets allow, and returns whether that was anything.
  bool act();
  // What keeps it from finishing; empty once it has.
  std::vector<Obstacle> obstacles() const;

 private:
  // Null once it has gone.
  const Pod* listed_pod(const ObjectRef& ref) const;

  SimulatedCluster& stage_;
  std::vector<ObjectRef> remaining_;
  std::map<ObjectRef, Symbol> listed_;  // With uids, as a StatefulSet's pods come back by name.
  std::vector<Obstacle> unmanaged_;
};

}  // namespace why
