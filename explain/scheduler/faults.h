#pragma once

#include "explain/scheduler/attempt.h"

// Errors on which the scheduler abandons an attempt, however many nodes would do. The pod's condition then has the
// reason SchedulerError. None arises if the pod's nominated node passes, since nothing else is looked at.
namespace why {

// Before any node is filtered.
std::optional<Blocker> fault_in_narrowing(const Attempt& attempt);

// Before scoring, which is skipped unless several nodes are feasible.
std::optional<Blocker> fault_in_scoring(const Cycle& cycle, std::size_t feasible_nodes);

}  // namespace why
