#include <utility>

#include "explain/model/names.h"
#include "explain/simulation/pod_classes.h"
#include "explain/simulation/simulated_cluster.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

// Nodes that come and go in a simulation, and what happens only after minutes.

namespace why {

void SimulatedCluster::note_nodes_changed(Symbol opened) {
  if (!opened.empty()) opened_.insert(opened);
  if (!opened.empty() && std::exchange(any_not_requeued_, false)) {
    for (auto& entry : waiting_) entry.second.is_not_requeued = false;
  }
  for (auto entry = participants_.lower_bound({Kind::daemon_set});
       entry != participants_.end() && entry->first.kind == Kind::daemon_set; ++entry) {
    entry->second.controller->notice_nodes();
    make_due(entry->second);
  }
  ++epoch_;
}

void SimulatedCluster::edit_node(Symbol name, const std::function<void(Node&)>& edit) {
  const NodeState* state = world().node(name);
  if (state == nullptr) return;
  Node node = *state->node;
  edit(node);
  if (node == *state->node) return;
  const bool may_take_more = !node.spec.unschedulable && !node.is_down();
  world().put_node(std::move(node));
  note_nodes_changed(may_take_more ? name : Symbol());
}

const Node& SimulatedCluster::add_node(const NodeTemplate& shape) {
  const Node& node = why::add_node(world(), behaviours(), shape);
  spend(200);
  note_nodes_changed(node.meta.name);
  return node;
}

void SimulatedCluster::remove_node(Symbol name) {
  for (const Resident& resident : std::vector(world().node(name)->residents)) {
    if (replacements_.contains(resident.pod)) force_out(*resident.pod);
  }
  world().remove_node(name);
  spend(static_cast<std::int64_t>(world().node_count()) / 32);
  note_nodes_changed({});
}

// Failed nodes stay in the cluster, unreachable and tainted, and their pods stay on them until those taints evict them.
void SimulatedCluster::fail_nodes(const std::vector<Symbol>& names) {
  std::vector<ObjectRef> pods;
  for (const Symbol name : names) {
    if (!scenario_.plays_pods_on(name)) continue;
    for (const Resident& resident : std::vector(world().node(name)->residents)) {
      const Pod& pod = *resident.pod;
      if (!pod.is_active() || pod.is_controlled_by(Kind::daemon_set) || pod.is_mirror()) continue;
      pods.push_back(ref_to(pod));
      participant_of(pod);
    }
  }
  for (const ObjectRef& ref : pods) count_ready(*world().pod(ref.ns, ref.name), -1);
  for (const Symbol name : names) {
    edit_node(name, [&](Node& node) {
      node.status.conditions = {
          {"Ready", "Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.", world().now()}};
      for (const Symbol effect : {names::no_schedule, names::no_execute})
        node.spec.taints.push_back({"node.kubernetes.io/unreachable", {}, effect, world().now()});
    });
  }
  for (const ObjectRef& ref : pods) {
    const Pod* pod = world().pod(ref.ns, ref.name);
    if (taint_eviction_in(world(), *pod)) {
      evict(*pod, Disruption::node_lost);
      continue;
    }
    Pod unready = *pod;
    unready.status.conditions = {{"Ready", "False", {}, {}, world().now()}};
    swap_pod(*pod, std::move(unready));
  }
}

bool SimulatedCluster::end_a_back_off() {
  for (const ObjectRef& object : std::set(asleep_)) {
    const std::size_t before = arrivals_ + static_cast<std::size_t>(result_.placed) + result_.displaced.size();
    const std::size_t children = world().children_of(object).size();
    touch(object);
    step();
    if (before == arrivals_ + static_cast<std::size_t>(result_.placed) + result_.displaced.size() &&
        children == world().children_of(object).size())
      continue;
    result_.backing_off.insert(object);
    return true;
  }
  bool any = false;
  for (auto& [pod, entry] : waiting_) {
    if (!std::exchange(entry.is_not_requeued, false)) continue;
    any = entry.was_not_requeued = true;
    ++epoch_;
  }
  if (!any) return false;
  while (schedule()) continue;
  for (auto& entry : waiting_)
    entry.second.was_not_requeued = entry.second.was_not_requeued && !entry.second.victims.empty();
  return true;
}

// The pods of a node go together, so all of them compete for what room there is.
bool SimulatedCluster::evict_by_taints() {
  std::vector<const Pod*> candidates;
  for (const auto& [ref, each] : participants_) {
    if (!each.outcome.is_subject) continue;
    const std::vector<const Pod*> pods = pods_of(world(), ref);
    candidates.insert(candidates.end(), pods.begin(), pods.end());
  }
  std::set<Symbol> nodes = std::exchange(failing_nodes_, {});
  for (const Pod* pod : candidates) {
    const std::optional<std::int64_t> seconds = taint_eviction_in(world(), *pod);
    if (!seconds || is_simulated(*pod)) continue;
    nodes.insert(pod->spec.node_name);
    result_.evicted_in = std::max(result_.evicted_in, seconds);
  }
  for (const Symbol name : nodes) {
    if (world().node(name) == nullptr) continue;
    for (const Resident& resident : std::vector(world().node(name)->residents)) {
      if (taint_eviction_in(world(), *resident.pod)) evict(*resident.pod, Disruption::node_lost);
    }
  }
  return !nodes.empty();
}

bool SimulatedCluster::autoscale() {
  std::vector<const Pod*> wanting;
  for (const auto& [pod, entry] : waiting()) {
    const bool counts = entry->matters || entry->is_in_flight || replacements_.contains(pod);
    if (counts && entry->victims.empty() && may_want_a_node(*pod, *entry)) wanting.push_back(pod);
  }
  if (wanting.empty() || !scenario_.pin.empty()) return false;
  if (!node_source_) node_source_.emplace(world());
  if (node_source_->empty()) return false;
  const auto add = [&](const NodeTemplate& shape) {
    result_.new_nodes.push_back(&add_node(shape));
    ++result_.autoscaled[shape.pool];
    assume(Assumption::What::nodes_delivered, shape.pool);
  };
  if (!std::exchange(has_ordered_nodes_, true)) {
    const std::vector<NodeTemplate> ordered = node_source_->on_their_way();
    for (const NodeTemplate& shape : ordered) add(shape);
    if (!ordered.empty()) return true;
  }
  const Pod* last_failure = nullptr;
  for (const Pod* pod : wanting) {
    if ((last_failure != nullptr && have_same_needs(world(), *pod, *last_failure)) || is_binding_held(*pod)) continue;
    spend(500);
    if (const std::optional<NodeTemplate> shape = node_source_->node_for(world(), scheduler_, *pod)) {
      add(*shape);
      return true;
    }
    last_failure = pod;
  }
  return false;
}

// Once all is at rest, the slow things happen, the soonest first.
bool SimulatedCluster::pass_time() {
  return !is_out_of_work() && (autoscale() || end_a_back_off() || evict_by_taints());
}

}  // namespace why
