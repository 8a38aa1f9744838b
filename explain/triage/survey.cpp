#include "explain/workloads/owners/ownership.h"

#include <numeric>
#include "explain/triage/context.h"

// Everything that is stuck in a namespace or a cluster.
namespace why {
namespace {

// The workloads that lack pods. Finding them is cheap, so that only suspects are simulated.
std::set<ObjectRef> short_workloads(const TriageContext& context, Symbol ns) {
  const WhatIf& world = context.world;
  std::set<ObjectRef> suspects;
  const auto check = [&](const ObjectRef& maker, const ObjectRef& top, int wanted) {
    const Workload* workload = world.workload(top);
    const std::optional<LabelSelector>& selector = context.question.selector;
    if (workload == nullptr || (selector && !selector->matches(*workload->spec.pod_template.meta.labels))) return;
    if (std::ranges::count_if(world.pods_controlled_by(maker), &Pod::is_active) < wanted) suspects.insert(top);
  };
  for (const ReplicaSet* set : world.list<ReplicaSet>(ns)) {
    const OwnerReference* owner = set->meta.controller();
    const bool has_deployment = owner != nullptr && owner->kind == info(Kind::deployment).name;
    check(ref_to(*set), has_deployment ? ObjectRef{Kind::deployment, set->meta.ns, owner->name} : ref_to(*set),
          set->replicas());
  }
  for (const StatefulSet* set : world.list<StatefulSet>(ns)) check(ref_to(*set), ref_to(*set), set->replicas());
  for (const DaemonSet* set : world.list<DaemonSet>(ns))
    check(ref_to(*set), ref_to(*set), std::max(set->status.desired_scheduled, 1));
  for (const Job* job : world.list<Job>(ns)) {
    if (job->status.conditions.empty()) check(ref_to(*job), ref_to(*job), 1);
  }
  return suspects;
}

bool is_reported(const Report& report, const Pod& pod) {
  return std::ranges::any_of(report.pods, [&](const PodReport& entry) {
    return entry.pod == &pod ||
           (entry.pod->meta.ns == pod.meta.ns && std::ranges::count(entry.alike, pod.meta.name) > 0);
  });
}

void survey_pods(TriageContext& context, const std::vector<const Pod*>& pods) {
  Report& report = context.report;
  const std::size_t first = report.pods.size();
  for (const Pod* pod : pods) {
    if (is_reported(report, *pod) || fold_into_twin(context, *pod, pod->meta.name, first)) continue;
    file_report(context, diagnose(context, context.world, *pod), first);
  }
  const auto well = std::remove_if(report.pods.begin() + static_cast<std::ptrdiff_t>(first), report.pods.end(),
                                   [](const PodReport& entry) { return entry.stuck == false; });
  report.pods.erase(well, report.pods.end());
  for (std::size_t i = first; i < report.pods.size(); ++i) find_pod_fixes(context, report.pods[i]);
}

void put_largest_first(Report& report) {
  std::vector<std::size_t> order(report.pods.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>{}, [&](std::size_t position) { return report.pods[position].count; });
  std::vector<PodReport> pods;
  std::vector<std::size_t> moved_to(order.size());
  for (const std::size_t position : order) {
    moved_to[position] = pods.size();
    pods.push_back(std::move(report.pods[position]));
  }
  report.pods = std::move(pods);
  for (WorkloadReport& entry : report.workloads) {
    for (std::size_t& position : entry.pods) position = moved_to[position];
  }
  std::ranges::stable_sort(report.workloads, std::greater<>{},
                           [&](const WorkloadReport& entry) { return report.count_of(entry.pods); });
}

}  // namespace

void triage_everything(TriageContext& context) {
  const Symbol ns = context.report.ns;
  const Cluster& cluster = context.world.cluster();
  std::map<ObjectRef, std::vector<const Pod*>> by_owner;
  for (const Pod* pod : ns.empty() ? std::span(cluster.all<Pod>()) : cluster.in_namespace<Pod>(ns)) {
    const std::optional<LabelSelector>& selector = context.question.selector;
    if (!pod->is_pending() || !pod->is_active() || (selector && !selector->matches(*pod->meta.labels))) continue;
    const OwnerReference* owner = pod->meta.controller();
    by_owner[workload_of(context.world, *pod)
                 .value_or(ObjectRef{Kind::pod, pod->meta.ns, owner != nullptr ? owner->name : pod->meta.name})]
        .push_back(pod);
  }
  if (cluster.knows(Kind::pod, ns) || !ns.empty()) {
    for (const ObjectRef& ref : short_workloads(context, ns)) by_owner.try_emplace(ref);
  }
  context.searches_left = by_owner.size();
  context.report.is_incomplete = !cluster.knows(Kind::pod, ns);

  for (const auto& [ref, pods] : by_owner) {
    if (ref.kind != Kind::pod && cluster.knows(Kind::pod, ref.ns)) {
      const bool needs_rollout = is_rolling_out(context.world, ref) || std::ranges::any_of(pods, &Pod::is_bound);
      triage_workload(
          context, workload_scenario(context, ref, {}, needs_rollout ? Goal::rollout_completes : Goal::pod_scheduled),
          true);
    }
    survey_pods(context, pods);
  }
  put_largest_first(context.report);
}

}  // namespace why
