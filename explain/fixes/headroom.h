#pragma once

#include "explain/simulation/forecast.h"

namespace why {

// How many more nodes, like those that the run added, would leave room for its largest pod on many nodes at its end.
// The scheduler levels the free room of the nodes that it fills, so that level must rise on all of them. Zero if the
// run added no node, or that pod takes most of one.
int nodes_for_headroom(const Forecast& outcome);

}  // namespace why
