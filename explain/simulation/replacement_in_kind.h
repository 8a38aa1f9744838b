#pragma once

#include "explain/simulation/forecast.h"

namespace why {

// Whether an upgrade finds every pod a node in any order, however full the pool is. It does if nodes are replaced one
// at a time by their like, and each pod could return to the node that it leaves: the new node then always has room for
// all that the old one still holds. `outcome` is of a run of the scenario that reached its goal.
bool is_replaced_in_kind(const Scheduler& scheduler, const Scenario& scenario, const Forecast& outcome,
                         std::int64_t& work);

}  // namespace why
