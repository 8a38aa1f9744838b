#pragma once

#include "explain/scheduler/framework.h"

// What the filter and the scorer of PodTopologySpread share.
namespace why {

struct SpreadRule {
  const SpreadConstraint* written = nullptr;  // In the pod or the profile.
  SpreadConstraint in_force;                  // With `matchLabelKeys` merged, or the default selector.
};

struct SpreadRules {
  std::vector<SpreadRule> rules;
  bool are_system_defaults = false;
};

// The hard or the soft constraints that apply to the pod: its own or, if it has none at all, the profile's.
SpreadRules spread_rules(const Cycle& cycle, bool hard);

bool has_every_key(const Node& node, const SpreadRules& rules);

// Whether the constraint's affinity and taint policies let `node` form a domain.
bool policies_include(const SpreadConstraint& constraint, const Pod& pod, const Node& node);

// Calls `visit` with the node of each pod that the constraint counts.
void for_each_counted(const Cycle& cycle, const SpreadConstraint& constraint,
                      const std::function<void(const Node&)>& visit);

}  // namespace why
