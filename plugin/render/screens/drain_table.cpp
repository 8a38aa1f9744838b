#include "plugin/render/screens/drain_table.h"

#include "explain/workloads/owners/ownership.h"
#include "plugin/render/wording/object_names.h"
#include "plugin/render/wording/obstacle_phrases.h"
#include "plugin/render/wording/prose.h"

namespace why {
namespace {

struct DrainedPod {
  const Pod* pod = nullptr;
  Cell outcome;
};

std::vector<const Pod*> pods_held_by(const Obstacle& obstacle) {
  if (const auto* pdb = std::get_if<PdbExhausted>(&obstacle)) return pdb->pods;
  if (std::holds_alternative<Refusal>(obstacle)) return {};
  return std::visit(
      [](const auto& each) -> std::vector<const Pod*> {
        if constexpr (requires { each.pod; }) return {each.pod};
        return {};
      },
      obstacle);
}

// The ComponentDown that keeps the pod's replacement from running; null if there is none.
const Obstacle* component_needed_by(const Pod& pod, const Assessment& assessment) {
  for (const Obstacle& obstacle : assessment.obstacles) {
    const auto* down = std::get_if<ComponentDown>(&obstacle);
    if (down != nullptr && std::ranges::count(down->affects, owner_or_self(assessment.scenario.world, pod)) > 0)
      return &obstacle;
  }
  return nullptr;
}

Blocks drained_pods_table(const Page& page, const WhatIf& world, const std::vector<DrainedPod>& pods, bool has_nodes,
                          std::size_t most) {
  Grid grid{.columns = {page.column("POD", Column::Squeeze::clip), {"OUTCOME", Column::Squeeze::wrap}}};
  if (has_nodes) grid.columns.insert(grid.columns.begin() + 1, page.column("NODE", Column::Squeeze::drop));
  for (const DrainedPod& each : first_of(pods, most)) {
    std::vector<Cell>& row = grid.rows.emplace_back(1, Cell{show_any_pod(world, *each.pod, {})});
    if (has_nodes) row.push_back({show_node(world, each.pod->spec.node_name)});
    row.push_back(each.outcome);
  }
  Blocks blocks{BlankLine{}, std::move(grid)};
  if (pods.size() > most)
    blocks.emplace_back(faint(counted(static_cast<std::int64_t>(pods.size() - most), "more pod") + " with -o wide."));
  return blocks;
}

}  // namespace

void add_drain_table(Page& page, const DrainFacts& drain, const Assessment& assessment) {
  const WhatIf& world = assessment.forecast.end;
  std::vector<DrainedPod> pods;
  std::unordered_set<const Pod*> listed_pods;
  for (const Obstacle& obstacle : assessment.obstacles) {
    const Cell outcome{.text = phrase_of(obstacle, world).label, .tone = Tone::bad};
    for (const Pod* pod : pods_held_by(obstacle)) {
      if (pod == nullptr) continue;
      const bool is_affected = is_simulated(*pod) || std::ranges::count(drain.nodes, pod->spec.node_name) > 0;
      if (is_affected && listed_pods.insert(pod).second) pods.push_back({pod, outcome});
    }
  }
  std::int64_t moved = 0;
  for (const Displacement& each : assessment.forecast.displaced) {
    if (!listed_pods.insert(each.pod).second) continue;
    if (const Obstacle* down = component_needed_by(*each.pod, assessment)) {
      pods.push_back({each.pod, {.text = phrase_of(*down, world).label, .tone = Tone::bad}});
      continue;
    }
    const bool is_preempted = each.cause == Disruption::preempted;
    const bool comes_back = each.new_node() == each.pod->spec.node_name && !drain.upgrade;
    if (each.runs_again() && !is_preempted && !comes_back && !page.is_wide) {
      if (!is_simulated(*each.pod)) ++moved;
      continue;
    }
    pods.push_back({each.pod,
                    {.text = (is_preempted ? "is preempted, and " : "") + what_becomes_of(each, world),
                     .tone = each.runs_again() ? Tone::plain : Tone::bad}});
  }
  std::stable_partition(pods.begin(), pods.end(),
                        [](const DrainedPod& each) { return each.outcome.tone == Tone::bad; });

  const auto table = [&](std::size_t most) {
    return drained_pods_table(page, world, pods, drain.nodes.size() > 1, most);
  };
  if (!pods.empty())
    page.add({.priority = Priority::evidence, .blocks = table(page.is_wide ? pods.size() : 10), .shorter = table(3)});
  std::vector<std::string> counts;
  if (moved > 0)
    counts.push_back(fmt::format("{} {} elsewhere.", counted(moved, pods.empty() ? "pod" : "other pod"),
                                 agreeing(moved, "runs again", "run again")));
  if (drain.staying > 0)
    counts.push_back(fmt::format("{} {} not evicted.", counted(drain.staying, "DaemonSet or static pod"),
                                 agreeing(drain.staying, "is", "are")));
  if (!counts.empty()) page.remark(fmt::to_string(fmt::join(counts, " ")));
}

}  // namespace why
