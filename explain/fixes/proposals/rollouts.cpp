#include "explain/fixes/proposal.h"
#include "explain/model/text.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

void propose_stopping_first(const ObjectRef& ref, const Workload& workload, Proposals& out) {
  const int now = deployment_limits(workload).unavailable;
  if (now >= workload.replicas()) return;
  out.push_back(with_dial(workload.replicas() - now, [ref, now](int degree) {
    const int count = now + 1 + degree;
    return Proposal{
        "raise-max-unavailable",
        Harm::keeps_intent,
        Risk::low,
        fmt::format("let {} stop first (maxUnavailable: {})", counted(count, "old pod"), count),
        "Every later rollout also runs that many pods short for a while.",
        {EditWorkload{ref,
                      [count](WorkloadSpec& spec) { spec.strategy.rolling.max_unavailable = IntOrString{count}; }}},
        "a higher maxUnavailable alone (it only stops pods that serve)"};
  }));
}

// The newest earlier revision that has ready pods, else the newest whose template differs.
const ReplicaSet* last_good_revision(const WhatIf& world, const ObjectRef& ref) {
  const ReplicaSet* current = current_replica_set(world, ref);
  const ReplicaSet* best = nullptr;
  const auto merit = [&](const ReplicaSet& set) {
    return std::pair(std::ranges::any_of(world.pods_controlled_by(ref_to(set)), &Pod::is_ready), revision_of(set));
  };
  for (const ReplicaSet* set : replica_sets_of(world, ref)) {
    if (set == current || current == nullptr || revision_of(*set) == 0) continue;
    const bool differs = set->spec.pod_template.spec.containers != current->spec.pod_template.spec.containers;
    if ((differs || merit(*set).first) && (best == nullptr || merit(*set) > merit(*best))) best = set;
  }
  return best;
}

// StatefulSets and DaemonSets keep their history where we do not read, but their ready pods show the old images.
void propose_old_images(const Deadlock& deadlock, const ObjectRef& ref, const StartupFault& fault, Proposals& out) {
  const auto image_in = [&](const PodSpec& spec) {
    for (const auto* list : {&spec.containers, &spec.init_containers}) {
      for (const Container& each : *list) {
        if (each.name == fault.container) return each.image;
      }
    }
    return Symbol();
  };
  for (const Pod* pod : pods_of(deadlock.scenario.world, ref)) {
    const Symbol image = image_in(pod->spec);
    if (!pod->is_ready() || image.empty() || image == image_in(fault.pod->spec)) continue;
    const auto set_image = [image, name = fault.container](PodSpec& spec) {
      for (auto* list : {&spec.containers, &spec.init_containers}) {
        if (std::ranges::count(**list, name, &Container::name) > 0)
          std::ranges::find(list->edit(), name, &Container::name)->image = image;
      }
    };
    return out.push_back({"restore-image",
                          Harm::slip,
                          Risk::low,
                          fmt::format("go back to the image {}", image),
                          "It gives up this release, though not its other changes.",
                          {EditPods{ref, set_image, true}}});
  }
}

}  // namespace

void propose_for_rollout(const Deadlock& deadlock, const ObjectRef& ref, Proposals& out) {
  const WhatIf& world = deadlock.scenario.world;
  const Workload& workload = *world.workload(ref);
  const StartupFault* broken = nullptr;
  for (const Obstacle& obstacle : deadlock.forecast.obstacles) {
    const auto* fault = std::get_if<StartupFault>(&obstacle);
    if (broken == nullptr && fault != nullptr && fault->follows_the_release() && workload_of(world, *fault->pod) == ref)
      broken = fault;
  }
  if (ref.kind == Kind::daemon_set && daemon_set_limits(workload, 100).surge > 0) {
    out.push_back({"stop-surging",
                   Harm::keeps_intent,
                   Risk::medium,
                   "stop the old pod on a node first (maxSurge: 0, maxUnavailable: 1)",
                   "Each node is without it for a while.",
                   {EditWorkload{ref, [](WorkloadSpec& spec) {
                                   spec.update_strategy.rolling = {IntOrString{0}, IntOrString{1}};
                                 }}}});
  }
  if (ref.kind != Kind::deployment) {
    if (broken != nullptr) propose_old_images(deadlock, ref, *broken, out);
    return;
  }
  if (workload.spec.paused) {
    return out.push_back({"resume-rollout",
                          Harm::keeps_intent,
                          Risk::medium,
                          "resume the rollout",
                          "First ask why it was paused.",
                          {EditWorkload{ref, [](WorkloadSpec& spec) { spec.paused = false; }}}});
  }
  std::set<Symbol> revisions;
  for (const Pod* pod : pods_of(deadlock.world, ref)) revisions.insert(pod->meta.controller()->name);
  const auto played = deadlock.scenario.played.find(ref);
  const bool is_edited = played != deadlock.scenario.played.end() && played->second.new_template;
  if (revisions.size() > 1 || deadlock.forecast.finish.outdated > 0) propose_stopping_first(ref, workload, out);

  const ReplicaSet* good = is_edited || (broken == nullptr && deadlock.forecast.start.outdated == 0)
                               ? nullptr
                               : last_good_revision(world, ref);
  if (good != nullptr) {
    out.push_back({"rollback",
                   broken != nullptr ? Harm::slip : Harm::last_resort,
                   broken != nullptr ? Risk::low : Risk::medium,
                   fmt::format("roll back to revision {}", revision_of(*good)),
                   broken != nullptr ? "It gives up this release."
                                     : "It gives up this release, and the next rollout may stick in the same way.",
                   {Rollback{ref, good->meta.name}}});
  } else if (broken != nullptr) {
    propose_old_images(deadlock, ref, *broken, out);
  }
}

}  // namespace why
