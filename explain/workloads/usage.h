#pragma once

#include "explain/model/what_if.h"

// What pods really use, by one sample from metrics.k8s.io.

namespace why {

// The most that one container of this name uses in any pod of the workload; with no name, a whole pod. Zero where
// nothing was measured.
Amounts usage_of(const WhatIf& world, const ObjectRef& workload, Symbol container = {});

// The VerticalPodAutoscaler that set the pod's requests; empty if none did.
Symbol vpa_of(const Pod& pod);

// A pod that asks for far more of a resource than any pod of its workload uses.
struct Overstated {
  ObjectRef workload;
  const Container* container = nullptr;
  std::int64_t requested = 0;
  std::int64_t used = 0;
};
// Those on a node, the most wasteful first.
std::vector<Overstated> overstated_on(const WhatIf& world, const NodeState& node, Symbol resource);

}  // namespace why
