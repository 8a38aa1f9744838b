#include "explain/workloads/budgets.h"

#include <limits>
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// Counts the replicas that the owners of these pods want, or notes the pod that makes that impossible.
void count_owners(const WhatIf& world, const Budget& budget, const std::vector<const Pod*>& pods, BudgetCount& count,
                  Doubts& doubts) {
  std::map<ObjectRef, std::int64_t> scales;
  std::set<Symbol> seen;
  std::optional<ObjectRef> unseen;
  for (const Pod* pod : pods) {
    const std::optional<ObjectRef> direct =
        pod->meta.controller() != nullptr && seen.insert(pod->meta.controller()->name).second ? controller_of(pod->meta)
                                                                                              : std::nullopt;
    if (!direct) continue;
    if (direct->kind == Kind::job || direct->kind == Kind::daemon_set || is_bare(world, *pod)) {
      count.uncountable_pod = pod;
      return;
    }
    // A ReplicaSet under anything but a Deployment counts by its own size.
    const std::optional<ObjectRef> workload = workload_of(world, *pod);
    if (workload) {
      const ObjectRef scaled = workload->kind == Kind::rollout ? *direct : *workload;
      scales[scaled] = world.workload(scaled)->replicas();
    } else {
      unseen = direct;
    }
  }
  std::int64_t expected = 0;
  for (const auto& entry : scales) expected += entry.second;
  if (unseen && budget.status.observed_generation > 0) {
    expected = budget.status.expected_pods;  // The controller can see what we cannot.
  } else if (unseen) {
    doubts.insert(unseen->custom.empty()
                      ? Doubt{world.workload(*unseen) != nullptr ? Kind::deployment : unseen->kind, {}}
                      : Doubt{{}, fmt::format("the scale of a {}", unseen->kind_name())});
    expected = std::ssize(pods);
  }
  count.expected = static_cast<int>(std::min<std::int64_t>(expected, std::numeric_limits<int>::max()));
}

// The controller looks at finished pods too, which a WhatIf leaves out.
std::vector<const Pod*> selected_by(const WhatIf& world, const Budget& budget) {
  std::vector<const Pod*> pods;
  if (!budget.spec.selector) return pods;
  world.for_each_matching(*budget.spec.selector, budget.meta.ns, [&](const Pod& pod) { pods.push_back(&pod); });
  for (const Pod* pod : world.finished_pods_in(budget.meta.ns)) {
    if (budget.spec.selector->matches(*pod->meta.labels)) pods.push_back(pod);
  }
  return pods;
}

// Whether the status of a budget, as it was read, allows nothing although its pods, as they were read, would.
bool is_held_by_status(const WhatIf& world, const Budget& budget, const std::vector<const Pod*>& pods,
                       const BudgetCount& count) {
  const BudgetStatus& status = budget.status;
  if (world.cluster().find<Budget>(budget.meta.ns, budget.meta.name) != &budget) return false;
  if (failed_sync(budget) != nullptr) return true;
  if (status.observed_generation == 0) return false;
  if (status.observed_generation < budget.meta.generation) return true;
  if (status.disruptions_allowed > 0) return false;
  // Once one of its pods changes, the controller counts again.
  return count.allowed > 0 && std::ranges::all_of(pods, [&](const Pod* pod) {
           return world.cluster().find<Pod>(pod->meta.ns, pod->meta.name) == pod;
         });
}

}  // namespace

const Condition* failed_sync(const Budget& budget) {
  const Condition* allowed = find_condition(budget.status.conditions, "DisruptionAllowed");
  return allowed != nullptr && allowed->reason == "SyncFailed" ? allowed : nullptr;
}

std::vector<const Budget*> budgets_of(const WhatIf& world, const Pod& pod) {
  std::vector<const Budget*> budgets = world.list<Budget>(pod.meta.ns);
  std::erase_if(budgets, [&](const Budget* budget) { return !selects(budget->spec.selector, *pod.meta.labels); });
  return budgets;
}

BudgetCount count_budget(const WhatIf& world, const Budget& budget, Doubts& doubts) {
  const BudgetSpec& spec = budget.spec;
  const std::vector<const Pod*> pods = selected_by(world, budget);
  BudgetCount count;
  for (const Pod* pod : pods) count.healthy += pod->is_active() && pod->is_ready() ? 1 : 0;
  Doubts own_doubts;
  if (spec.min_available && spec.min_available->text.empty()) {
    count.expected = static_cast<int>(pods.size());
    count.desired = spec.min_available->number;
  } else if (spec.min_available || spec.max_unavailable) {
    count_owners(world, budget, pods, count, own_doubts);
    count.desired = spec.max_unavailable ? std::max(0, count.expected - spec.max_unavailable->of(count.expected, true))
                                         : spec.min_available->of(count.expected, true);
  }
  count.countable = count.expected > 0;
  count.allowed = count.countable ? std::max(0, count.healthy - count.desired) : 0;
  count.by_status = count.uncountable_pod == nullptr && is_held_by_status(world, budget, pods, count);
  if (count.by_status) {
    count.allowed = 0;
    count.countable = failed_sync(budget) == nullptr;
  } else {
    doubts.merge(own_doubts);
  }
  return count;
}

std::optional<Obstacle> eviction_obstacle(const WhatIf& world, const Pod& pod, std::vector<const Budget*> budgets,
                                          Doubts& doubts) {
  if (pod.is_pending() || !pod.is_active()) return std::nullopt;
  if (!world.knows(Kind::budget, pod.meta.ns)) doubts.insert({Kind::budget, {}});
  if (budgets.empty()) return std::nullopt;
  if (budgets.size() > 1) return OverlappingBudgets{&pod, std::move(budgets)};
  const Budget& budget = *budgets[0];
  const BudgetCount count = count_budget(world, budget, doubts);
  const bool spares_unready =
      budget.spec.unhealthy_policy != "AlwaysAllow" && (count.healthy < count.desired || count.desired == 0);
  if (count.allowed > 0 || (!pod.is_ready() && !spares_unready)) return std::nullopt;
  return BudgetExhausted{&budget, {&pod}, count};
}

}  // namespace why
