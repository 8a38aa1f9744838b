#pragma once

#include "explain/simulation/scenario.h"

namespace why {

// What is under way in the cluster whatever was asked, and will want room of its own. Pods that are Pending already are
// not listed: the scheduler's queue offers them all the room that opens.
struct InFlight {
  std::vector<ObjectRef> rollouts;
  std::vector<Symbol> failed_nodes;  // Their pods are about to be evicted by a taint.
  bool is_partial = false;           // There is more, which may need room for good, than a run can afford to play.

  bool empty() const { return rollouts.empty() && failed_nodes.empty(); }
};

// Which of the things in flight could change the outcome of a scenario.
enum class InFlightScope {
  everything,
  sharing_a_quota,  // With one of the scenario's subjects.
  changing_needs,   // Rollouts whose new pods need other room than the old ones, and so may free some.
};

// Whether the cluster as it was read has anything in flight. After the first call this costs nothing.
bool is_anything_in_flight(const WhatIf& world);

// Whether a run that touches this workload may leave its rollout where it stands. That is so where playing it would
// outweigh the scenario, and it gives back whatever room it takes. Such a run succeeds only with nodes to spare.
bool may_hold_rollout(const Scenario& scenario, const ObjectRef& ref);

// Leaves out the scenario's own subjects and nodes.
InFlight in_flight_beside(const Scenario& scenario, InFlightScope scope);

}  // namespace why
