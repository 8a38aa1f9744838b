#include "explain/fixes/proposals/jobs.h"

#include "explain/autoscalers/pools.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// An upgrade or a preemption may evict a pod's replacement too, and that one's.
constexpr int evictions_in_an_upgrade = 10;
constexpr int evictions_among_preemptions = 5;
constexpr int degrees_of_a_limit = 8;

struct JobAtRisk {
  Job job;
  std::int64_t evictions = 0;
};

bool preempts_jobs(const Forecast& forecast) {
  return std::ranges::any_of(forecast.displaced, [](const Displacement& each) {
    return each.cause == Disruption::preempted && each.pod->is_controlled_by(Kind::job);
  });
}

// The Jobs with pods on the drained nodes and, where the evicted pods may preempt them, on the others of those pools.
std::vector<JobAtRisk> jobs_at_risk(const StalledState& stalled, bool may_be_preempted) {
  const WhatIf& world = stalled.scenario.world;
  const std::set<Symbol> drained(stalled.scenario.drained.begin(), stalled.scenario.drained.end());
  std::set<Symbol> pools;
  for (const Displacement& each : stalled.forecast.displaced) {
    const NodeState* node = world.node(each.pod->spec.node_name);
    if (may_be_preempted && node != nullptr) pools.insert(pool_of(*node->node));
  }
  std::vector<const Pod*> pods;
  for (std::size_t i = 0; i < world.node_count(); ++i) {
    const NodeState& node = world.node_at(i);
    if (!drained.contains(node.name()) && !pools.contains(pool_of(*node.node))) continue;
    for (const Resident& resident : node.residents) pods.push_back(resident.pod);
  }
  std::map<ObjectRef, std::int64_t> evictions;
  const int in_a_drain = may_be_preempted ? evictions_among_preemptions : 1;
  for (const Pod* pod : pods) {
    if (pod->is_controlled_by(Kind::job))
      evictions[*controller_of(pod->meta)] += stalled.scenario.surge ? evictions_in_an_upgrade : in_a_drain;
  }
  std::vector<JobAtRisk> jobs;
  for (const auto& [ref, count] : evictions) {
    const Job* job = world.find<Job>(ref.ns, ref.name);
    if (job != nullptr && !job->spec.backoff_limit_per_index) jobs.push_back({*job, count});
  }
  return jobs;
}

// Enough for `times` the evictions that are expected.
Proposal allowing_evictions(const std::vector<JobAtRisk>& jobs, int times) {
  Proposal proposal = proposal_of({.kind = FixKind::raise_backoff_limit});
  for (const auto& [job, evictions] : jobs) {
    const std::int64_t needed = std::min<std::int64_t>(job.status.failed + evictions * times, 1'000'000);
    if (needed <= job.spec.backoff_limit.value_or(6)) continue;
    Job raised = job;
    raised.spec.backoff_limit = static_cast<std::int32_t>(needed);
    proposal.parts[0].objects.push_back(ref_to(job));
    proposal.changes.emplace_back(patching(job, std::move(raised)));
  }
  return proposal;
}

}  // namespace

void propose_backoff_limits(const StalledState& stalled, Proposals& out) {
  const auto is_by_its_limit = [](const Obstacle& obstacle) {
    const auto* failure = std::get_if<JobFails>(&obstacle);
    return failure != nullptr && failure->backoff_limit;
  };
  if (stalled.scenario.drained.empty() || std::ranges::none_of(stalled.forecast.obstacles, is_by_its_limit)) return;
  // A Job that no longer fails keeps its room, so preemption may begin only then.
  const auto variant = [first = jobs_at_risk(stalled, preempts_jobs(stalled.forecast)),
                        later = jobs_at_risk(stalled, true)](int degree) {
    return allowing_evictions(degree == 0 ? first : later, 1 + degree);
  };
  out.push_back(tunable(degrees_of_a_limit, variant));
}

}  // namespace why
