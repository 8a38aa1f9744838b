#pragma once

#include "explain/autoscalers/karpenter/requirements.h"
#include "explain/autoscalers/pool_evidence.h"
#include "explain/model/what_if.h"

// What Karpenter takes a pod to require of a node's labels. Preferences are left out: it drops them all before it gives
// up.
namespace why::scaling {

// One way to satisfy a pod: its selector, one of its terms, and one term of each of its volumes.
struct Demand {
  Requirements own;
  std::vector<std::pair<Symbol, Requirements>> volumes;  // By claim.
};

// In the order in which they are tried. Empty if there are too many to try.
std::vector<Demand> demands_of(const WhatIf& world, const Pod& pod);

// A pod's selector with each of its required terms.
std::vector<Requirements> own_requirements(const PodSpec& spec);

// Why Karpenter would add no useful node for the pod, whatever the pool.
std::vector<IgnoredPod> reasons_to_ignore(const WhatIf& world, const Pod& pod);

}  // namespace why::scaling
