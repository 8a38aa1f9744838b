#include "explain/triage/questions/losses.h"

#include "explain/fixes/large_search.h"
#include "explain/model/names.h"
#include "explain/simulation/independent_parts.h"
#include "explain/triage/in_parallel.h"
#include "explain/triage/questions/shares.h"
#include "explain/triage/questions/workloads.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

constexpr std::size_t many_losses = 50;
constexpr std::int64_t work_of_closer_looks = 40'000'000;
constexpr std::size_t most_harmless_losses_kept = 10;
constexpr std::size_t most_losses_to_fix = 3;
constexpr std::size_t many_pods_lost = 1000;  // Then only the worst loss gets fixes.

struct Scope {
  const Setup& setup;
  std::set<ObjectRef> named;
  bool is_everything = false;

  bool contains(const ObjectRef& ref) const {
    const Workload* workload = setup.world.workload(ref);
    const std::optional<LabelSelector>& wanted = setup.question.selector;
    if (wanted && workload != nullptr && !wanted->matches(*workload->spec.pod_template.meta.labels)) return false;
    return is_everything ? setup.is_in_scope(ref.ns) : named.contains(ref);
  }
};

// A workload or bare pod that ends short.
struct Casualty {
  ObjectRef ref;
  Forecast share;
  NodePart part;
};

struct Loss {
  Entry entry;
  std::vector<Casualty> casualties;  // The most harmed comes first.
};

// An HPA, a ReplicaSet or a pod stands for the workload that replaces the lost pods.
std::set<ObjectRef> workloads_behind(const Setup& setup, const std::set<ObjectRef>& targets, Answer& answer) {
  const WhatIf& world = setup.world;
  std::set<ObjectRef> workloads;
  for (const ObjectRef& ref : targets) {
    if (ref.kind == Kind::pod) {
      workloads.insert(owner_or_self(world, *world.cluster().find<Pod>(ref.ns, ref.name)));
    } else if (ref.kind != Kind::hpa) {
      workloads.insert(parent_of(world, ref).value_or(ref));
    } else if (const auto sized = target_of(setup, *world.find<Hpa>(ref.ns, ref.name), answer)) {
      workloads.insert(*sized);
    }
  }
  return workloads;
}

// A bare key stands for each of its values in turn.
std::map<std::string, std::vector<Symbol>> nodes_to_lose(const WhatIf& world, const LabelSelector& selector) {
  const std::vector<Requirement>& tests = selector.match_expressions;
  const bool is_bare_key = selector.match_labels.empty() && tests.size() == 1 && tests[0].op == names::exists;
  std::map<std::string, std::vector<Symbol>> losses;
  for (const Node* node : world.cluster().all<Node>()) {
    if (!selector.matches(*node->meta.labels)) continue;
    losses[is_bare_key ? fmt::format("{}={}", tests[0].key, *node->label(tests[0].key)) : selector.str()].push_back(
        node->meta.name);
  }
  return losses;
}

// Where only workloads outside the scope end short, it is still open whether those within recover in every order.
Forecast forecast_for_scope(const Scheduler& scheduler, Scenario scenario, const InScope& is_in_scope) {
  Forecast forecast = simulate(scheduler, scenario);
  if (forecast.reached || !shares_that_end_short(forecast, is_in_scope).empty()) return forecast;
  for (const auto& [ref, outcome] : forecast.outcomes) {
    if (is_in_scope(ref) && outcome.start.bound >= outcome.start.desired) scenario.subjects[ref] = {};
  }
  if (!scenario.subjects.empty()) return simulate(scheduler, scenario);
  forecast.reached = true;
  forecast.varies = forecast.has_untried_orders = false;
  return forecast;
}

// One of many losses is first played roughly. If that ends well without a margin, it is played as if it were the only
// one; once `work_left` is spent on that, it stays unknown.
Forecast forecast_within(std::int64_t& work_left, const Scheduler& scheduler, Scenario scenario,
                         const InScope& is_in_scope) {
  Forecast forecast = forecast_for_scope(scheduler, scenario, is_in_scope);
  if (!scenario.is_one_of_many || !forecast.has_untried_orders || work_left <= 0 ||
      !shares_that_end_short(forecast, is_in_scope).empty())
    return forecast;
  scenario.is_one_of_many = false;
  forecast = forecast_for_scope(scheduler, std::move(scenario), is_in_scope);
  work_left -= forecast.work;
  return forecast;
}

// Those that lose a node. A small loss is played whole.
std::vector<NodePart> parts_to_play(const Scheduler& scheduler, const Scenario& scenario) {
  if (!is_large_disruption(scenario)) return {{}};
  std::vector<NodePart> parts = independent_parts(scheduler, scenario.world);
  if (parts.size() == 1) return {{}};
  std::erase_if(parts, [&](const NodePart& part) {
    return std::ranges::none_of(scenario.lost, [&](Symbol name) { return part->contains(name); });
  });
  return parts;
}

Loss judge_loss(const Scope& scope, LossFacts facts, bool is_one_of_many, std::int64_t& work_left) {
  const Setup& setup = scope.setup;
  const InScope is_in_scope = [&](const ObjectRef& ref) { return scope.contains(ref); };
  Scenario scenario{.world = setup.world, .lost = facts.nodes, .is_one_of_many = is_one_of_many};
  std::vector<Forecast> forecasts;
  std::vector<Casualty> casualties;
  for (const NodePart& part : parts_to_play(setup.scheduler, scenario)) {
    scenario.part = part;
    Forecast& own = forecasts.emplace_back(forecast_within(work_left, setup.scheduler, scenario, is_in_scope));
    std::map<ObjectRef, Forecast> shares = shares_that_end_short(own, is_in_scope);
    own.reached = shares.empty();
    for (auto& [ref, share] : shares) casualties.push_back({ref, std::move(share), part});
  }
  scenario.part = {};
  std::ranges::stable_sort(casualties, {}, [](const Casualty& each) {
    return std::pair(static_cast<double>(each.share.finish.ready) / std::max(each.share.start.desired, 1), each.ref);
  });

  Forecast forecast = joined(forecasts);
  for (const auto& [ref, outcome] : forecast.outcomes) {
    if (outcome.reached && outcome.fewest_ready < outcome.start.ready && scope.contains(ref)) ++facts.recovering;
  }
  // The casualties have the obstacles that are about their pods.
  std::erase_if(forecast.obstacles, [](const Obstacle& each) { return pod_behind(each) != nullptr; });
  Assessment assessment = assess(setup, std::move(scenario), std::move(forecast),
                                 {.held = SharedList<PodDiagnosis>(), .is_in_scope = is_in_scope});
  const ObjectRef ref{Kind::node, {}, facts.nodes[0]};
  return {.entry = {.ref = ref, .assessment = std::move(assessment), .facts = std::move(facts)},
          .casualties = std::move(casualties)};
}

// Among many losses no pod is shown of one that leaves none short, and its world takes memory.
void forget_pods(const Setup& setup, Loss& loss) {
  Forecast& forecast = loss.entry.assessment.forecast;
  if (!loss.casualties.empty() || !loss.entry.assessment.obstacles.empty()) return;
  if (loss.entry.stuck() == false || forecast.has_untried_orders)
    forecast = {.end = setup.world, .reached = true, .has_untried_orders = forecast.has_untried_orders};
}

auto harm_of_loss(const Loss& loss) {
  std::int64_t outages = 0;
  std::int64_t missing = 0;
  for (const Casualty& each : loss.casualties) {
    outages += each.share.finish.ready == 0 ? 1 : 0;
    missing += each.share.start.desired - each.share.finish.ready;
  }
  return std::tuple(outages, loss.casualties.size(), missing, loss.entry.stuck() != false);
}

Entry casualty_entry(const Setup& setup, const Entry& loss, Casualty casualty, bool is_diagnosed) {
  const ObjectRef& ref = casualty.ref;
  Scenario scenario{.world = setup.world, .lost = loss.assessment.scenario.lost, .part = casualty.part};
  Given given;
  if (!is_diagnosed) given.held.emplace();
  if (!casualty.share.outcomes.contains(ref))
    return {.ref = ref,
            .assessment = assess(setup, scenario, std::move(casualty.share)),
            .facts = PodFacts{},
            .wants_remedies = false};
  scenario.workload = ref;
  scenario.subjects[ref] = {};
  return workload_entry(setup, assess(setup, std::move(scenario), std::move(casualty.share), std::move(given)));
}

std::vector<Loss> judge_each(const Scope& scope, const std::vector<LossFacts>& candidates) {
  std::vector<std::optional<Loss>> judged(candidates.size());
  std::vector<std::int64_t> work_left(lane_count, scaled_to(scope.setup.world, work_of_closer_looks / lane_count));
  in_parallel(scope.setup, candidates.size(), [&](const Setup& setup, std::size_t i) {
    Loss& loss = judged[i].emplace(judge_loss({setup, scope.named, scope.is_everything}, candidates[i],
                                              candidates.size() > many_losses, work_left[i % lane_count]));
    if (i >= most_harmless_losses_kept) forget_pods(setup, loss);
  });
  std::vector<Loss> losses;
  for (std::optional<Loss>& loss : judged) losses.push_back(std::move(*loss));
  return losses;
}

}  // namespace

void ask_about_losses(const Setup& setup, const std::set<ObjectRef>& targets, Answer& answer) {
  const Scope scope{setup, workloads_behind(setup, targets, answer), targets.empty()};
  std::vector<LossFacts> candidates;
  for (auto& [selector, nodes] : nodes_to_lose(setup.world, *setup.question.lose))
    candidates.push_back({.selector = selector, .nodes = std::move(nodes)});
  if (candidates.empty()) answer.note_unjudged(notice::NothingToLose{*setup.question.lose});

  std::vector<Loss> losses = judge_each(scope, candidates);
  std::ranges::stable_sort(losses, std::greater<>{}, harm_of_loss);

  std::size_t diagnosed = 0;
  for (Loss& loss : losses) {
    const bool is_huge = loss.entry.assessment.forecast.displaced.size() > many_pods_lost;
    loss.entry.wants_remedies = answer.entries.size() < (is_huge ? 1 : most_losses_to_fix);
    // The worst casualty of each part is diagnosed at least, since a part has fixes of its own.
    std::set<const void*> parts;
    for (Casualty& each : loss.casualties) {
      const bool is_first = each.part.is_set() && parts.insert(each.part.identity()).second;
      const bool is_diagnosed = ++diagnosed <= most_diagnosed_shares(setup.world) || is_first;
      loss.entry.parts.push_back(casualty_entry(setup, loss.entry, std::move(each), is_diagnosed));
    }
    answer.entries.push_back(std::move(loss.entry));
  }
}

}  // namespace why
