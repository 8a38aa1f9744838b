#include "explain/triage/advice.h"
#include "explain/triage/context.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

using WorkloadVerdict = WorkloadReport::Verdict;

constexpr std::int64_t longest_back_off =
    1100;  // Seconds: a controller retries a refused creation at least this often.
constexpr std::int64_t longest_retry_wait = 120;  // And the scheduler a pod that has room, in any but a faulty cluster.

// A failure that the controller reports and our simulation did not meet, such as a refusal by a webhook.
std::optional<ControllerFailure> reported_failure(const WhatIf& world, const ObjectRef& ref, const Forecast& outlook) {
  const Workload& workload = *world.workload(ref);
  const Condition* failed = find_condition(workload.status.conditions, "Failed");
  if (ref.kind == Kind::job && failed != nullptr && failed->status == "True")
    return ControllerFailure{ref, failed->reason, failed->message};

  const ReplicaSet* newest = ref.kind == Kind::deployment ? current_replica_set(world, ref) : nullptr;
  const ObjectRef maker_ref = newest != nullptr ? ref_to(*newest) : ref;
  const Workload& maker = *world.workload(maker_ref);
  const std::vector<const Pod*> pods = world.pods_controlled_by(maker_ref);
  if (std::cmp_greater_equal(pods.size(), newest != nullptr ? newest->replicas() : outlook.start.desired))
    return std::nullopt;
  const auto failure = [&](Symbol message) {
    // A quota that was read has been simulated; if it has room now, the controller is only backing off.
    const bool is_simulated_too =
        message.view().find(" quota: ") != std::string_view::npos && world.knows(Kind::quota, ref.ns);
    return is_simulated_too ? std::nullopt : std::optional(ControllerFailure{ref, "FailedCreate", message});
  };
  for (const Workload* each : {&maker, &workload}) {
    const Condition* condition = find_condition(each->status.conditions, "ReplicaFailure");
    if (condition != nullptr && condition->status == "True") return failure(condition->message);
  }
  for (const Event* event : events_about(world.cluster(), maker_ref.kind, maker.meta)) {
    if (event->reason == "SuccessfulCreate" || world.now().seconds - event->last_seen().seconds > longest_back_off)
      break;
    if (event->reason == "FailedCreate") return failure(event->message);
  }
  return std::nullopt;
}

// A pod that should have had a node long ago, by our simulation, and still has none.
const Pod* overlooked_pod(const TriageContext& context, const WhatIf& world, const ObjectRef& ref) {
  for (const Pod* pod : pods_of(world, ref)) {
    if (pod->is_bound() || !pod->is_active() || !is_current_revision(world, ref, *pod)) continue;
    if (!pod->meta.created.is_set() || world.now().seconds - pod->meta.created.seconds <= longest_retry_wait) continue;
    const PodReport entry = diagnose(context, world, *pod);
    const bool is_unexplained =
        entry.verdict == PodReport::Verdict::fits || entry.verdict == PodReport::Verdict::no_scheduler;
    return is_unexplained && entry.stuck == true ? pod : nullptr;
  }
  return nullptr;
}

// Whether what was unread or not modelled could not have changed a forecast of deadlock.
bool deadlock_is_certain(const Report& report, const WorkloadReport& entry) {
  const Forecast& outlook = entry.forecast;
  const auto is_unknown = [&](std::size_t position) { return !report.pods[position].stuck.has_value(); };
  if (outlook.varies || outlook.doubts.contains({Kind::replica_set, {}}) || std::ranges::any_of(entry.pods, is_unknown))
    return false;
  const auto is_stuck_already = [&](std::size_t position) {
    return report.pods[position].subject == PodReport::Subject::existing;
  };
  // A quota can only refuse more, and unread pods can only take more room.
  const auto can_only_worsen = [](const Doubt& doubt) {
    return doubt.unread == Kind::quota || doubt.unread == Kind::pod;
  };
  return std::ranges::any_of(entry.pods, is_stuck_already) ||
         (report.cluster->knows(Kind::pod, entry.ref.ns) && std::ranges::all_of(outlook.doubts, can_only_worsen));
}

Remedies workload_fixes(TriageContext& context, const Scenario& scenario, const Forecast& outlook) {
  const ObjectRef ref = scenario.played.begin()->first;
  const OwnerReference* owner = scenario.world.workload(ref)->meta.controller();
  const ObjectRef parent{Kind::deployment, ref.ns,
                         owner != nullptr && owner->kind == "Deployment" ? owner->name : Symbol()};
  const bool has_parent = scenario.world.workload(parent) != nullptr;
  if (!has_parent && context.question.on_node.empty()) return context.search(scenario, outlook);
  // A Deployment would undo any edit of its ReplicaSet.
  Scenario other = has_parent ? workload_scenario(context, parent, {}, scenario.goal) : scenario;
  other.pin = context.question.on_node;
  const Forecast other_outlook = forecast(context.scheduler, other, Orders::until_failure);
  return other_outlook.reached ? Remedies{} : context.search(other, other_outlook);
}

WorkloadVerdict verdict_on(const Report& report, const WorkloadReport& entry) {
  const Forecast& outlook = entry.forecast;
  const bool is_held = !outlook.stranded.empty() || !outlook.obstacles.empty();
  if ((entry.workload->spec.paused || entry.workload->spec.suspend) && !is_held) return WorkloadVerdict::paused;
  if (!outlook.reached) return deadlock_is_certain(report, entry) ? WorkloadVerdict::stuck : WorkloadVerdict::unknown;
  if (!outlook.doubts.empty()) return WorkloadVerdict::unknown;
  const bool is_running_job = entry.ref.kind == Kind::job && outlook.start.desired > 0;
  return outlook.is_idle && !is_running_job ? WorkloadVerdict::complete : WorkloadVerdict::progressing;
}

}  // namespace

bool is_rolling_out(const WhatIf& world, const ObjectRef& ref) {
  const std::vector<const Pod*> pods = pods_of(world, ref);
  if (ref.kind != Kind::deployment) {
    return std::ranges::any_of(
        pods, [&](const Pod* pod) { return pod->is_active() && !is_current_revision(world, ref, *pod); });
  }
  const ReplicaSet* current = current_replica_set(world, ref);
  return std::ranges::any_of(pods, [&](const Pod* pod) {
    return pod->is_active() && (current == nullptr || pod->meta.controller()->name != current->meta.name);
  });
}

Scenario workload_scenario(const TriageContext& context, const ObjectRef& ref, const Update& update, Goal goal) {
  return {.world = context.world, .goal = goal, .workload = ref, .played = {{ref, update}}};
}

WorkloadReport* triage_workload(TriageContext& context, const Scenario& scenario, bool only_if_stuck) {
  const WhatIf& world = scenario.world;
  const ObjectRef ref = scenario.played.begin()->first;
  const Update& update = scenario.played.begin()->second;
  Report& report = context.report;
  WorkloadReport entry{ref, world.workload(ref), forecast(context.scheduler, scenario)};
  entry.is_hypothetical = update.new_template || update.rescaled || context.in_file.contains(ref);
  Forecast& outlook = entry.forecast;
  const bool is_searchable = !outlook.reached;
  if (outlook.reached && !update.new_template) {
    if (const auto failure = reported_failure(world, ref, outlook)) outlook.obstacles.emplace_back(*failure);
    if (const Pod* pod = overlooked_pod(context, world, ref)) outlook.stranded = {pod};
    outlook.reached = outlook.obstacles.empty() && outlook.stranded.empty();
    if (!outlook.reached) outlook.finish = outlook.start;
  }
  if (only_if_stuck && (outlook.reached || (entry.workload->spec.paused && outlook.stranded.empty()))) return nullptr;

  entry.pods = report_held_pods(context, world, outlook);
  entry.verdict = verdict_on(report, entry);
  if (entry.verdict != WorkloadVerdict::unknown) entry.stuck = entry.verdict == WorkloadVerdict::stuck;
  const auto has_verdict = [&](std::size_t position) { return report.pods[position].stuck.has_value(); };
  if (is_searchable && std::ranges::all_of(entry.pods, has_verdict) &&
      !outlook.doubts.contains({Kind::replica_set, {}})) {
    entry.remedies = workload_fixes(context, scenario, outlook);
    if (!entry.pods.empty()) add_waiting_fix(context, report.pods[entry.pods[0]], entry.remedies);
  }
  if (!entry.pods.empty()) add_advice(report.pods[entry.pods[0]], entry.remedies);
  for (const std::size_t position : entry.pods) report.pods[position].remedies = entry.remedies;
  return &report.workloads.emplace_back(std::move(entry));
}

}  // namespace why
