#pragma once

#include "explain/scheduler/attempt.h"

// Mirrors DefaultPreemption.
namespace why {

struct Preemption {
  const Node* node = nullptr;
  std::vector<const Pod*> victims;  // The most important first.
  int pdb_violations = 0;
  bool arbitrary = false;  // The real scheduler might as well pick another node or other victims.
  Unknowns unknowns;
};

enum class Ineligible { no, policy_never, victims_still_terminating };

// `nominated_node_is_resolvable` is false if evictions could not help on the node that the pod is nominated to.
Ineligible preemption_ineligibility(const Cycle& cycle, bool nominated_node_is_resolvable);

// The result of trying preemption on one node: victims, or what would block even with all lower pods gone. With
// neither, the node has no pod of lower priority.
struct DryRun {
  std::optional<Preemption> preemption;
  std::vector<Blocker> remaining;
};

DryRun dry_run(Attempt& attempt, const NodeState& node);

// What the scheduler compares, in its order; lower is better. These are the PDBs that are violated, the priority of the
// first victim, the sum of all their priorities, their number, and how early the most important one started.
using PreemptionHarm = std::tuple<int, std::int32_t, std::int64_t, std::size_t, std::int64_t>;
PreemptionHarm harm_of(const Preemption& candidate);
// No dry run on this node gives less, as cpu and memory alone show. Nothing if they show that none succeeds.
std::optional<PreemptionHarm> least_possible_harm(const Cycle& cycle, const NodeState& node, const Amounts& request);

// The best of some candidates, which are in order of name and not empty. `resolvable_nodes` tells whether the
// scheduler would have seen them all.
Preemption best_preemption(const Cycle& cycle, std::vector<Preemption> candidates, std::size_t resolvable_nodes);

// How many candidates the scheduler gathers before it chooses.
std::size_t wanted_candidates(const Profile& profile, std::size_t resolvable_nodes);

}  // namespace why
