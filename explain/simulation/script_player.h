#pragma once

#include "explain/simulation/simulated_cluster.h"

namespace why {

// Runs the scenario's script one command at a time, with the cluster going on in between. Returns false if a command
// would fail, or wait for ever.
bool play_script(SimulatedCluster& cluster);

// Lets the cluster get as far as it does between two commands.
void pause(SimulatedCluster& cluster);

}  // namespace why
