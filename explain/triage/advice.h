#pragma once

#include "explain/triage/report.h"

namespace why {

// Where no change could be simulated, or only a last resort, adds what a person can still do about the pod. It is
// marked as not proven.
void add_advice(const PodReport& entry, Remedies& remedies);

// A reason in the recorded message that shows a scheduler rule which we do not have; empty if there is none.
std::string unknown_rule(const PodReport& entry);

// Two claims of the pod whose volumes no one node can reach; null if there are none.
std::pair<const VolumeClaim*, const VolumeClaim*> claims_far_apart(const PodReport& entry);

}  // namespace why
