#pragma once

#include "explain/model/what_if.h"
#include "explain/workloads/obstacle.h"

// What statuses and events say about pods that have a node.
namespace why {

// The events about one object, newest first. They are matched by uid where both sides have one.
std::vector<const Event*> events_about(const Cluster& cluster, Kind kind, const Metadata& object);

// Why a bound pod is not ready, if anything shows a fault. Nothing for one that is merely on its way.
std::optional<StartupFault> startup_fault(const WhatIf& world, const Pod& pod);

// Whether a pod that is being deleted is overdue, or cannot go because its node is down.
bool has_overstayed(const WhatIf& world, const Pod& pod);

}  // namespace why
