#pragma once

#include <functional>

#include "explain/fixes/step.h"
#include "explain/simulation/simulation.h"

// A fix is a list of Changes. Applying them gives both the scenario that is simulated and the steps that are printed,
// and a patch is worked out from the very objects that were edited, so proof and command cannot drift apart.
namespace why {

// The pod template of a workload, or one pod.
struct EditPods {
  ObjectRef target;
  std::function<void(PodSpec&)> edit;
  bool mends_release = false;  // As a new image may.
};
struct EditWorkload {
  ObjectRef target;
  std::function<void(WorkloadSpec&)> edit;
};
struct Rollback {
  ObjectRef deployment;
  Symbol replica_set;
};
struct EditBudget {
  ObjectRef target;
  BudgetSpec spec;
};
struct DeleteBudget {
  ObjectRef target;
  std::vector<ObjectRef> overlapping;
};
struct RaiseQuota {
  ObjectRef target;
  ResourceList by;
};
// Only for a claim that has no volume, and so no data.
struct EditClaim {
  ObjectRef target;
  std::function<void(VolumeClaimSpec&)> edit;
};
// An empty one, for one node at a time.
struct CreateClaim {
  ObjectRef target;
  Symbol storage_class;
  Quantity size;
};
struct Uncordon {
  Symbol node;
};
struct LabelNode {
  Symbol node;
  Symbol key;
  Symbol value;
};
// What no command does: the node recovers, and so loses the taints of its illness.
struct RepairNode {
  Symbol node;
};
struct NodeShape {
  Symbol like;
  StringMap labels;  // In place of those of the model.
};
// `count` nodes, taking the shapes in turn.
struct AddNodes {
  std::vector<NodeShape> shapes;
  int count = 1;
};
// Their replacements must run elsewhere.
struct MovePods {
  Symbol node;
  std::vector<const Pod*> pods;
};
// A pod that is stuck terminating is removed by force.
struct DeletePods {
  std::vector<const Pod*> pods;
};

using Change = std::variant<EditPods, EditWorkload, Rollback, EditBudget, DeleteBudget, RaiseQuota, EditClaim,
                            CreateClaim, Uncordon, LabelNode, RepairNode, AddNodes, MovePods, DeletePods>;

struct Plan {
  Scenario scenario;
  std::vector<Step> steps;
  std::vector<Node> new_nodes;
  std::vector<std::string> warnings;          // Sentences for the trade-off.
  std::vector<std::string> unproven_because;  // What the simulation takes for granted and no command ensures.
};

// Nothing if the changes cannot be made: a target is gone, a budget forbids a move, or an edit changes nothing.
// `in_file` names the objects that come from -f.
std::optional<Plan> make_plan(const Scheduler& scheduler, const Scenario& base, std::span<const Change> changes,
                              const std::set<ObjectRef>& in_file = {});

// The spec that an EditPods for `target` would be given. Nothing if the target is gone.
std::optional<PodSpec> written_spec(const Scenario& scenario, const ObjectRef& target);

}  // namespace why
