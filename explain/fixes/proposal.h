#pragma once

#include "explain/fixes/fix.h"

// Candidate fixes. A proposal is only an idea: the search proves it or drops it.
namespace why {

struct Proposal {
  std::string kind;
  Harm harm = Harm::keeps_intent;
  Risk risk = Risk::low;
  std::string summary;   // An order, in lower case, without a full stop. With `kind`, it identifies the proposal.
  std::string tradeoff;  // One sentence.
  std::vector<Change> changes;
  std::string temptation;  // If people often try this in vain: how to name it under "will not help".

  // For a change with a dial: `degrees` variants, from the mildest, which is this one, to the most drastic.
  int degrees = 1;
  std::function<Proposal(int degree)> variant;
};
using Proposals = std::vector<Proposal>;

// A proposal whose mildest working variant is to be found.
inline Proposal with_dial(int degrees, std::function<Proposal(int)> variant) {
  Proposal mildest = variant(0);
  mildest.degrees = std::max(degrees, 1);
  mildest.variant = std::move(variant);
  return mildest;
}

// Where a simulation got stuck.
struct Deadlock {
  const Scheduler& scheduler;
  const Scenario& scenario;  // With the changes so far.
  const Forecast& forecast;
  const WhatIf& world;  // At its end.
};

// A pod that found no node there. Variants of a proposal outlive this, so they copy what they need.
struct StuckPod : Deadlock {
  const Pod& pod;
  ObjectRef target;  // What to edit: its workload, or the pod itself.
  PodSpec written;   // What such an edit is given.
  std::span<const NodeVerdict> nodes;
  int waiting = 1;  // Pods of the target that may yet need a node.

  Proposal edit(Proposal proposal, std::function<void(PodSpec&)> change) const {
    proposal.changes.emplace_back(EditPods{target, std::move(change)});
    return proposal;
  }
  bool is_sibling(const Pod& other) const;
};

// Each adds the changes that might remove one kind of blocker from `node`.
void propose_for_taint(const StuckPod& stuck, const NodeVerdict& node, const UntoleratedTaint& e, Proposals& out);
void propose_for_cordon(const StuckPod& stuck, const NodeVerdict& node, Proposals& out);
void propose_for_selector(const StuckPod& stuck, const NodeVerdict& node, const SelectorMismatch& e, Proposals& out);
void propose_for_node_affinity(const StuckPod& stuck, const NodeVerdict& node, const AffinityMismatch& e,
                               Proposals& out);
void propose_for_shortage(const StuckPod& stuck, const NodeVerdict& node, Proposals& out);
// For an amount that is absurdly large: "150" for 150m of cpu.
void propose_smaller_unit(const StuckPod& stuck, Symbol resource, Proposals& out);
void propose_for_port(const StuckPod& stuck, const PortTaken& e, Proposals& out);
void propose_for_skew(const StuckPod& stuck, const SkewTooHigh& e, Proposals& out);
void propose_for_topology_label(const StuckPod& stuck, const MissingTopologyLabel& e, Proposals& out);
void propose_for_affinity(const StuckPod& stuck, const NoAffinePod& e, Proposals& out);
void propose_for_repulsion(const StuckPod& stuck, const Repelled& e, Proposals& out);
// `largest_new` is the most that the claim's class could provision there.
void propose_for_missing_volume(const StuckPod& stuck, const NodeVerdict& node, const VolumeClaim& claim,
                                Quantity largest_new, Proposals& out);
void propose_freeing_devices(const StuckPod& stuck, const DevicesUnavailable& e, Proposals& out);
// For any blockers that other pods cause: moving or deleting those pods.
void propose_making_room(const StuckPod& stuck, const NodeVerdict& node, Proposals& out);

// For the pod as a whole.
void propose_for_claim(const StuckPod& stuck, const UnusableClaim& e, Proposals& out);
void propose_for_fault(const StuckPod& stuck, Proposals& out);
void propose_for_gates(const StuckPod& stuck, Proposals& out);
void propose_scheduler_name(const StuckPod& stuck, Proposals& out);
void propose_priority(const StuckPod& stuck, Proposals& out);
// Returns false if no node shaped like one of today's would take the pod.
bool propose_new_nodes(const StuckPod& stuck, Proposals& out);

// For the workload or the drain.
void propose_for_rollout(const Deadlock& deadlock, const ObjectRef& workload, Proposals& out);
void propose_for_obstacle(const Deadlock& deadlock, const Obstacle& obstacle, Proposals& out);

// For a pod that is refused, or does not start, with "512m" of memory.
void propose_larger_memory_unit(const Deadlock& deadlock, const Pod& pod, Proposals& out);
// For pods that are stuck terminating. `home` is the namespace that need not be spelled out.
Proposal forced_deletion(const WhatIf& world, const std::vector<const Pod*>& pods, Symbol home);

// The labels that the nodes have, and that the user probably meant by one that no node has. The nearest come first.
std::vector<std::pair<Symbol, Symbol>> intended_labels(const WhatIf& world, Symbol key, Symbol value);
std::vector<Symbol> intended_keys(const WhatIf& world, Symbol key);

}  // namespace why
