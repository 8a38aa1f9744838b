#include "explain/triage/questions/drains.h"

#include "explain/autoscalers/pools.h"
#include "explain/simulation/disruption_blocks.h"
#include "explain/simulation/drain.h"
#include "explain/triage/in_parallel.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/pdbs.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

// A survey plays further blocked drains in one order of events only.
constexpr std::size_t most_drains_in_every_order = 20;

DrainFacts::Verdict drain_verdict(const Assessment& assessment) {
  using enum DrainFacts::Verdict;
  if (assessment.stuck != true) return assessment.stuck ? clean : unknown;
  return assessment.is_drain_blocked() ? blocked : strands;
}

// Whether its pods are meant to keep running, so that having none is downtime.
bool is_a_service(const WhatIf& world, const ObjectRef& workload) {
  const auto runs_once = [](const Pod* pod) { return pod->spec.restart_policy == "Never"; };
  return !traits_of(workload).runs_to_completion && std::ranges::none_of(pods_of(world, workload), runs_once);
}

DrainFacts drain_facts(const Setup& setup, const Assessment& assessment) {
  const Scenario& scenario = assessment.scenario;
  const Forecast& forecast = assessment.forecast;
  DrainFacts facts{.nodes = scenario.drained, .verdict = drain_verdict(assessment)};
  const auto is_empty_dir = [](const Volume& volume) { return volume.source->empty_dir.has_value(); };
  for (const Symbol name : facts.nodes) {
    for (const Resident& resident : setup.world.node(name)->residents) {
      if (stays_through_drain(*resident.pod, setup.scheduler.behaviours())) {
        ++facts.staying;
      } else if (std::ranges::any_of(resident.pod->spec.volumes, is_empty_dir)) {
        facts.scratch.push_back(resident.pod);
      }
    }
  }
  for (const auto& [ref, outcome] : forecast.outcomes) {
    if (!assessment.is_overruled && outcome.start.ready > 0 && outcome.fewest_ready == 0 &&
        is_a_service(setup.world, ref))
      facts.outages.push_back(ref);
  }
  if (scenario.surge) {
    facts.upgrade = {.surge = *scenario.surge,
                     .order = forecast.node_order.empty() ? facts.nodes : forecast.node_order,
                     .order_matters = forecast.node_order_matters,
                     .cloud = cloud_of(*setup.world.node(facts.nodes[0])->node)};
  } else {
    const std::set<Symbol> drained(facts.nodes.begin(), facts.nodes.end());
    std::ranges::copy_if(forecast.displaced, std::back_inserter(facts.returns),
                         [&](const Displacement& each) { return drained.contains(each.new_node()); });
  }
  return facts;
}

Entry drain_entry(const Setup& setup, Assessment assessment) {
  const DrainFacts facts = drain_facts(setup, assessment);
  Entry entry{.ref = {Kind::node, {}, facts.nodes[0]}, .assessment = std::move(assessment), .facts = facts};
  if (facts.returns.empty() || !entry.assessment.ends_well()) return entry;
  Scenario stays_empty = entry.assessment.scenario;
  stays_empty.nodes_must_stay_empty = true;
  entry.parts.push_back({.ref = entry.ref, .assessment = assess(setup, std::move(stays_empty)), .facts = facts});
  return entry;
}

// Whether all that a drain would evict is terminating or cannot be evicted, and some of it is in the survey's scope.
bool has_only_held_pods(const Setup& setup, const Node& node) {
  bool is_in_scope = false;
  for (const Resident& resident : setup.world.node(node.meta.name)->residents) {
    const Pod& pod = *resident.pod;
    if (stays_through_drain(pod, setup.scheduler.behaviours())) continue;
    Unknowns ignored;
    if (!pod.meta.terminating() && !eviction_obstacle(setup.world, pod, ignored)) return false;
    is_in_scope = is_in_scope || setup.is_in_scope(pod.meta.ns);
  }
  return is_in_scope;
}

// Karpenter drains a node that it deletes without a cordon.
bool may_have_a_blocked_drain(const Setup& setup, const Node& node) {
  if (node.is_down()) return false;
  const std::vector<DisruptionBlocked> blocks = blocks_on_deletion(setup.world, *setup.world.node(node.meta.name));
  const auto is_in_scope = [&](const DisruptionBlocked& block) { return setup.is_in_scope(block.pod->meta.ns); };
  return std::ranges::any_of(blocks, is_in_scope) || (node.spec.unschedulable && has_only_held_pods(setup, node));
}

}  // namespace

Entry ask_about_drain(const Setup& setup, const std::vector<Symbol>& nodes) {
  Scenario scenario{.world = setup.world, .goal = Goal::drain_clean, .drained = nodes, .surge = setup.question.surge};
  return drain_entry(setup, assess(setup, std::move(scenario)));
}

Answer ask_about_each_drain(const Setup& setup) {
  Answer answer{.is_survey = true};
  std::vector<std::optional<Entry>> troubled(setup.world.node_count());
  in_parallel(setup, troubled.size(), [&](const Setup& own, std::size_t i) {
    Entry entry = ask_about_drain(own, {own.world.node_at(i).name()});
    if (entry.stuck() != false) troubled[i] = std::move(entry);
  });
  for (std::optional<Entry>& entry : troubled) {
    if (entry) answer.entries.push_back(std::move(*entry));
  }
  return answer;
}

std::vector<Entry> blocked_drains_under_way(const Setup& setup) {
  std::vector<Entry> entries;
  for (const Node* node : setup.world.cluster().all<Node>()) {
    if (!may_have_a_blocked_drain(setup, *node)) continue;
    Scenario scenario{.world = setup.world, .goal = Goal::drain_clean, .drained = {node->meta.name}};
    Forecast forecast =
        simulate(setup.scheduler, scenario, entries.size() < most_drains_in_every_order ? Orders::all : Orders::one);
    if (forecast.drain_finished) continue;
    Entry& entry = entries.emplace_back(drain_entry(setup, assess(setup, std::move(scenario), std::move(forecast))));
    std::get<DrainFacts>(entry.facts).has_begun = true;
  }
  return entries;
}

}  // namespace why
