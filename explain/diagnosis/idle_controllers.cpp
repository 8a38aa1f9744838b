#include "explain/diagnosis/idle_controllers.h"

#include "explain/diagnosis/dependencies/components/control_plane.h"
#include "explain/model/thresholds.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

bool is_lately(const WhatIf& world, Time time) { return world.age_of(time) <= thresholds::controller_sync; }

// Whether its controller has never acted on it. No race between two lists can look like that.
bool was_never_served(const WhatIf& world, const ObjectRef& ref, const Workload& workload,
                      const WorkloadOutcome& outcome) {
  const WorkloadStatus& status = workload.status;
  const bool is_untouched = ref.kind == Kind::job
                                ? status.succeeded + status.failed == 0 && workload.spec.managed_by.empty()
                                : info(ref.kind).api_version == "apps/v1" && status.observed_generation == 0;
  const auto is_its_pod = [&](const Pod* pod) { return controller_of(pod->meta) == ref; };
  return is_untouched && workload.meta.generation == 1 && outcome.start.desired > 0 &&
         !is_lately(world, workload.meta.created) && world.knows(Kind::event, ref.ns) &&
         world.knows(Kind::pod, ref.ns) && world.events_about(ref.kind, workload.meta).empty() &&
         world.children_of(ref).empty() && pods_of(world, ref).empty() &&
         std::ranges::none_of(world.finished_pods_in(ref.ns), is_its_pod);
}

// The Job controller takes its finalizer off each finished pod as it counts it.
bool has_uncounted_pod(const WhatIf& world, const ObjectRef& ref, const Workload& job) {
  return ref.kind == Kind::job && !has_ended(job) && job.spec.managed_by.empty() &&
         std::ranges::any_of(world.finished_pods_in(ref.ns), [&](const Pod* pod) {
           const Condition* ready = find_condition(pod->status.conditions, "Ready");
           return controller_of(pod->meta) == ref &&
                  std::ranges::count(*pod->meta.finalizers, Symbol("batch.kubernetes.io/job-tracking")) > 0 &&
                  ready != nullptr && ready->reason == "PodCompleted" && !is_lately(world, ready->since);
         });
}

}  // namespace

bool is_neglected(const WhatIf& world, const ObjectRef& ref, const Workload& workload, const WorkloadOutcome& outcome) {
  const bool has_seen_it =
      workload.meta.generation == 1 ||
      (workload.meta.generation > 1 && workload.status.observed_generation >= workload.meta.generation);
  const std::vector<const Pod*> pods = pods_of(world, ref);
  const int wanted = traits_of(ref).one_pod_per_node
                         ? std::min(workload.status.desired_scheduled, outcome.start.desired)
                         : outcome.start.desired;
  if (!has_seen_it || is_lately(world, workload.meta.created) || std::ssize(pods) >= wanted ||
      workload.status.failed > 0 || ref.kind == Kind::cron_job || ref.kind == Kind::rollout)
    return false;
  std::vector<ObjectRef> controller_refs = world.children_of(ref);
  controller_refs.push_back(ref);
  const auto is_busy = [&](const ObjectRef& controller_ref) {
    const std::vector<const Event*> events =
        world.events_about(controller_ref.kind, world.workload(controller_ref)->meta);
    return standing_refusal(world, ref, controller_ref) ||
           (!events.empty() && is_lately(world, events[0]->last_seen()));
  };
  return std::ranges::none_of(controller_refs, is_busy) && std::ranges::all_of(pods, [&](const Pod* pod) {
           return is_serving(world, *pod) && !is_lately(world, pod->meta.created);
         });
}

std::optional<ComponentDown> idle_controller_manager(const WhatIf& world, const ObjectRef& ref,
                                                     const Workload& workload, const WorkloadOutcome& outcome) {
  if (!was_never_served(world, ref, workload, outcome) && !has_uncounted_pod(world, ref, workload)) return std::nullopt;
  Component manager = find_controller_manager(world);
  manager.health = Health::unhealthy;
  manager.witness = ref;
  return ComponentDown{.component = std::move(manager), .affects = {ref}};
}

}  // namespace why
