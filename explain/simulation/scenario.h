#pragma once

#include "explain/simulation/action.h"

namespace why {

enum class Goal {
  pod_scheduled,      // Every pod that is wanted exists and has a node.
  rollout_completes,  // They are also up to date and ready.
  drain_finishes,     // The nodes are empty.
  drain_clean,        // And what was evicted runs again.
};

// Up to this size a simulation takes no shortcut that samples nodes or orders of events.
inline constexpr std::size_t nodes_of_a_large_cluster = 100;

// What to simulate: the script is run first, then the file is applied, then nodes are drained or lost.
struct Scenario {
  WhatIf world;
  Goal goal = Goal::pod_scheduled;
  std::optional<ObjectRef> workload;     // The one asked about, whose progress is told.
  std::map<ObjectRef, Update> subjects;  // The workloads that must reach the goal, as must any that the script edits.
  std::vector<ObjectRef> pods;           // Other pods that must get a node.
  std::vector<Pod> written_pods;         // And those of a file, before admission.
  const CustomObject* written_owner = nullptr;  // The custom resource from whose templates those are made, if any.
  Script script;
  std::vector<Symbol> drained;  // In turn.
  std::optional<int> surge;     // Set if the drained nodes are replaced.
  std::vector<Symbol> lost;
  // If set, one of independent_parts(). All the lost nodes fail, but only the pods of these nodes take part.
  Shared<std::unordered_set<Symbol>> part;
  Symbol pin;  // The first pod must go to this node.

  bool nodes_must_stay_empty = false;     // A drain is not clean if a pod comes back.
  bool is_one_of_many = false;            // So it is played as a large one is, however few pods it moves.
  bool may_leave_others_pending = false;  // The goal is reached even at the cost of another workload.
  bool may_hold_rollouts = true;          // See may_hold_rollout().
  bool is_plain = false;                  // No shortcut is taken, whatever the size.

  bool takes_shortcuts() const { return !is_plain && world.node_count() > nodes_of_a_large_cluster; }
  bool plays_pods_on(Symbol node) const { return !part.is_set() || part->contains(node); }
};

}  // namespace why
