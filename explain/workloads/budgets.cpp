#include "explain/workloads/budgets.h"

#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// The replicas that the owners of these pods want. Nothing if some owner has no scale.
std::optional<int> expected_by_owners(const WhatIf& world, const Budget& budget, const std::vector<const Pod*>& pods,
                                      Doubts& doubts) {
  std::map<ObjectRef, int> scales;
  std::set<Symbol> seen;
  for (const Pod* pod : pods) {
    const OwnerReference* controller = pod->meta.controller();
    if (controller == nullptr || !seen.insert(controller->name).second) continue;
    if (pod->is_controlled_by(Kind::job) || pod->is_controlled_by(Kind::daemon_set)) return std::nullopt;
    const std::optional<ObjectRef> workload = workload_of(world, *pod);
    const Workload* owner = workload ? world.workload(*workload) : nullptr;
    const bool has_foreign_owner =
        owner != nullptr && workload->kind == Kind::replica_set && owner->meta.controller() != nullptr;
    if (owner != nullptr && !has_foreign_owner) {
      scales[*workload] = owner->replicas();
    } else if (budget.status.observed_generation > 0) {
      return budget.status.expected_pods;  // The controller can see what we cannot.
    } else if (is_bare(world, *pod)) {
      return std::nullopt;
    } else {
      const std::optional<Kind> kind = kind_named(top_owner(world, *pod)->kind);
      doubts.insert(kind ? Doubt{kind, {}} : Doubt{{}, fmt::format("the scale of a {}", controller->kind)});
      return static_cast<int>(pods.size());
    }
  }
  int expected = 0;
  for (const auto& entry : scales) expected += entry.second;
  return expected;
}

}  // namespace

std::vector<const Budget*> budgets_of(const WhatIf& world, const Pod& pod) {
  std::vector<const Budget*> budgets = world.list<Budget>(pod.meta.ns);
  std::erase_if(budgets, [&](const Budget* budget) { return !selects(budget->spec.selector, *pod.meta.labels); });
  return budgets;
}

BudgetCount count_budget(const WhatIf& world, const Budget& budget, Doubts& doubts) {
  const BudgetSpec& spec = budget.spec;
  std::vector<const Pod*> pods;
  if (spec.selector)
    world.for_each_matching(*spec.selector, budget.meta.ns, [&](const Pod& pod) { pods.push_back(&pod); });
  BudgetCount count;
  for (const Pod* pod : pods) count.healthy += pod->is_active() && pod->is_ready() ? 1 : 0;

  if (spec.min_available && spec.min_available->text.empty()) {
    count.expected = static_cast<int>(pods.size());
    count.desired = spec.min_available->number;
  } else if (spec.min_available || spec.max_unavailable) {
    const std::optional<int> expected = expected_by_owners(world, budget, pods, doubts);
    count.expected = expected.value_or(0);
    count.desired = spec.max_unavailable ? std::max(0, count.expected - spec.max_unavailable->of(count.expected, true))
                                         : spec.min_available->of(count.expected, true);
  }
  count.countable = count.expected > 0;
  count.allowed = count.countable ? std::max(0, count.healthy - count.desired) : 0;
  return count;
}

std::optional<Obstacle> eviction_obstacle(const WhatIf& world, const Pod& pod, Doubts& doubts) {
  if (pod.is_pending() || !pod.is_active()) return std::nullopt;
  if (!world.knows(Kind::budget, pod.meta.ns)) doubts.insert({Kind::budget, {}});
  std::vector<const Budget*> budgets = budgets_of(world, pod);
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
