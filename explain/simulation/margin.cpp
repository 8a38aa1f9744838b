#include "explain/simulation/margin.h"

#include "explain/model/names.h"
#include "explain/simulation/pod_classes.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

constexpr std::int64_t most_slots = 1'000'000;
constexpr auto divisible = std::array{&Amounts::cpu, &Amounts::memory, &Amounts::ephemeral_storage};

std::int64_t left_on(const NodeState& node, std::int64_t Amounts::*resource) {
  return std::max<std::int64_t>(node.free(resource), 0);
}

// Pods that are tied to one zone each, or to none, compete for the same nodes or for different ones.
bool has_only_zonal_volumes(const WhatIf& world, const Pod& pod) {
  return std::ranges::all_of(pod.spec.volumes, [&](const Volume& volume) {
    if (pod.pvc_of(volume).empty()) return true;
    const auto* pvc = world.find<Pvc>(pod.meta.ns, pod.pvc_of(volume));
    const auto* bound = pvc != nullptr ? world.find<PersistentVolume>({}, pvc->spec.volume_name) : nullptr;
    if (bound == nullptr) return false;
    const std::vector<NodeSelectorTerm> terms = bound->spec.node_affinity->required.value_or(NodeSelector{}).terms;
    return terms.size() == 1 && terms[0].match_expressions.size() == 1 &&
           terms[0].match_expressions[0].values.size() == 1;
  });
}

struct Sizes {
  Amounts least;
  Amounts most;
};

// Nothing unless the pods follow the same rules, none of which is about other pods.
std::optional<Sizes> sizes_if_alike(const WhatIf& world, std::span<const Pod* const> pods) {
  const PodSpec& model = pods[0]->spec;
  const auto has_own_tolerations = [](const PodSpec& spec) {
    return std::ranges::any_of(*spec.tolerations, [](const Toleration& each) { return !each.seconds; });
  };
  Sizes sizes{world.resident(*pods[0]).load->request, world.resident(*pods[0]).load->request};
  for (const Pod* pod : pods) {
    const Amounts& request = world.resident(*pod).load->request;
    if (!is_self_contained(world, *pod) || !has_only_zonal_volumes(world, *pod) ||
        pod->priority() != pods[0]->priority() || pod->spec.node_selector != model.node_selector ||
        pod->spec.affinity->node != model.affinity->node || request.scalars != sizes.least.scalars ||
        ((has_own_tolerations(pod->spec) || has_own_tolerations(model)) &&
         pod->spec.tolerations != model.tolerations)) {
      return std::nullopt;
    }
    for (const auto resource : divisible) {
      sizes.least.*resource = std::min(sizes.least.*resource, request.*resource);
      sizes.most.*resource = std::max(sizes.most.*resource, request.*resource);
    }
  }
  return sizes;
}

// The latest pod of the same controller that the run placed on a node which is still up; null if there is none.
const Pod* placed_sibling(const WhatIf& end, const Pod& pod) {
  const std::optional<ObjectRef> controller = controller_of(pod.meta);
  const Pod* latest = nullptr;
  if (!controller) return latest;
  for (const Pod* each : end.pods_controlled_by(*controller)) {
    if (is_simulated(*each) && each->is_bound() && is_serving(end, *each) && have_same_needs(end, *each, pod))
      latest = each;
  }
  return latest;
}

// A rollout has replaced all the pods of its ReplicaSet since.
bool is_of_a_past_revision(const WhatIf& end, const Pod& pod) {
  return pod.is_controlled_by(Kind::replica_set) &&
         std::ranges::none_of(end.pods_controlled_by(*controller_of(pod.meta)), &Pod::is_active);
}

bool fit_many_nodes(const Scheduler& scheduler, const WhatIf& end, std::span<const Pod* const> pods, bool may_preempt,
                    std::int64_t& work) {
  const auto fits_many = [&](const WhatIf& world, const Pod& pod) {
    const Placement found =
        scheduler.place(world, pod, {.may_preempt = may_preempt, .enough = many_nodes, .only_counts = true});
    work += found.evaluations;
    return found.feasible >= many_nodes;
  };
  WhatIf edited = end;
  return std::ranges::all_of(pods, [&](const Pod* pod) {
    if (controller_traits_of(*pod).one_pod_per_node) return true;
    Pod twin = *pod;
    twin.status.nominated_node = {};
    if (fits_many(end, twin) || is_of_a_past_revision(end, twin)) return true;
    // Its rules may allow no further replica, and still have left the last one many nodes.
    const Pod* sibling = is_self_contained(end, twin) ? nullptr : placed_sibling(edited, twin);
    if (sibling == nullptr) return false;
    edited.remove_pod(*sibling);
    const bool had_many = fits_many(edited, twin);
    edited.add_pod(*sibling);
    return had_many;
  });
}

}  // namespace

void Margin::Classes::add(const WhatIf& world, const Pod& pod) {
  const OwnerReference* owner = pod.meta.controller();
  const Pod*& sibling =
      latest_[{pod.meta.ns, owner != nullptr ? owner->name : Symbol(), pod.meta.labels->get(names::revision_hash)}];
  // The pods of one revision of a DaemonSet differ only in the node that each is pinned to.
  const bool is_like_sibling =
      sibling != nullptr && (controller_traits_of(pod).one_pod_per_node || have_same_needs(world, *sibling, pod));
  sibling = &pod;
  if (!is_like_sibling && (pods_.empty() || !have_same_needs(world, *pods_.back(), pod))) pods_.push_back(&pod);
}

void Margin::note_placement(const WhatIf& world, const Pod& pod, Symbol node, bool matters) {
  ++placements_;
  const Amounts& request = world.resident(pod).load->request;
  ++per_size_[&request];
  Taken& taken = per_node_[node];
  ++taken.pods;
  taken.amounts.add(request, 1);
  taken.matters = taken.matters || matters;
  all_.add(world, pod);
  if (matters) that_matter_.add(world, pod);
}

void Margin::note_eviction(const Pod& pod) {
  if (pod.is_controlled_by(Kind::job)) ++evictions_[{Kind::job, pod.meta.ns, pod.meta.controller()->name}];
}

bool Margin::has_a_job_near_its_limit(const WhatIf& end) const {
  return std::ranges::any_of(evictions_, [&](const auto& each) {
    const Workload* job = end.workload(each.first);
    return job != nullptr && !job->spec.failure_policy && !job->spec.backoff_limit_per_index &&
           job->status.failed + 2 * each.second > job->spec.backoff_limit.value_or(6);
  });
}

// Whether the pods follow the same rules, and differ only in resources of which every node that they took has enough
// left.
bool Margin::are_interchangeable(const WhatIf& end, std::span<const Pod* const> pods) const {
  const std::optional<Sizes> sizes = sizes_if_alike(end, pods);
  return sizes && std::ranges::all_of(per_node_, [&](const auto& entry) {
           const NodeState* node = end.node(entry.first);
           return node == nullptr || std::ranges::all_of(divisible, [&](const auto resource) {
                    return sizes->most.*resource - sizes->least.*resource <=
                           left_on(*node, resource) / entry.second.pods;
                  });
         });
}

// The room that was taken and left, counted in pods as large as the largest that matters. It is enough if that holds
// even when every other pod, placed or waiting, rounds up to whole ones.
bool Margin::has_a_slot_for_each(const WhatIf& end) const {
  const std::optional<Sizes> sizes =
      that_matter_.pods().empty() ? std::nullopt : sizes_if_alike(end, that_matter_.pods());
  const auto is_no_threat = [&](const Pod* pod) {
    return pod->spec.affinity->anti.required.empty() && pod->priority() <= that_matter_.pods()[0]->priority();
  };
  if (!sizes || !sizes->most.scalars.empty() || !std::ranges::all_of(all_.pods(), is_no_threat) ||
      !std::ranges::all_of(end.unbound_pods(), is_no_threat) ||
      std::ranges::any_of(that_matter_.pods(), [&](const Pod* pod) { return end.resident(*pod).holds_volumes; })) {
    return false;
  }
  const Amounts& slot = sizes->most;
  std::int64_t spare = 0;
  for (const auto& [name, taken] : per_node_) {
    const NodeState* node = end.node(name);
    if (node == nullptr || !taken.matters || node->node->spec.unschedulable || node->node->is_down()) continue;
    std::int64_t slots = node->allowed_pods - std::ssize(node->residents) + taken.pods;
    for (const auto resource : divisible) {
      if (slot.*resource > 0)
        slots = std::min(slots, wrapping_add(left_on(*node, resource), taken.amounts.*resource) / slot.*resource);
    }
    spare += std::clamp<std::int64_t>(slots, 0, most_slots);
  }
  const auto slots_of = [&](const Amounts& request) {
    std::int64_t slots = 1;
    for (const auto resource : divisible) {
      if (slot.*resource > 0) slots = std::max(slots, 1 + (request.*resource - 1) / slot.*resource);
    }
    return std::min(slots, most_slots);
  };
  for (const auto& [request, count] : per_size_) spare -= count * slots_of(*request);
  for (const Pod* pod : end.unbound_pods()) spare -= slots_of(end.resident(*pod).load->request);
  return spare >= 0;
}

bool Margin::is_wide(const Scheduler& scheduler, const WhatIf& end, std::span<const Pod* const> unschedulable_pods,
                     std::int64_t& work) const {
  std::vector<const Pod*> pods = all_.pods();
  pods.insert(pods.end(), unschedulable_pods.begin(), unschedulable_pods.end());
  const auto is_of_first_daemon_set = [&](const Pod* pod) {
    return pod->is_controlled_by(Kind::daemon_set) && pods[0]->is_controlled_by(Kind::daemon_set) &&
           pod->meta.controller()->name == pods[0]->meta.controller()->name;
  };
  if (std::ranges::all_of(pods, is_of_first_daemon_set)) return true;  // Each has a node to itself.
  if (!has_preempted_ && (are_interchangeable(end, pods) || (unschedulable_pods.empty() && has_a_slot_for_each(end))))
    return true;
  // Room that others took may be what an unschedulable pod lacks.
  if (!unschedulable_pods.empty()) return fit_many_nodes(scheduler, end, all_.pods(), false, work);
  return fit_many_nodes(scheduler, end, that_matter_.pods(), has_preempted_, work);
}

bool Margin::has_nodes_to_spare(const Scheduler& scheduler, const WhatIf& end, std::int64_t& work) const {
  return !has_preempted_ && end.node_count() >= many_nodes &&
         fit_many_nodes(scheduler, end, that_matter_.pods(), false, work);
}

}  // namespace why
