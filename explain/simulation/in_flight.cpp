#include "explain/simulation/in_flight.h"

#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// Every run of every fix that is tried plays what is in flight, so there are limits.
constexpr std::size_t most_rollouts_examined = 48;
constexpr std::int64_t most_pods_in_flight = 300;

bool need_the_same_room(const PodSpec& one, const PodSpec& other) {
  const auto placement = [](const PodSpec& spec) {
    return std::tie(spec.node_selector, spec.affinity, spec.tolerations, spec.spread, spec.priority_class);
  };
  return placement(one) == placement(other) && total_request(Pod{{}, one}, {}) == total_request(Pod{{}, other}, {});
}

// What the objects' specs and statuses suggest is in flight, in the cluster as it was read.
struct Unsettled {
  struct Rolling {
    ObjectRef ref;
    std::int64_t pods = 0;
    bool changes_needs = false;  // False if the old template is not at hand.
    bool keeps_needs = false;    // Likewise.
  };

  explicit Unsettled(const Cluster& cluster) {
    add_owners_of_replica_sets(cluster);
    for (const StatefulSet* set : cluster.all<StatefulSet>()) {
      if (set->status.current_revision != set->status.update_revision)
        rollouts.push_back({.ref = ref_to(*set), .pods = set->replicas()});
    }
    for (const DaemonSet* set : cluster.all<DaemonSet>()) {
      if (set->status.updated_scheduled < set->status.desired_scheduled)
        rollouts.push_back({.ref = ref_to(*set), .pods = set->status.desired_scheduled});
    }
    std::stable_partition(rollouts.begin(), rollouts.end(), [](const Rolling& each) { return each.changes_needs; });
    for (const Node* node : cluster.all<Node>()) {
      if (node->is_down()) down_nodes.push_back(node->meta.name);
    }
  }

  // A Deployment is rolling if two of its ReplicaSets want pods, or its controller has yet to see its spec.
  void add_owners_of_replica_sets(const Cluster& cluster) {
    std::map<ObjectRef, std::vector<const Workload*>> templates;
    for (const ReplicaSet* set : cluster.all<ReplicaSet>()) {
      const std::optional<ObjectRef> owner = set->replicas() > 0 ? controller_of(set->meta) : std::nullopt;
      if (owner && rolls_replica_sets(*owner)) templates[*owner].push_back(set);
    }
    for (const Deployment* deployment : cluster.all<Deployment>()) {
      const std::int64_t observed = deployment->status.observed_generation;
      if (observed > 0 && observed < deployment->meta.generation) templates[ref_to(*deployment)].push_back(deployment);
    }
    for (const auto& [owner, holders] : templates) {
      if (holders.size() < 2) continue;
      Rolling rolling{.ref = owner};
      for (const Workload* holder : holders) {
        rolling.pods += holder->replicas();
        if (!need_the_same_room(holder->spec.pod_template.spec, holders[0]->spec.pod_template.spec))
          rolling.changes_needs = true;
      }
      rolling.keeps_needs = !rolling.changes_needs;
      rollouts.push_back(rolling);
    }
  }

  std::vector<Rolling> rollouts;  // Those that change their needs come first.
  std::vector<Symbol> down_nodes;
};

bool shares_a_quota(const Scenario& scenario, Symbol ns) {
  return std::ranges::any_of(scenario.subjects, [&](const auto& subject) { return subject.first.ns == ns; }) &&
         !scenario.world.list<Quota>(ns).empty();
}

// A ReplicaSet that was asked about by name is played apart from its Deployment, so that must stay out.
bool is_asked_about(const Scenario& scenario, const ObjectRef& ref) {
  return scenario.subjects.contains(ref) ||
         std::ranges::any_of(scenario.world.children_of(ref),
                             [&](const ObjectRef& child) { return scenario.subjects.contains(child); });
}

// A rollout with a Pending pod joins a run when that pod gets a node. One with a simulated pod has been played already.
bool is_advancing(const WhatIf& world, const ObjectRef& ref) {
  const auto is_held_or_played = [](const Pod* pod) { return !pod->is_bound() || is_simulated(*pod); };
  return world.workload(ref) != nullptr && std::ranges::none_of(pods_of(world, ref), is_held_or_played) &&
         is_rolling_out(world, ref);
}

// Under a quota, its surge may have another workload's controller refused, and that backs off.
bool gives_back_its_room(const WhatIf& world, const Unsettled::Rolling& rolling) {
  return rolling.keeps_needs && world.list<Quota>(rolling.ref.ns).empty();
}

bool has_pods_in_play(const Scenario& scenario, const ObjectRef& ref) {
  return !scenario.part.is_set() || std::ranges::any_of(pods_of(scenario.world, ref), [&](const Pod* pod) {
    return scenario.plays_pods_on(pod->spec.node_name);
  });
}

std::int64_t count_pods_to_be_evicted(const WhatIf& world, Symbol node) {
  const NodeState* state = world.node(node);
  if (state == nullptr) return 0;
  return std::ranges::count_if(
      state->residents, [&](const Resident& resident) { return taint_eviction_in(world, *resident.pod).has_value(); });
}

}  // namespace

bool is_anything_in_flight(const WhatIf& world) {
  const Unsettled& unsettled = world.derived<Unsettled>();
  return !unsettled.rollouts.empty() || !unsettled.down_nodes.empty();
}

bool may_hold_rollout(const Scenario& scenario, const ObjectRef& ref) {
  if (!scenario.may_hold_rollouts || scenario.is_plain) return false;
  const std::vector<Unsettled::Rolling>& rollouts = scenario.world.derived<Unsettled>().rollouts;
  const auto rolling = std::ranges::find(rollouts, ref, &Unsettled::Rolling::ref);
  return rolling != rollouts.end() && (scenario.is_one_of_many || rolling->pods > most_pods_in_flight) &&
         gives_back_its_room(scenario.world, *rolling) && is_advancing(scenario.world, ref);
}

InFlight in_flight_beside(const Scenario& scenario, InFlightScope scope) {
  const WhatIf& world = scenario.world;
  const Unsettled& unsettled = world.derived<Unsettled>();
  InFlight found;
  std::int64_t pods_left = most_pods_in_flight;
  std::size_t examined = 0;
  for (const Unsettled::Rolling& each : unsettled.rollouts) {
    if (scope == InFlightScope::changing_needs && !each.changes_needs) break;
    if (scope == InFlightScope::sharing_a_quota && !shares_a_quota(scenario, each.ref.ns)) continue;
    if (!has_pods_in_play(scenario, each.ref)) continue;
    if (++examined > most_rollouts_examined) {
      found.is_partial = found.is_partial || each.changes_needs;
      break;
    }
    if (is_asked_about(scenario, each.ref) || !is_advancing(world, each.ref)) continue;
    if (each.pods > pods_left) {
      // A rollout that keeps its needs gives back all the room that it takes.
      found.is_partial = found.is_partial || each.changes_needs;
      continue;
    }
    pods_left -= each.pods;
    found.rollouts.push_back(each.ref);
  }
  if (scope != InFlightScope::everything) return found;
  for (const Symbol node : unsettled.down_nodes) {
    if (std::ranges::count(scenario.drained, node) + std::ranges::count(scenario.lost, node) > 0) continue;
    const std::int64_t pods = scenario.plays_pods_on(node) ? count_pods_to_be_evicted(world, node) : 0;
    if (pods > pods_left) {
      found.is_partial = true;
      break;
    }
    pods_left -= pods;
    if (pods > 0) found.failed_nodes.push_back(node);
  }
  return found;
}

}  // namespace why
