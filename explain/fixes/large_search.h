#pragma once

#include "explain/fixes/search.h"

namespace why {

// Whether the scenario takes hundreds of pods off their nodes, or makes them: by a drain, a loss or many rollouts.
bool is_large_disruption(const Scenario& scenario);

// For such a scenario, where each simulation is costly. Builds one fix up step by step: it makes the mildest change
// that clearly helps, and sizes the next by what is still Pending. Other orders of events are played only once one ends
// well. Nothing if that leads nowhere before `work_left` is spent.
std::optional<Fix> build_up_a_fix(const SearchRequest& request, std::int64_t& work_left);

}  // namespace why
