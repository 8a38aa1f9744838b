#include "explain/triage/questions/workloads.h"

#include "explain/diagnosis/states/rollout_hold.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/batch_owners.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

WorkloadFacts::Verdict workload_verdict(const Assessment& assessment) {
  using enum WorkloadFacts::Verdict;
  if (assessment.stuck != false) return assessment.stuck ? stuck : unknown;
  if (is_paused(assessment.scenario)) return paused;
  const Forecast& forecast = assessment.forecast;
  const Scenario& scenario = assessment.scenario;
  const bool awaits_deletions = forecast.is_idle && !scenario.subjects.at(*scenario.workload).new_template &&
                                !pods_held_back(scenario.world, *scenario.workload).empty() &&
                                updates_on_delete(*scenario.world.workload(*scenario.workload));
  if (awaits_deletions) return paused;
  const ObjectRef& ref = *scenario.workload;
  const bool is_running_job = (ref.kind == Kind::job || is_batch_owner(ref)) && forecast.start.desired > 0;
  return forecast.reached && forecast.is_idle && !is_running_job ? complete : progressing;
}

bool lacks_only_dead_nodes(const ObjectRef& ref, const Forecast& forecast) {
  const auto is_due_to_a_dead_node = [&](const Obstacle& obstacle) {
    const auto* fault = std::get_if<StartupFault>(&obstacle);
    const auto* terminating = std::get_if<StuckTerminating>(&obstacle);
    return (fault != nullptr && is_on_dead_node(forecast.end, *fault->pod)) ||
           (terminating != nullptr && is_on_dead_node(forecast.end, *terminating->pod));
  };
  return traits_of(ref).one_pod_per_node && forecast.unschedulable_pods.empty() && forecast.finish.outdated == 0 &&
         !forecast.obstacles.empty() && std::ranges::all_of(forecast.obstacles, is_due_to_a_dead_node);
}

Scenario resized_scenario(const Setup& setup, const ObjectRef& ref, int replicas) {
  Scenario scenario = workload_scenario(setup, ref, {.rescaled = true});
  Workload resized = *scenario.world.workload(ref);
  (traits_of(ref).runs_to_completion ? resized.spec.parallelism : resized.spec.replicas) = replicas;
  scenario.world.put_workload(ref.kind, resized);
  return scenario;
}

}  // namespace

Scenario workload_scenario(const Setup& setup, const ObjectRef& ref, const Update& update) {
  Scenario scenario{.world = setup.world, .goal = Goal::rollout_completes, .workload = ref};
  const std::set<ObjectRef> parts = is_batch_owner(ref) ? parts_of(setup.world, ref) : std::set{ref};
  for (const ObjectRef& part : parts) scenario.subjects[part] = update;
  return scenario;
}

WorkloadFacts workload_facts(const Setup& setup, const Assessment& assessment) {
  const Scenario& scenario = assessment.scenario;
  const ObjectRef& ref = *scenario.workload;
  const Update update = scenario.subjects.contains(ref) ? scenario.subjects.at(ref) : Update{};
  return {.ref = ref,
          .workload = scenario.world.workload(ref),
          .verdict = workload_verdict(assessment),
          .is_hypothetical = update.new_template || update.rescaled || setup.in_file.contains(ref),
          .hpa = hpa_of(scenario.world, ref),
          .lacks_only_dead_nodes = lacks_only_dead_nodes(ref, assessment.forecast)};
}

Entry workload_entry(const Setup& setup, Assessment assessment) {
  const WorkloadFacts facts = workload_facts(setup, assessment);
  return {.ref = facts.ref, .assessment = std::move(assessment), .facts = facts};
}

Entry ask_about_workload(const Setup& setup, const ObjectRef& ref) {
  const std::optional<int> replicas = setup.question.replicas;
  return workload_entry(
      setup, assess(setup, replicas ? resized_scenario(setup, ref, *replicas) : workload_scenario(setup, ref)));
}

std::optional<ObjectRef> target_of(const Setup& setup, const Hpa& hpa, Answer& answer) {
  const std::optional<Kind> kind = kind_named(hpa.spec.target.kind);
  const ObjectRef ref{kind.value_or(Kind::pod), hpa.meta.ns, hpa.spec.target.name};
  if (setup.world.workload(ref) != nullptr) return ref;
  answer.note_unjudged(notice::HpaTargetMissing{.hpa = &hpa, .is_absent = kind && setup.world.knows(*kind, ref.ns)});
  return std::nullopt;
}

void ask_about_hpa(const Setup& setup, const Hpa& hpa, Answer& answer) {
  const std::optional<ObjectRef> ref = target_of(setup, hpa, answer);
  if (!ref) return;
  const int replicas = setup.question.replicas.value_or(hpa.spec.max_replicas);
  Entry entry = workload_entry(setup, assess(setup, resized_scenario(setup, *ref, replicas)));
  std::get<WorkloadFacts>(entry.facts).is_at_peak = !setup.question.replicas;
  answer.entries.push_back(std::move(entry));
}

}  // namespace why
