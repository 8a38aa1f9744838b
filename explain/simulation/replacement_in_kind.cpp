#include "explain/simulation/replacement_in_kind.h"

#include "explain/autoscalers/pool_templates.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/simulation/pod_classes.h"

namespace why {
namespace {

bool is_like_its_successor(const WhatIf& world, const Node& node) {
  return !node.is_down() &&
         world.derived<PoolTemplates>().like(node).node.meta.labels.size() >= node.meta.labels.size();
}

// A Pending pod takes the new node first. That does no harm only if every pod that moves can preempt it.
bool may_lose_room_to_rivals(const Scenario& scenario, std::span<const Displacement* const> moves) {
  const WhatIf& world = scenario.world;
  std::int32_t lowest = std::numeric_limits<std::int32_t>::max();
  for (const Displacement* move : moves) {
    const Pod& pod = *move->replacement;
    lowest = std::min(
        lowest, pod.spec.preemption_policy == "Never" ? std::numeric_limits<std::int32_t>::min() : pod.priority());
  }
  return std::ranges::any_of(world.unbound_pods(), [&](const Pod* rival) {
    const auto suits = [&](Symbol name) {
      const Node& node = *world.node(name)->node;
      return selects_node(rival->spec, node) && tolerates_node(rival->spec, node);
    };
    return !(is_placeholder(*rival) && rival->priority() < lowest) && std::ranges::any_of(scenario.drained, suits);
  });
}

bool could_all_return(const Scheduler& scheduler, const WhatIf& world, std::span<const Displacement* const> moves) {
  std::optional<Pod> model;
  std::optional<Attempt> attempt;
  for (const Displacement* move : moves) {
    if (!model || !have_same_needs(world, *model, *move->replacement)) {
      attempt.reset();
      model.emplace(*move->replacement).spec.node_name = {};
      if (!model->spec.affinity->pod.required.empty() || !model->spec.resource_claims.empty() ||
          !world.node_classes().agree_on(model->spec))
        return false;
      attempt.emplace(scheduler.cycle_for(world, *model));
    }
    NodeState home = *world.node(move->pod->spec.node_name);
    home.remove(*move->pod);
    attempt->adjust(*move->pod, *home.node, -1);
    const bool fits = attempt->rejections().empty() && attempt->passes(home);
    attempt->adjust(*move->pod, *home.node, 1);
    const Resident before = world.resident(*move->pod);
    const Resident after = world.resident(*model);
    // The room that was free beside it counts only once.
    if (!fits || before.load->request != after.load->request) return false;
  }
  return true;
}

}  // namespace

bool is_replaced_in_kind(const Scheduler& scheduler, const Scenario& scenario, const Forecast& outcome,
                         std::int64_t& work) {
  const WhatIf& world = scenario.world;
  if (scenario.surge != 1 || outcome.restarted > 0) return false;
  std::vector<const Displacement*> moves;
  for (const Displacement& each : outcome.displaced) {
    const bool was_running = world.pod(each.pod->meta.ns, each.pod->meta.name) == each.pod;
    if (!was_running && is_placeholder(*each.pod)) continue;  // A rival that took a new node for a while.
    if (!was_running || each.cause != Disruption::drained || each.replacement == nullptr) return false;
    moves.push_back(&each);
  }
  std::ranges::sort(moves, {}, [](const Displacement* each) { return each->pod->number; });
  work += 5 * std::ssize(moves);
  return std::ranges::all_of(scenario.drained,
                             [&](Symbol name) { return is_like_its_successor(world, *world.node(name)->node); }) &&
         !may_lose_room_to_rivals(scenario, moves) && could_all_return(scheduler, world, moves);
}

}  // namespace why
