#include "explain/triage/remedies/fix_scenario.h"

#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

bool is_searchable(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  // No simulation shows what would change the mind of a scheduler that only its own words explain.
  const bool is_queued = assessment.queue != nullptr && assessment.queue->verdict->cause == QueueCause::reported;
  const bool is_too_large = assessment.forecast.is_cut_short && !assessment.stuck;
  const bool lacks_only_dead_nodes = entry.workload() != nullptr && entry.workload()->lacks_only_dead_nodes;
  return entry.stuck() != false && !assessment.forecast.reached && entry.as<LossFacts>() == nullptr && !is_queued &&
         !is_too_large && !lacks_only_dead_nodes &&
         !(entry.workload() != nullptr && assessment.unknowns.contains({Kind::replica_set, {}})) &&
         std::ranges::count(*assessment.held, PodDiagnosis::Verdict::unknown, &PodDiagnosis::verdict) == 0;
}

// The workload whose readiness a drain puts at stake.
std::optional<ObjectRef> workload_at_stake(const Forecast& forecast) {
  for (const Obstacle& obstacle : forecast.obstacles) {
    if (const auto* pdb = std::get_if<PdbExhausted>(&obstacle)) return workload_of(forecast.end, *pdb->pods[0]);
  }
  return forecast.unschedulable_pods.empty() ? std::nullopt
                                             : workload_of(forecast.end, *forecast.unschedulable_pods[0]);
}

// With --on-node the pod, or the replacement of one that runs, must go to that node.
Scenario scenario_on_node(const Setup& setup, Scenario scenario, const PodDiagnosis& pod) {
  scenario.pin = setup.question.on_node;
  if (!scenario.written_pods.empty()) return scenario;
  Scenario pinned{.world = pod.world,
                  .workload = workload_of(pod.world, *pod.pod),
                  .pods = {ref_to(*pod.judged)},
                  .pin = scenario.pin};
  if (pinned.workload) pinned.subjects[*pinned.workload] = {};
  return pinned;
}

}  // namespace

std::optional<Scenario> scenario_to_fix(const Setup& setup, const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  const PodDiagnosis* held = assessment.first_held();
  Scenario scenario = assessment.scenario;
  if (entry.as<PodFacts>() != nullptr && !setup.question.on_node.empty()) {
    if (held == nullptr || held->verdict == PodDiagnosis::Verdict::starting) return std::nullopt;
    return scenario_on_node(setup, std::move(scenario), *held);
  }
  if (!is_searchable(entry)) return std::nullopt;
  // A fix may cost another workload its room, and then says so; unless that cost is the very thing to be fixed.
  const auto is_harm = [](const Obstacle& obstacle) { return std::holds_alternative<LeftWorseOff>(obstacle); };
  scenario.may_leave_others_pending = std::ranges::none_of(assessment.obstacles, is_harm);
  if (scenario.surge) scenario.drained = assessment.forecast.played_node_order;
  if (entry.as<DrainFacts>() != nullptr) {
    // An upgrade that leaves pods Pending has not gone through.
    if (!assessment.forecast.drain_finished && !scenario.surge) scenario.goal = Goal::drain_finishes;
    scenario.workload = workload_at_stake(assessment.forecast);
    return scenario;
  }
  // A parent would undo any edit of its ReplicaSet, or create its next Job as it did this one.
  const bool may_have_parent = scenario.workload && !setup.in_file.contains(*scenario.workload);
  if (const auto parent = may_have_parent ? parent_of(scenario.world, *scenario.workload) : std::nullopt) {
    scenario.world = setup.world;
    scenario.workload = parent;
    scenario.subjects = {{*parent, {}}};
  }
  scenario.pin = setup.question.on_node;
  return scenario;
}

bool can_share_a_fix(const Setup& setup, const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  const Scenario& scenario = assessment.scenario;
  if (entry.stuck() != true || !assessment.obstacles.empty() || !is_searchable(entry) ||
      !setup.question.on_node.empty())
    return false;
  if (!scenario.drained.empty() || !scenario.written_pods.empty()) return false;
  // Applying a Job again, or a borrowed template, changes more objects than the workload itself.
  const WorkloadFacts* facts = entry.workload();
  if (facts == nullptr || !facts->is_hypothetical) return true;
  return !facts->workload->spec.workload_ref &&
         (!traits_of(facts->ref).runs_to_completion || setup.world.workload(facts->ref) == nullptr);
}

Scenario joint_scenario(const Setup& setup, const std::vector<const Entry*>& entries) {
  const Scenario& last = entries.back()->assessment.scenario;
  Scenario joint{.world = setup.question.manifest ? last.world : setup.world,
                 .lost = last.lost,
                 .part = last.part,
                 .may_leave_others_pending = true};
  for (const Entry* entry : entries) {
    const Scenario& own = entry->assessment.scenario;
    joint.goal = std::max(joint.goal, own.goal);
    joint.subjects.insert(own.subjects.begin(), own.subjects.end());
    joint.pods.insert(joint.pods.end(), own.pods.begin(), own.pods.end());
    if (const WorkloadFacts* facts = entry->workload(); facts != nullptr && facts->is_hypothetical)
      joint.world.put_workload(facts->ref.kind, *facts->workload);
  }
  return joint;
}

}  // namespace why
