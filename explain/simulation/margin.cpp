#include "explain/simulation/margin.h"

#include "explain/model/names.h"
#include "explain/simulation/pod_classes.h"

namespace why {
namespace {

constexpr std::size_t many_nodes = 32;

// Pods that are tied to one zone each, or to none, compete for the same nodes or for different ones.
bool has_only_zonal_volumes(const WhatIf& world, const Pod& pod) {
  return std::ranges::all_of(pod.spec.volumes, [&](const Volume& volume) {
    if (pod.claim_of(volume).empty()) return true;
    const auto* claim = world.find<VolumeClaim>(pod.meta.ns, pod.claim_of(volume));
    const auto* bound = claim != nullptr ? world.find<PersistentVolume>({}, claim->spec.volume_name) : nullptr;
    if (bound == nullptr) return false;
    const std::vector<NodeSelectorTerm> terms = bound->spec.node_affinity->required.value_or(NodeSelector{}).terms;
    return terms.size() == 1 && terms[0].match_expressions.size() == 1 &&
           terms[0].match_expressions[0].values.size() == 1;
  });
}

}  // namespace

void Margin::note_placement(const WhatIf& world, const Pod& pod, Symbol node) {
  ++placements_;
  ++per_node_[node];
  const bool is_new_owner = !pod.meta.owners.is_set() || owners_.insert(pod.meta.owners.identity()).second;
  if (is_new_owner && (kinds_.empty() || !have_same_needs(world, *kinds_.back(), pod))) kinds_.push_back(&pod);
}

// They follow the same rules, and differ only in resources of which every node that they took has enough left.
bool Margin::are_interchangeable(const WhatIf& end, std::vector<const Pod*> pods) const {
  const PodSpec& model = pods[0]->spec;
  Amounts least = end.resident(*pods[0]).load->request;
  Amounts most = least;
  constexpr auto resources = std::array{&Amounts::cpu, &Amounts::memory, &Amounts::ephemeral_storage};
  for (const Pod* pod : pods) {
    const Amounts& request = end.resident(*pod).load->request;
    if (!is_self_contained(end, *pod) || !has_only_zonal_volumes(end, *pod) || pod->priority() != pods[0]->priority() ||
        pod->spec.node_selector != model.node_selector || pod->spec.affinity->node != model.affinity->node ||
        request.scalars != least.scalars) {
      return false;
    }
    const auto is_chosen = [](const Toleration& each) { return !each.seconds; };
    if (std::ranges::count_if(*pod->spec.tolerations, is_chosen) +
                std::ranges::count_if(*model.tolerations, is_chosen) >
            0 &&
        pod->spec.tolerations != model.tolerations) {
      return false;
    }
    for (const auto resource : resources) {
      least.*resource = std::min(least.*resource, request.*resource);
      most.*resource = std::max(most.*resource, request.*resource);
    }
  }
  return std::ranges::all_of(per_node_, [&](const auto& entry) {
    const NodeState* node = end.node(entry.first);
    return node == nullptr || std::ranges::all_of(resources, [&](const auto resource) {
             const std::int64_t free = wrapping_subtract(node->allocatable.*resource, node->requested.*resource);
             return most.*resource - least.*resource <= std::max<std::int64_t>(free, 0) / entry.second;
           });
  });
}

bool Margin::is_wide(const Scheduler& scheduler, const WhatIf& end, std::span<const Pod* const> stranded,
                     std::int64_t& work) const {
  std::vector<const Pod*> pods = kinds_;
  pods.insert(pods.end(), stranded.begin(), stranded.end());
  const auto is_of_first_daemon_set = [&](const Pod* pod) {
    return pod->is_controlled_by(Kind::daemon_set) && pods[0]->is_controlled_by(Kind::daemon_set) &&
           pod->meta.controller()->name == pods[0]->meta.controller()->name;
  };
  if (std::ranges::all_of(pods, is_of_first_daemon_set)) return true;  // Each has a node to itself.
  if (!has_preempted_ && are_interchangeable(end, pods)) return true;
  return std::ranges::all_of(kinds_, [&](const Pod* pod) {
    const Placement another = scheduler.place(end, *pod, {.may_preempt = false, .enough = many_nodes});
    work += another.evaluations;
    return another.feasible >= many_nodes || pod->is_controlled_by(Kind::daemon_set);
  });
}

}  // namespace why
