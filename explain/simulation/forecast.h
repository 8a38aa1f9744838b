#pragma once

#include "explain/queues/gang.h"
#include "explain/scheduler/scheduler.h"
#include "explain/simulation/assumption.h"
#include "explain/simulation/scenario.h"

// Plays the controllers, the scheduler and the kubelets forward, to the end or to the deadlock.

namespace why {

// A pod that had to leave its node.
struct Displacement {
  const Pod* pod = nullptr;
  Disruption cause = Disruption::drained;
  bool is_replaced = false;
  const Pod* replacement = nullptr;  // As it ends: bound, or Pending. Null if none was made.
  bool replacement_preempts = false;
  bool is_made_up_for = false;  // It has no replacement of its own, yet its workload ends no shorter.
  bool is_of_a_subject = false;
  // A local PV keeps its replacement Pending until the drained node is uncordoned: normal for a reboot, and for good if
  // the node is removed.
  bool is_tied_to_its_node = false;

  Symbol new_node() const { return replacement != nullptr ? replacement->spec.node_name : Symbol(); }
  bool runs_again() const { return is_made_up_for || !new_node().empty(); }
};

// What became of one workload that took part.
struct WorkloadOutcome {
  Progress start;
  Progress finish;
  int fewest_ready = 0;
  bool is_subject = false;
  bool reached = false;
};

// A pod that had few nodes to choose from.
struct ScarcePlacement {
  ObjectRef workload;  // Or the pod itself, if it is bare.
  Symbol node;
  Symbol from;  // The node of the pod that it replaces, if there is one.
  std::size_t feasible_nodes = 0;
};

// Its pointers last as long as `end` does.
struct Forecast {
  WhatIf end;
  bool reached = false;
  bool drain_finished = false;
  bool varies = false;              // Some order of ties and events ends otherwise.
  bool has_untried_orders = false;  // There was no time for them, and no margin shows that they cannot matter.
  bool is_cut_short = false;        // The work ran out before the run ended.
  bool is_idle = true;              // Nothing had to happen.
  std::vector<const Pod*> unschedulable_pods;  // Pods that matter to the goal, and end without a node.
  std::int64_t unmade = 0;                     // Further pods of theirs that would wait too.
  std::vector<Obstacle> obstacles;
  std::vector<Displacement> displaced;
  std::map<ObjectRef, WorkloadOutcome> outcomes;
  // The last word of its queue or gang on each Job, other controller or bare pod that has one.
  std::map<ObjectRef, Shared<QueueVerdict>> queues;
  std::optional<GangFit> stalled_gang;  // The last attempt at a gang that does not fit.

  Progress start;  // Of `Scenario::workload`.
  Progress finish;
  std::optional<int> fewest_ready;

  int placed = 0;
  int rivals_placed = 0;              // Other Pending pods that took the new room.
  int restarted = 0;                  // Bound pods that the subjects replaced.
  std::set<Symbol> landed;            // Where the pods that matter went.
  const Pod* first_placed = nullptr;  // As it was just before, and the world at that moment.
  std::optional<WhatIf> before_first_placement;

  std::vector<const Node*> new_nodes;       // By the script or an autoscaler.
  std::map<Symbol, int> autoscaled;         // How many of those an autoscaler adds, by pool.
  std::optional<std::int64_t> evicted_in;   // Seconds until a taint evicts a pod that matters.
  Symbol stops_at;                          // The first node whose drain does not finish.
  std::vector<const Pod*> switched_over;    // Leaders that their operator demotes.
  std::vector<const Pod*> deleted_leaders;  // Leaders without a follower, which their operator deletes.
  std::set<Symbol> provisioned_classes;

  // What went on only after minutes, for want of a nudge: objects whose controller was backing off, and the workloads
  // or bare pods that got room in a way that the scheduler does not notice.
  std::set<ObjectRef> backing_off;
  std::set<ObjectRef> not_requeued;

  std::set<Assumption> assumptions;
  Unknowns unknowns;
  std::int64_t work = 0;
  std::vector<ScarcePlacement> scarce_placements;  // The scarcest first.

  // Of an upgrade, in which the cloud chooses the order of the nodes.
  std::vector<Symbol> node_order;         // One that works; empty if none was found.
  std::vector<Symbol> played_node_order;  // The one that this forecast tells of. A fix must hold in it.
  bool node_order_matters = false;        // One order works and another does not.

  bool is_slow() const { return !backing_off.empty() || !not_requeued.empty(); }
};

enum class Orders {
  all,
  until_failure,
  until_slow,
  while_cheap,  // As `until_slow`, but a large run that ends well without a margin is left with untried orders.
  one,
};

// Work is counted in nodes looked at; a second does some millions.
inline constexpr std::int64_t work_of_a_forecast = 40'000'000;

// A limit of work is meant for up to 1,000 nodes, and grows with the cluster from there.
inline std::int64_t scaled_to(const WhatIf& world, std::int64_t work) {
  return work / 1000 * std::max<std::int64_t>(std::ssize(world.cluster().all<Node>()), 1000);
}

// Plays the scenario together with whatever else is in flight, under each order of ties, events and nodes that could
// matter, and returns the worst. Without `most_work`, the limit is that of a forecast.
Forecast simulate(const Scheduler& scheduler, const Scenario& scenario, Orders orders = Orders::all,
                  std::optional<std::int64_t> most_work = {});

}  // namespace why
