#include "explain/scheduler/preemption.h"

#include <limits>

namespace why {
namespace {

// A pod that has not started counts as starting now.
std::int64_t start_of(const Pod& pod) {
  return pod.status.start_time.is_set() ? pod.status.start_time.seconds : std::numeric_limits<std::int64_t>::max();
}

std::pair<std::int64_t, std::int64_t> importance_rank(const Pod& pod) {
  return {-std::int64_t{pod.priority()}, start_of(pod)};
}

bool is_more_important(const Pod* left, const Pod* right) {
  const auto left_rank = importance_rank(*left);
  const auto right_rank = importance_rank(*right);
  return left_rank != right_rank ? left_rank < right_rank : ByName{}(left, right);
}

// Charges `pod` to its budgets, and returns whether that overdraws one.
bool violates_pdb(const Cycle& cycle, const Pod& pod, std::map<const Pdb*, int>& charged) {
  if (pod.meta.labels.empty()) return false;
  bool overdrawn = false;
  for (const Pdb* pdb : cycle.world.list<Pdb>(pod.meta.ns)) {
    const std::optional<LabelSelector>& selector = pdb->spec.selector;
    if (!selector || selector->empty() || !selector->matches(*pod.meta.labels)) continue;
    if (pdb->status.disrupted_pods.contains(pod.meta.name)) continue;
    overdrawn = ++charged[pdb] > pdb->status.disruptions_allowed || overdrawn;
    if (overdrawn && cycle.behaviours.first_exhausted_pdb_ends_charging) break;
  }
  return overdrawn;
}

// The scheduler shifts priorities so that each victim adds to their sum.
std::int64_t weight_of(std::int32_t priority) { return std::int64_t{priority} + (std::int64_t{1} << 31); }

struct Need {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;

  bool covers(const Need& other) const { return cpu >= other.cpu && memory >= other.memory; }
};

std::int64_t fewest_of(std::int64_t each, std::int64_t wanted) {
  return each > 0 && wanted > 0 ? 1 + (wanted - 1) / each : 0;
}

// The victims reach up to the first priority at which they free enough. `lower` is in ascending order of priority.
std::optional<PreemptionHarm> least_harm_among(std::span<const Resident* const> lower, const Need& need) {
  Need freed;
  Need largest;
  std::size_t end = 0;
  for (; end < lower.size(); ++end) {
    const Resident& next = *lower[end];
    if (end > 0 && next.priority > lower[end - 1]->priority && freed.covers(need)) break;
    freed = {wrapping_add(freed.cpu, next.cpu), wrapping_add(freed.memory, next.memory)};
    largest = {std::max(largest.cpu, next.cpu), std::max(largest.memory, next.memory)};
  }
  if (end == 0 || !freed.covers(need)) return std::nullopt;

  const std::int32_t top = lower[end - 1]->priority;
  std::int64_t latest = lower[end - 1]->started;
  std::optional<std::int64_t> latest_that_covers;
  for (const Resident* each : lower.first(end)) {
    if (each->priority != top) continue;
    latest = std::max(latest, each->started);
    if (Need{each->cpu, each->memory}.covers(need))
      latest_that_covers = std::max(latest_that_covers.value_or(each->started), each->started);
  }
  if (latest_that_covers) return PreemptionHarm(0, top, weight_of(top), 1, -*latest_that_covers);
  const auto victims = static_cast<std::size_t>(
      std::max({std::int64_t{2}, fewest_of(largest.cpu, need.cpu), fewest_of(largest.memory, need.memory)}));
  std::int64_t sum = weight_of(top);
  for (const Resident* each : lower.first(std::min(victims, end) - 1)) sum += weight_of(each->priority);
  return PreemptionHarm(0, top, sum, victims, -latest);
}

}  // namespace

PreemptionHarm harm_of(const Preemption& candidate) {
  std::int64_t priority_sum = 0;
  std::pair<std::int64_t, std::int64_t> most_important = importance_rank(*candidate.victims.front());
  for (const Pod* victim : candidate.victims) {
    priority_sum += weight_of(victim->priority());
    most_important = std::min(most_important, importance_rank(*victim));
  }
  return {candidate.pdb_violations, candidate.victims.front()->priority(), priority_sum, candidate.victims.size(),
          -most_important.second};
}

std::optional<PreemptionHarm> least_possible_harm(const Cycle& cycle, const NodeState& node, const Amounts& request) {
  const auto lacking = [&](std::int64_t Amounts::*resource) -> std::int64_t {
    if (request.*resource <= 0) return 0;
    std::int64_t amount = wrapping_subtract(request.*resource, node.free(resource));
    for (const Pod* nominee : node.nominees) {
      if (goes_before(*nominee, cycle))
        amount = wrapping_add(amount, cycle.world.resident(*nominee).load->request.*resource);
    }
    return std::max<std::int64_t>(amount, 0);
  };
  const Need need{.cpu = lacking(&Amounts::cpu), .memory = lacking(&Amounts::memory)};
  std::vector<const Resident*> lower;
  lower.reserve(node.residents.size());
  for (const Resident& other : node.residents) {
    if (other.priority < cycle.pod.priority()) lower.push_back(&other);
  }
  if (!std::ranges::is_sorted(lower, {}, &Resident::priority)) std::ranges::sort(lower, {}, &Resident::priority);
  return least_harm_among(lower, need);
}

Ineligible preemption_ineligibility(const Cycle& cycle, bool nominated_node_is_resolvable) {
  if (cycle.pod.spec.preemption_policy == "Never") return Ineligible::policy_never;
  const NodeState* nominated = cycle.world.node(cycle.pod.status.nominated_node);
  if (nominated == nullptr || !nominated_node_is_resolvable) return Ineligible::no;
  const auto is_leaving_victim = [&](const Resident& other) {
    const Condition* target = find_condition(other.pod->status.conditions, "DisruptionTarget");
    return other.priority < cycle.pod.priority() && other.pod->meta.terminating() && target != nullptr &&
           target->status == "True" && target->reason == "PreemptionByScheduler";
  };
  return std::ranges::any_of(nominated->residents, is_leaving_victim) ? Ineligible::victims_still_terminating
                                                                      : Ineligible::no;
}

DryRun dry_run(Attempt& attempt, const NodeState& node) {
  const Cycle& cycle = attempt.cycle();
  std::vector<Resident> lower;
  lower.reserve(node.residents.size());
  for (const Resident& other : node.residents) {
    if (other.priority < cycle.pod.priority()) lower.push_back(other);
  }
  if (lower.empty()) return {};

  NodeState trial = node;
  const auto take_off = [&](const Resident& other) {
    trial.remove(*other.pod);
    attempt.adjust(*other.pod, *node.node, -1);
  };
  std::for_each(lower.rbegin(), lower.rend(), take_off);
  if (const Findings& found = attempt.check(trial, Attempt::Depth::first_failure); !found.blockers.empty()) {
    DryRun failure{std::nullopt, found.blockers};
    for (const Resident& other : lower) attempt.adjust(*other.pod, *node.node, 1);
    return failure;
  }

  Preemption result{node.node};
  result.unknowns = attempt.check(trial, Attempt::Depth::first_failure).unknowns;
  std::sort(lower.begin(), lower.end(), [](const Resident& left, const Resident& right) {
    if (left.priority != right.priority) return left.priority > right.priority;
    return left.started != right.started ? left.started < right.started : ByName{}(left.pod, right.pod);
  });
  std::map<const Pdb*, int> charged;
  std::vector<Resident> violating;
  std::vector<Resident> others;
  others.reserve(lower.size());
  for (const Resident& other : lower) (violates_pdb(cycle, *other.pod, charged) ? violating : others).push_back(other);

  std::vector<std::pair<std::int32_t, std::int64_t>> taken;  // The priority and the start of each victim.
  for (const std::vector<Resident>* group : {&violating, &others}) {
    for (const Resident& other : *group) {
      trial.add(other);
      attempt.adjust(*other.pod, *node.node, 1);
      if (attempt.passes(trial)) continue;
      take_off(other);
      result.victims.push_back(other.pod);
      taken.emplace_back(other.priority, other.started);
      result.pdb_violations += group == &violating ? 1 : 0;
    }
  }
  for (const Pod* victim : result.victims) attempt.adjust(*victim, *node.node, 1);
  if (result.victims.empty()) return {};

  // A pod that was spared only because it sorts ahead of its equal might have been taken instead.
  result.arbitrary = std::ranges::any_of(trial.residents, [&](const Resident& spared) {
    return std::ranges::count(taken, std::pair(spared.priority, spared.started)) > 0;
  });
  if (!cycle.behaviours.victims_keep_reprieve_order) {
    std::sort(result.victims.begin(), result.victims.end(), is_more_important);
  }
  return {std::move(result), {}};
}

std::size_t wanted_candidates(const Profile& profile, std::size_t resolvable_nodes) {
  const PluginArgs& args = profile.args(Plugin::default_preemption);
  const auto percentage = static_cast<std::size_t>(std::max(args.min_candidate_percentage.value_or(10), 0));
  const auto at_least = static_cast<std::size_t>(std::max(args.min_candidates.value_or(100), 1));
  return std::min(resolvable_nodes, std::max(at_least, resolvable_nodes * percentage / 100));
}

Preemption best_preemption(const Cycle& cycle, std::vector<Preemption> candidates, std::size_t resolvable_nodes) {
  std::vector<PreemptionHarm> harms;
  harms.reserve(candidates.size());
  for (const Preemption& candidate : candidates) harms.push_back(harm_of(candidate));
  const auto least = std::min_element(harms.begin(), harms.end());
  Preemption best = std::move(candidates[static_cast<std::size_t>(least - harms.begin())]);
  best.arbitrary = best.arbitrary || std::count(harms.begin(), harms.end(), *least) > 1 ||
                   candidates.size() > wanted_candidates(cycle.profile, resolvable_nodes);
  return best;
}

}  // namespace why
