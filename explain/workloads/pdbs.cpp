#include "explain/workloads/pdbs.h"

#include <limits>
#include <utility>
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

struct SelectedPods {
  std::vector<const Pod*> all;
  std::vector<const Pod*> of_each_controller;  // At least the first pod of each.
  int healthy = 0;
};

// Counts the replicas that the owners of these pods want, or notes the pod that makes that impossible.
void count_owners(const WhatIf& world, const Pdb& pdb, const SelectedPods& pods, PdbCount& count, Unknowns& unknowns) {
  std::map<ObjectRef, std::int64_t> scales;
  std::set<Symbol> seen;
  std::optional<ObjectRef> unseen;
  for (const Pod* pod : pods.of_each_controller) {
    const std::optional<ObjectRef> direct =
        pod->meta.controller() != nullptr && seen.insert(pod->meta.controller()->name).second ? controller_of(pod->meta)
                                                                                              : std::nullopt;
    if (!direct) continue;
    const WorkloadTraits& traits = traits_of(*direct);
    if ((is_workload(traits.kind) && !traits.can_be_scaled) || is_bare(world, *pod)) {
      count.uncountable_pod = pod;
      return;
    }
    // A ReplicaSet under anything but a Deployment counts by its own size.
    const std::optional<ObjectRef> workload = workload_of(world, *pod);
    if (workload) {
      const ObjectRef scaled = workload->kind == Kind::rollout ? *direct : *workload;
      scales[scaled] = world.workload(scaled)->replicas();
    } else {
      unseen = direct;
    }
  }
  std::int64_t expected = 0;
  for (const auto& entry : scales) expected += entry.second;
  if (unseen && pdb.status.observed_generation > 0) {
    expected = pdb.status.expected_pods;  // The controller can see what we cannot.
  } else if (unseen) {
    unknowns.insert(unseen->custom.empty()
                        ? Unknown{world.workload(*unseen) != nullptr ? Kind::deployment : unseen->kind, {}}
                        : Unknown::of(Unmodelled::custom_resource_scale, unseen->kind_name()));
    expected = std::ssize(pods.all);
  }
  count.expected = static_cast<int>(std::min<std::int64_t>(expected, std::numeric_limits<int>::max()));
}

// The controller looks at finished pods too, which a WhatIf leaves out.
SelectedPods selected_by(const WhatIf& world, const Pdb& pdb) {
  SelectedPods pods;
  if (!pdb.spec.selector) return pods;
  const OwnerReference* last_controller = nullptr;
  const auto add = [&](const PodEntry& each) {
    pods.all.push_back(each.pod);
    if (std::exchange(last_controller, each.controller) != each.controller) pods.of_each_controller.push_back(each.pod);
    pods.healthy += each.is_ready && !each.is_terminating && !each.is_finished ? 1 : 0;
  };
  world.for_each_entry(*pdb.spec.selector, pdb.meta.ns, add);
  for (const Pod* pod : world.finished_pods_in(pdb.meta.ns)) {
    if (pdb.spec.selector->matches(*pod->meta.labels)) add(PodEntry::of(*pod, 0));
  }
  return pods;
}

// Whether the status of a budget, as it was read, allows nothing although its pods, as they were read, would.
bool is_held_by_status(const WhatIf& world, const Pdb& pdb, const std::vector<const Pod*>& pods,
                       const PdbCount& count) {
  const PdbStatus& status = pdb.status;
  if (world.cluster().find<Pdb>(pdb.meta.ns, pdb.meta.name) != &pdb) return false;
  if (failed_sync(pdb) != nullptr) return true;
  if (status.observed_generation == 0) return false;
  if (status.observed_generation < pdb.meta.generation) return true;
  if (status.disruptions_allowed > 0) return false;
  // Once one of its pods changes, the controller counts again.
  return count.allowed > 0 && std::ranges::all_of(pods, [&](const Pod* pod) {
           return world.cluster().find<Pod>(pod->meta.ns, pod->meta.name) == pod;
         });
}

}  // namespace

const Condition* failed_sync(const Pdb& pdb) {
  const Condition* allowed = find_condition(pdb.status.conditions, "DisruptionAllowed");
  return allowed != nullptr && allowed->reason == "SyncFailed" ? allowed : nullptr;
}

std::vector<const Pdb*> pdbs_of(const WhatIf& world, const Pod& pod) {
  std::vector<const Pdb*> pdbs = world.list<Pdb>(pod.meta.ns);
  std::erase_if(pdbs, [&](const Pdb* pdb) { return !selects(pdb->spec.selector, *pod.meta.labels); });
  return pdbs;
}

PdbCount count_pdb(const WhatIf& world, const Pdb& pdb, Unknowns& unknowns) {
  const PdbSpec& spec = pdb.spec;
  const SelectedPods pods = selected_by(world, pdb);
  PdbCount count;
  count.healthy = pods.healthy;
  Unknowns own_unknowns;
  if (spec.min_available && spec.min_available->text.empty()) {
    count.expected = static_cast<int>(pods.all.size());
    count.desired = spec.min_available->number;
  } else if (spec.min_available || spec.max_unavailable) {
    count_owners(world, pdb, pods, count, own_unknowns);
    count.desired = spec.max_unavailable ? std::max(0, count.expected - spec.max_unavailable->of(count.expected, true))
                                         : spec.min_available->of(count.expected, true);
  }
  count.countable = count.expected > 0;
  count.allowed = count.countable ? std::max(0, count.healthy - count.desired) : 0;
  count.by_status = count.uncountable_pod == nullptr && is_held_by_status(world, pdb, pods.all, count);
  if (count.by_status) {
    count.allowed = 0;
    count.countable = failed_sync(pdb) == nullptr;
  } else {
    unknowns.merge(own_unknowns);
  }
  return count;
}

std::optional<Obstacle> eviction_obstacle(const WhatIf& world, const Pod& pod, std::vector<const Pdb*> pdbs,
                                          Unknowns& unknowns) {
  if (pod.is_pending() || !pod.is_active()) return std::nullopt;
  if (!world.knows(Kind::pdb, pod.meta.ns)) unknowns.insert({Kind::pdb, {}});
  if (pdbs.empty()) return std::nullopt;
  if (pdbs.size() > 1) return OverlappingPdbs{&pod, std::move(pdbs)};
  const Pdb& pdb = *pdbs[0];
  const PdbCount count = count_pdb(world, pdb, unknowns);
  const bool spares_unready =
      pdb.spec.unhealthy_policy != "AlwaysAllow" && (count.healthy < count.desired || count.desired == 0);
  if (count.allowed > 0 || (!pod.is_ready() && !spares_unready)) return std::nullopt;
  return PdbExhausted{&pdb, {&pod}, count};
}

}  // namespace why
