#include "explain/diagnosis/observed_status.h"

#include "explain/diagnosis/dependencies/follow.h"
#include "explain/diagnosis/dependencies/steps/nodes.h"
#include "explain/diagnosis/dependencies/steps/unscheduled_pods.h"
#include "explain/diagnosis/idle_controllers.h"
#include "explain/diagnosis/job_overruns.h"
#include "explain/diagnosis/queue_diagnosis.h"
#include "explain/model/thresholds.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

struct BadCondition {
  std::string_view type;
  std::string_view status;
  bool is_final;  // It stands even if the workload has all the pods that it wants.
};

constexpr auto bad_conditions = std::to_array<BadCondition>({
    {"Failed", "True", true},
    {"FailureTarget", "True", true},
    {"InvalidSpec", "True", true},
    {"ReplicaFailure", "True", false},
    {"Progressing", "False", false},
});

// Quotas, LimitRanges and missing classes are simulated, so such a refusal is over if the simulation did not meet it.
bool is_over(const WhatIf& world, Symbol message, Symbol ns) {
  return is_ours_to_judge(world, recorded_refusal(message, ns), ns);
}

std::optional<RecordedTrouble> bad_condition(const WhatIf& world, const ObjectRef& ref, bool only_final) {
  const auto* rollout = ref.kind == Kind::rollout ? world.find<Rollout>(ref.ns, ref.name) : nullptr;
  if (rollout != nullptr && (rollout->progress.phase == "Degraded" || rollout->progress.abort))
    return RecordedTrouble{ref, "Degraded", rollout->progress.message};
  for (const BadCondition& bad : bad_conditions) {
    const Condition* found = find_condition(conditions_of(world, ref), bad.type);
    if (found != nullptr && found->status == bad.status && (bad.is_final || !only_final) &&
        !is_over(world, found->message, ref.ns))
      return RecordedTrouble{ref, found->reason, found->message, found->since};
  }
  // A CronJob is as well as its latest Job.
  const std::vector<ObjectRef> jobs = ref.kind == Kind::cron_job ? world.children_of(ref) : std::vector<ObjectRef>();
  return jobs.empty() ? std::nullopt : bad_condition(world, jobs.back(), true);
}

// The newest event, if it is a recent Warning.
std::optional<RecordedTrouble> latest_warning(const WhatIf& world, const ObjectRef& ref, const Metadata& meta) {
  for (const Event* event : world.events_about(ref.kind, meta)) {
    const bool is_about_scheduling = event->reason == "FailedScheduling" || autoscaler_behind(*event);
    if (is_about_scheduling) continue;  // The scheduler's last word is in the pod's condition.
    if (event->type != "Warning" || world.age_of(event->last_seen()) > thresholds::warning_event ||
        is_over(world, event->message, meta.ns))
      break;
    return RecordedTrouble{ref, event->reason, event->message, event->last_seen()};
  }
  return std::nullopt;
}

// Whether the scheduler's last refusal is so fresh that it may just not have retried the pod yet.
bool may_be_retried_soon(const PodDiagnosis& diagnosis) {
  const Time created = diagnosis.pod->meta.created;
  const bool has_time_passed = diagnosis.world.now() > std::max(created, diagnosis.recorded->since);
  return created.is_set() && has_time_passed && diagnosis.world.age_of(created) <= thresholds::pod_startup;
}

// Whether the pod needs terminating pods to go that have a long grace period left. The simulation has them go at once.
bool may_wait_out_a_long_grace_period(const Scheduler& scheduler, const PodDiagnosis& diagnosis) {
  WhatIf later = diagnosis.world;
  std::vector<const Pod*> lingering;
  for (const Pod* pod : diagnosis.world.terminating_pods()) {
    if (-later.age_of(pod->meta.deleted) > thresholds::slow_pod_startup) {
      lingering.push_back(pod);
    } else {
      later.remove_pod(*pod);
    }
  }
  if (lingering.empty() || scheduler.place(later, *diagnosis.judged).node != nullptr) return false;
  for (const Pod* pod : lingering) later.remove_pod(*pod);
  return scheduler.place(later, *diagnosis.judged).node != nullptr;
}

// Whether the cluster shows that the pod does not get the node which the forecast gives it.
bool stays_unbound(const Scheduler& scheduler, const PodDiagnosis& diagnosis, const Forecast& forecast) {
  const std::optional<AutoscalerOutlook>& autoscaler = diagnosis.autoscaler;
  switch (diagnosis.verdict) {
    case PodDiagnosis::Verdict::gated:
    case PodDiagnosis::Verdict::no_scheduler: return true;
    case PodDiagnosis::Verdict::unknown: return !missing_device_class(diagnosis.world, *diagnosis.pod).empty();
    case PodDiagnosis::Verdict::fits:
      return !diagnosis.obstacle && diagnosis.recorded != nullptr && diagnosis.recorded->reason != "SchedulingGated" &&
             (!unknown_rule(diagnosis).empty() || !may_be_retried_soon(diagnosis));
    case PodDiagnosis::Verdict::unschedulable:
      if (diagnosis.awaits_a_node()) return false;
      return !unknown_rule(diagnosis).empty() || may_wait_out_a_long_grace_period(scheduler, diagnosis) ||
             (!forecast.autoscaled.empty() && autoscaler && (autoscaler->overdue || autoscaler->event_disagrees));
    default: return false;
  }
}

void check_pod_events(const WhatIf& world, const Pod& pod, Observations& out) {
  if (world.age_of(pod.meta.created) <= thresholds::pod_startup) return;
  if (const auto wait = pod.is_bound() ? futile_wait(world, pod) : std::nullopt) {
    out.obstacles.emplace_back(*wait);
  } else if (const auto trouble = latest_warning(world, ref_to(pod), pod.meta)) {
    out.obstacles.emplace_back(*trouble);
  } else if (pod.is_bound() && pod.is_pending() && !world.knows(Kind::event, pod.meta.ns) &&
             world.age_of(pod.meta.created) > thresholds::readiness) {
    out.unknowns.insert({Kind::event, {}});
  }
}

bool outlasts(const Pod& pod, const Forecast& forecast) {
  const Pod* later = forecast.end.pod(pod.meta.ns, pod.meta.name);
  return later != nullptr && later->meta.uid == pod.meta.uid;
}

// The pods that are not Ready, although the forecast makes them so. One Pending pod stands for the others.
void check_unready_pods(const Scheduler& scheduler, const WhatIf& world, const ObjectRef& ref, const Forecast& forecast,
                        Observations& out) {
  const Pod* oldest_unbound = nullptr;
  for (const Pod* pod : pods_of(world, ref)) {
    if (!pod->is_active() || pod->is_ready() || is_simulated(*pod) || out.has_trouble()) continue;
    if (pod->is_bound()) {
      if (outlasts(*pod, forecast) && !startup_fault(world, *pod)) check_pod_events(world, *pod, out);
    } else if ((oldest_unbound == nullptr || pod->meta.created < oldest_unbound->meta.created) &&
               is_current_revision(world, ref, *pod)) {
      oldest_unbound = pod;
    }
  }
  if (oldest_unbound != nullptr && !out.has_trouble())
    check_pod_status(scheduler, diagnose(scheduler, world, *oldest_unbound), forecast, out);
}

// A DaemonSet's next pod goes to the same node, which still has the pressure that drove this one away.
bool would_recur(const WhatIf& world, const Pod& failed) {
  const NodeState* node = world.node(failed.spec.node_name);
  const auto is_a_successor = [&](const Resident& other) { return other.pod->meta.owners == failed.meta.owners; };
  return failed.is_controlled_by(Kind::daemon_set) && node != nullptr && pressure_of(*node->node) != nullptr &&
         std::ranges::none_of(node->residents, is_a_successor);
}

// A kubelet that turns away or evicts each new pod leaves a trail of failed ones, and the newest has yet to fail.
std::optional<RecordedTrouble> trail_of_failures(const WhatIf& world, const ObjectRef& ref) {
  constexpr std::size_t more_than_chance = 3;
  std::vector<const Pod*> failed;
  bool recurs = false;
  for (const Pod* pod : world.finished_pods_in(ref.ns)) {
    if (pod->status.reason.empty() || top_controller_of(world, *pod) != ref || !is_current_revision(world, ref, *pod))
      continue;
    const bool is_recent = pod->meta.created.is_set() && world.age_of(pod->meta.created) <= thresholds::failed_pod;
    const bool this_recurs = would_recur(world, *pod);
    if (is_recent || this_recurs) failed.push_back(pod);
    recurs = recurs || this_recurs;
  }
  if (failed.size() < more_than_chance && !recurs) return std::nullopt;
  const Pod& last = **std::ranges::max_element(failed, {}, [](const Pod* pod) { return pod->meta.created; });
  return RecordedTrouble{ref_to(last), last.status.reason, last.status.message, last.meta.created};
}

void check_workload(const Scheduler& scheduler, const WhatIf& world, const ObjectRef& ref, bool is_resized,
                    const Forecast& forecast, Observations& out) {
  const Workload* workload = world.workload(ref);
  if (!is_resized) check_admission_status(world, ref, forecast, out);
  if (const auto overrun = overrunning_job(world, ref)) out.obstacles.emplace_back(*overrun);
  check_unready_pods(scheduler, world, ref, forecast, out);
  if (workload == nullptr || out.has_trouble()) return;

  // A missed deadline is no news if the simulation has the workload wait for something too.
  const WorkloadOutcome& outcome = forecast.outcomes.at(ref);
  const bool is_explained = forecast.is_slow() || forecast.evicted_in || !forecast.autoscaled.empty();
  const bool is_whole = outcome.start.is_complete() && outcome.start.waiting == 0;
  std::optional<RecordedTrouble> trouble = bad_condition(world, ref, is_whole || is_explained);
  const bool was_refused = std::ranges::any_of(
      world.children_of(ref), [&](const ObjectRef& child) { return standing_refusal(world, ref, child).has_value(); });
  if (trouble && trouble->reason == "ProgressDeadlineExceeded" && was_refused) trouble.reset();
  if (!trouble && !is_whole) trouble = trail_of_failures(world, ref);
  if (!trouble && (!is_whole || ref.kind == Kind::cron_job)) trouble = latest_warning(world, ref, workload->meta);
  if (trouble) {
    out.obstacles.emplace_back(*trouble);
  } else if (const auto idle = is_resized ? std::nullopt : idle_controller_manager(world, ref, *workload, outcome)) {
    out.obstacles.emplace_back(*idle);
  } else if (!is_explained && !is_resized && is_neglected(world, ref, *workload, outcome)) {
    out.unknowns.insert(world.knows(Kind::event, ref.ns) ? Unknown::of(Unmodelled::inactive_controller)
                                                         : Unknown{Kind::event, {}});
  }
}

}  // namespace

void check_pod_status(const Scheduler& scheduler, const PodDiagnosis& diagnosis, const Forecast& forecast,
                      Observations& out) {
  const Pod& pod = *diagnosis.pod;
  if (is_simulated(pod)) return;
  if (pod.is_finished() || is_serving(diagnosis.world, pod)) {
    // No forecast plays such a pod, yet a finished one may never go, and a ready one may be between two crashes.
    const bool is_at_fault = !pod.is_finished() || is_stuck_terminating(diagnosis.world, pod);
    if (diagnosis.obstacle && is_at_fault) out.obstacles.push_back(*diagnosis.obstacle);
    return;
  }
  if (!outlasts(pod, forecast)) return;
  if (pod.is_bound()) {
    // A controller replaces its pod on a dead node, and waits out a grace period. It ends no overdue deletion.
    if (diagnosis.obstacle &&
        (pod.is_active() || is_deletion_overdue(diagnosis.world, pod) || is_bare(diagnosis.world, pod)))
      out.obstacles.push_back(*diagnosis.obstacle);
  } else if (diagnosis.is_obstructed() || stays_unbound(scheduler, diagnosis, forecast)) {
    out.pods.push_back(&pod);
  } else if (diagnosis.verdict == PodDiagnosis::Verdict::unknown) {
    out.unknowns.insert(diagnosis.decision.unknowns.begin(), diagnosis.decision.unknowns.end());
  }
  if (!out.has_trouble() && !diagnosis.obstacle && pod.is_active()) check_pod_events(diagnosis.world, pod, out);
}

void check_workload_status(const Scheduler& scheduler, const Scenario& scenario, const Forecast& forecast,
                           Observations& out) {
  for (const auto& [ref, update] : scenario.subjects) {
    if (!update.new_template) check_workload(scheduler, scenario.world, ref, update.rescaled, forecast, out);
  }
}

bool is_deletion_overdue(const WhatIf& world, const Pod& pod) {
  const std::optional<TerminationHold> hold = termination_hold(world, pod);
  return hold == TerminationHold::finalizer || hold == TerminationHold::kubelet;
}

bool records_trouble(const WhatIf& world, const ObjectRef& workload) {
  return bad_condition(world, workload, false).has_value();
}

}  // namespace why
