#pragma once

#include "explain/simulation/forecast.h"

namespace why {

// Names of nodes, as in Scenario::part.
using NodePart = Shared<std::unordered_set<Symbol>>;

// Sorts the nodes into parts, so that no pod of one part can take room in another or otherwise bear on whether its
// pods run: by selectors and taints, rules about other pods, volumes, quotas, queues or an autoscaler's limits. That
// holds for a loss, but not for a drain, in which a node that is blocked holds up all later ones.
std::vector<NodePart> independent_parts(const Scheduler& scheduler, const WhatIf& world);

// One forecast of the whole from those of its parts, which are not empty.
Forecast joined(std::span<const Forecast> parts);

}  // namespace why
