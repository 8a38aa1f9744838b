#include "explain/fixes/nearness.h"
#include "explain/model/names.h"
#include "explain/simulation/simulated_cluster.h"
#include "explain/triage/advice.h"
#include "explain/triage/context.h"
#include "explain/workloads/owners/ownership.h"

// Pods in a report: folding like ones together, and finding their fixes.
namespace why {
namespace {

using Verdict = PodReport::Verdict;

constexpr std::size_t most_held_pods = 200;  // To judge one by one; like pods cost nothing.

bool are_kin(const Pod& left, const Pod& right) {
  return left.meta.ns == right.meta.ns && left.meta.controller() != nullptr && left.meta.owners == right.meta.owners &&
         left.meta.labels->get(names::revision_hash) == right.meta.labels->get(names::revision_hash);
}

// What is in the way, but not where.
auto diagnosis_of(const PodReport& entry) {
  std::multiset<std::size_t> signatures;
  for (const NodeVerdict& node : entry.decision.nodes) signatures.insert(signature_of(node.blockers));
  const auto* fault = entry.obstacle ? std::get_if<StartupFault>(&*entry.obstacle) : nullptr;
  const Symbol place = fault != nullptr && !fault->follows_the_release() ? entry.pod->spec.node_name : Symbol();
  return std::tuple(entry.verdict, entry.stuck, entry.subject,
                    fault != nullptr ? std::optional(fault->what) : std::nullopt, place,
                    signature_of(entry.decision.blockers), signatures);
}

// Where a report on a pod with the very same needs already stands.
std::optional<std::size_t> twin_report(const Report& report, const Pod& pod, std::size_t first) {
  for (std::size_t i = first; i < report.pods.size() && !pod.is_bound(); ++i) {
    const Pod& other = *report.pods[i].judged;
    if (!other.is_bound() && is_simulated(other) == is_simulated(pod) && are_kin(other, pod) &&
        have_same_needs(other, pod))
      return i;
  }
  return std::nullopt;
}

Scenario pod_scenario(const TriageContext& context, const PodReport& entry) {
  const std::optional<ObjectRef> workload = workload_of(entry.world, *entry.pod);
  Scenario scenario = workload ? workload_scenario(context, *workload, {}, Goal::pod_scheduled) : Scenario{entry.world};
  scenario.world = entry.world;
  scenario.pods = {ref_to(*entry.judged)};
  scenario.pin = context.question.on_node;
  scenario.others_finish_terminating = false;
  const OwnerReference* controller = entry.pod->meta.controller();
  for (const Pod* other : workload || controller == nullptr ? std::vector<const Pod*>() : entry.world.unbound_pods()) {
    if (other != entry.judged && are_kin(*other, *entry.pod)) scenario.pods.push_back(ref_to(*other));
  }
  return scenario;
}

}  // namespace

std::size_t file_report(TriageContext& context, PodReport entry, std::size_t first) {
  std::vector<PodReport>& pods = context.report.pods;
  for (std::size_t i = 0; i < pods.size(); ++i) {
    if (pods[i].pod == entry.pod) return i;
    if (i < first || !are_kin(*pods[i].pod, *entry.pod) || diagnosis_of(pods[i]) != diagnosis_of(entry)) continue;
    if (entry.subject != PodReport::Subject::new_pod) pods[i].alike.push_back(entry.pod->meta.name);
    ++pods[i].count;
    return i;
  }
  pods.push_back(std::move(entry));
  return pods.size() - 1;
}

std::optional<std::size_t> fold_into_twin(TriageContext& context, const Pod& pod, Symbol shown_name,
                                          std::size_t first) {
  const std::optional<std::size_t> twin = twin_report(context.report, pod, first);
  if (!twin) return std::nullopt;
  PodReport& entry = context.report.pods[*twin];
  if (!shown_name.empty()) entry.alike.push_back(shown_name);
  ++entry.count;
  return twin;
}

std::vector<std::size_t> report_held_pods(TriageContext& context, const WhatIf& start, const Forecast& forecast) {
  const std::size_t first = context.report.pods.size();
  std::set<std::size_t> positions;
  std::size_t judged = 0;
  for (const Pod* pod : forecast.stranded) {
    const auto origin = std::ranges::find(forecast.displaced, pod, &Displacement::replacement);
    const Pod* known =
        origin != forecast.displaced.end() ? origin->pod : start.cluster().find<Pod>(pod->meta.ns, pod->meta.name);
    if (origin == forecast.displaced.end() && is_simulated(*pod)) known = nullptr;
    if (fold_into_twin(context, *pod, known != nullptr ? known->meta.name : Symbol(), first) ||
        ++judged > most_held_pods)
      continue;
    // A pod that is stuck already is judged as things are, so that its message can be held against the scheduler's.
    PodReport entry = known == pod ? diagnose(context, start, *pod) : diagnose(context, forecast.end, *pod);
    if (known == pod && entry.verdict != Verdict::unschedulable && entry.stuck == false)
      entry = diagnose(context, forecast.end, *pod);
    if (origin != forecast.displaced.end()) {
      entry.pod = known;
      entry.subject = PodReport::Subject::replacement;
    }
    positions.insert(file_report(context, std::move(entry), first));
  }
  for (const Obstacle& obstacle : forecast.obstacles) {
    if (const auto* refusal = std::get_if<Refusal>(&obstacle)) {
      PodReport entry{forecast.end, refusal->pod, refusal->pod, PodReport::Subject::new_pod, Verdict::rejected, true};
      entry.obstacle = obstacle;
      positions.insert(file_report(context, std::move(entry), first));
    } else if (const auto* fault = std::get_if<StartupFault>(&obstacle); fault != nullptr && fault->pod->is_pending()) {
      PodReport entry = diagnose(context, start, *fault->pod);
      entry.obstacle = obstacle;
      entry.stuck = true;
      positions.insert(file_report(context, std::move(entry), first));
    }
  }
  return {positions.begin(), positions.end()};
}

void find_pod_fixes(TriageContext& context, PodReport& entry) {
  const bool wants_a_node = entry.verdict == Verdict::unschedulable || entry.verdict == Verdict::gated ||
                            entry.verdict == Verdict::no_scheduler ||
                            (entry.verdict == Verdict::preempts && entry.stuck == true);
  const bool asks_for_node = !context.question.on_node.empty();
  if (wants_a_node || (asks_for_node && entry.verdict != Verdict::starting)) {
    const Scenario scenario = pod_scenario(context, entry);
    const Forecast outlook = forecast(context.scheduler, scenario, Orders::until_failure);
    if (!outlook.reached) entry.remedies = context.search(scenario, outlook);
  }
  if (asks_for_node) return;
  add_waiting_fix(context, entry, entry.remedies);
  add_advice(entry, entry.remedies);
}

void triage_pod(TriageContext& context, const Pod& pod) {
  PodReport entry = diagnose(context, context.world, pod);
  entry.is_named = true;
  const std::optional<ObjectRef> workload = workload_of(context.world, pod);
  for (const Pod* other : pod.is_bound() ? std::vector<const Pod*>() : context.world.unbound_pods()) {
    if (other == &pod || !other->is_active() || !are_kin(pod, *other)) continue;
    const bool is_cheap = context.world.node_count() * context.world.unbound_pods().size() < 100'000;
    if (have_same_needs(pod, *other) ||
        (is_cheap && diagnosis_of(diagnose(context, context.world, *other)) == diagnosis_of(entry))) {
      entry.alike.push_back(other->meta.name);
      ++entry.count;
    }
  }
  const std::size_t position = file_report(context, std::move(entry), context.report.pods.size());

  // If its own rollout holds it up, the fixes that matter are those that finish the rollout.
  const bool may_be_held = workload && context.report.pods[position].stuck == true && context.question.on_node.empty();
  if (may_be_held && (pod.is_bound() || is_rolling_out(context.world, *workload))) {
    std::vector<WorkloadReport>& known = context.report.workloads;
    const auto earlier = std::ranges::find(known, *workload, &WorkloadReport::ref);
    WorkloadReport* rollout =
        earlier != known.end()
            ? &*earlier
            : triage_workload(context, workload_scenario(context, *workload, {}, Goal::rollout_completes), true);
    if (rollout != nullptr) {
      if (std::ranges::count(rollout->pods, position) == 0) rollout->pods.push_back(position);
      context.report.pods[position].remedies = rollout->remedies;
      return;
    }
  }
  find_pod_fixes(context, context.report.pods[position]);
}

}  // namespace why
