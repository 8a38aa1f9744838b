#pragma once

#include "explain/admission/admission.h"
#include "explain/scheduler/scheduler.h"

// Plays the controllers, the scheduler and the kubelets forward, to the end or to the deadlock.
namespace why {

enum class Goal {
  pod_scheduled,      // Every pod that is wanted exists and has a node.
  rollout_completes,  // They are also up to date and ready.
  drain_finishes,     // The nodes are empty.
  drain_clean,        // And what was evicted runs again.
};

// How a workload differs from the one that was read, beyond what its spec shows.
struct Update {
  bool new_template = false;
  bool may_mend_release = false;  // The template may differ in what we do not read.
  bool rescaled = false;
  Symbol rollback_to;  // A ReplicaSet.
};

// Pods that are moved off a node, which is cordoned meanwhile.
struct Relocation {
  Symbol node;
  std::vector<const Pod*> pods;
};

struct Scenario {
  WhatIf world;
  Goal goal = Goal::pod_scheduled;
  std::optional<ObjectRef> workload;   // The one asked about, whose ready pods are counted.
  std::map<ObjectRef, Update> played;  // The workloads whose controllers run. Others only replace what they lose.
  std::vector<ObjectRef> pods;         // Pods without such a workload that must get a node.
  std::vector<Admitted> submitted;     // And those that are yet to be created.
  std::vector<Pod> written_pods;       // The first of those as a file has them, before admission.
  std::vector<Symbol> drained;
  std::vector<const Pod*> deleted;  // At the start. Their controllers replace them.
  std::vector<const Pod*> forced;   // Likewise, but gone at once, whatever their node and finalizers.
  std::vector<Relocation> relocations;
  std::set<ObjectRef> edited_claims;
  std::set<Symbol> opened;                // Nodes that other Pending pods may now fit.
  Symbol pin;                             // The first pod must go to this node.
  bool others_finish_terminating = true;  // Otherwise only the played workloads' pods do.
};

// The workload of `pod` in `world`, if the scenario plays its controller.
std::optional<ObjectRef> played_workload_of(const Scenario& scenario, const WhatIf& world, const Pod& pod);

// A pod that had to leave its node.
struct Displacement {
  enum class Cause { drained, preempted, deleted };
  const Pod* pod = nullptr;
  Cause cause = Cause::drained;
  bool is_replaced = false;
  const Pod* replacement = nullptr;  // As it ends: bound, or Pending. Null if none was made.
  bool replacement_preempts = false;

  bool runs_again() const { return replacement != nullptr && replacement->is_bound(); }
};

// How far a workload has come.
struct Progress {
  int desired = 0;
  int bound = 0;  // Of any revision, like `ready`.
  int ready = 0;
  int updated = 0;  // Up to date and ready.
  int outdated = 0;
  bool is_complete() const { return updated >= desired && outdated == 0; }
};

struct Forecast {
  WhatIf end;
  bool reached = false;
  bool drain_finished = false;
  bool varies = false;               // Some order of ties and events ends otherwise.
  bool is_idle = true;               // Nothing had to happen.
  std::vector<const Pod*> stranded;  // Pods that matter to the goal, and have no node in the end.
  std::vector<Obstacle> obstacles;
  std::vector<Displacement> displaced;
  Progress start;  // Of `Scenario::workload`.
  Progress finish;
  std::optional<int> fewest_ready;
  int placed = 0;
  int rivals_placed = 0;              // Other Pending pods that took the new room.
  int restarted = 0;                  // Bound pods that the played workloads replaced.
  std::set<Symbol> landed;            // Where the pods that matter went.
  const Pod* first_placed = nullptr;  // As it was just before, and the world at that moment.
  std::optional<WhatIf> before_first_placement;
  // Workloads, or bare pods, that get room in a way that the scheduler does not notice.
  std::set<ObjectRef> overlooked;
  std::set<std::string> assumptions;
  Doubts doubts;
  std::int64_t evaluations = 0;
};

enum class Orders { all, until_failure, one };

// Runs the scenario under several orders of ties and events where those could matter, and returns the worst.
Forecast forecast(const Scheduler& scheduler, const Scenario& scenario, Orders orders = Orders::all);

}  // namespace why
