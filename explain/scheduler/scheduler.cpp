#include "explain/scheduler/scheduler.h"

#include "explain/scheduler/failure.h"
#include "explain/scheduler/faults.h"
#include "explain/scheduler/reasons.h"
#include "explain/scheduler/registry.h"

namespace why {
namespace {

void rank_feasible(const Cycle& cycle, Decision& decision) {
  std::vector<const NodeState*> states;
  std::vector<NodeVerdict*> verdicts;
  for (std::size_t i = 0; i < decision.nodes.size(); ++i) {
    if (!decision.nodes[i].fits) continue;
    states.push_back(&cycle.world.node_at(i));
    verdicts.push_back(&decision.nodes[i]);
  }
  std::int64_t top = 0;
  run_scorers(cycle, states, [&](std::size_t i, Plugin plugin, std::int64_t score) {
    verdicts[i]->scores.push_back({plugin, score});
    top = std::max(top, verdicts[i]->score += score);
  });
  for (const NodeVerdict* verdict : verdicts) {
    if (verdict->node->meta.name == cycle.pod.status.nominated_node) {
      decision.best_nodes = {verdict->node};
      return;
    }
    if (verdict->score == top) decision.best_nodes.push_back(verdict->node);
  }
}

// The plugins that narrowed the nodes share one set with those that have failed so far. So the reason for the nodes
// that were left out also names the plugin that failed on the nominated node, which is tried first.
void add_nominated_failure(const Pod& pod, std::vector<NodeVerdict>& nodes) {
  if (pod.status.nominated_node.empty()) return;
  const auto nominated = std::ranges::find(nodes, pod.status.nominated_node,
                                           [](const NodeVerdict& verdict) { return verdict.node->meta.name; });
  if (nominated == nodes.end() || nominated->blockers.empty()) return;
  const Plugin failed = nominated->blockers[0].plugin;
  for (NodeVerdict& verdict : nodes) {
    auto* left_out =
        verdict.blockers.empty() ? nullptr : std::get_if<ExcludedByPreFilter>(&verdict.blockers[0].evidence);
    if (left_out != nullptr && std::ranges::count(left_out->plugins, failed) == 0) left_out->plugins.push_back(failed);
  }
}

// Settles the decision, and returns true, if the scheduler would or might abandon the attempt with an error.
bool conclude_fault(const Attempt& attempt, bool may_abort, Decision& decision) {
  if (!decision.blockers.empty()) return false;
  std::optional<Blocker> fault = fault_in_narrowing(attempt);
  std::size_t feasible = 0;
  for (const NodeVerdict& verdict : decision.nodes) {
    if (verdict.fits && verdict.node->meta.name == attempt.cycle().pod.status.nominated_node) return false;
    feasible += verdict.fits ? 1 : 0;
    if (!fault && !verdict.blockers.empty() && verdict.blockers[0].as<SchedulerFault>() != nullptr) {
      fault = verdict.blockers[0];
    }
  }
  if (!fault) fault = fault_in_scoring(attempt.cycle(), feasible);
  if (!fault && !may_abort) return false;
  for (NodeVerdict& verdict : decision.nodes) verdict.fits = false;
  if (fault) {
    decision.outcome = Decision::Outcome::unschedulable;
    decision.message = fault->as<SchedulerFault>()->message.str();
    decision.blockers.push_back(*fault);
  }
  return true;
}

}  // namespace

Scheduler::Scheduler(Release release, const SchedulerConfiguration& configuration)
    : behaviours_(Behaviours::of(release)), profiles_(resolve_profiles(configuration, behaviours_)) {}

const Profile* Scheduler::profile_for(const Pod& pod) const {
  const auto profile = std::ranges::find(profiles_, pod.spec.scheduler_name, &Profile::scheduler_name);
  return profile != profiles_.end() ? &*profile : nullptr;
}

Cycle Scheduler::cycle_for(const WhatIf& world, const Pod& pod) const {
  const Profile* profile = profile_for(pod);
  return {world, pod, profile != nullptr ? *profile : profiles_.front(), behaviours_};
}

Decision Scheduler::decide(const WhatIf& world, const Pod& pod) const {
  Attempt attempt(cycle_for(world, pod));
  Decision decision;
  decision.blockers = attempt.holds();
  decision.blockers.insert(decision.blockers.end(), attempt.rejections().begin(), attempt.rejections().end());
  decision.unknowns = attempt.unknowns();

  bool any_fits = false;
  bool may_abort = false;
  bool any_might_fit = !world.knows(Kind::node) && decision.blockers.empty();
  decision.nodes.reserve(world.node_count());
  for (std::size_t i = 0; i < world.node_count(); ++i) {
    const NodeState& node = world.node_at(i);
    const Findings& found = attempt.check(node, Attempt::Depth::everything);
    NodeVerdict& verdict = decision.nodes.emplace_back(NodeVerdict{node.node, found.blockers});
    const bool is_nominated = node.name() == pod.status.nominated_node;  // Tried whatever the narrowing.
    if (const auto left_out = attempt.narrowed_out(node); left_out && !is_nominated) {
      verdict.blockers.insert(verdict.blockers.begin(), *left_out);
    }
    decision.unknowns.insert(found.unknowns.begin(), found.unknowns.end());
    if (!verdict.blockers.empty() || !decision.blockers.empty()) continue;
    may_abort = may_abort || std::ranges::any_of(found.unknowns, &Unknown::may_abort);
    verdict.fits = found.unknowns.empty() && attempt.unknowns().empty();
    (verdict.fits ? any_fits : any_might_fit) = true;
  }

  add_nominated_failure(pod, decision.nodes);
  if (conclude_fault(attempt, may_abort, decision)) return decision;
  if (!attempt.holds().empty()) {
    decision.outcome = Decision::Outcome::gated;
  } else if (any_fits) {
    decision.outcome = Decision::Outcome::fits;
    rank_feasible(attempt.cycle(), decision);
  } else if (!any_might_fit) {
    conclude_failure(attempt, decision);
  }
  return decision;
}

Placement Scheduler::place(const WhatIf& world, const Pod& pod, const PlacementOptions& options) const {
  return find_placement(cycle_for(world, pod), options);
}

void Scheduler::reserve(WhatIf& world, const Pod& pod, const Node& node) const {
  if (!world.resident(pod).holds_volumes && pod.spec.resource_claims.empty()) return;
  Attempt(cycle_for(world, pod)).reserve(*world.node(node.meta.name), world);
}

}  // namespace why
