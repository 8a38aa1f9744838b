#include "explain/triage/questions/shares.h"

#include "explain/workloads/owners/ownership.h"

namespace why {

Forecast share_of(const Forecast& all, const ObjectRef& ref) {
  const WorkloadOutcome& outcome = all.outcomes.at(ref);
  const bool is_idle = outcome.start == outcome.finish;
  Forecast share{.end = all.end,
                 .reached = outcome.reached,
                 .varies = all.varies,
                 .is_cut_short = all.is_cut_short,
                 .is_idle = is_idle,
                 .outcomes = {{ref, outcome}},
                 .start = outcome.start,
                 .finish = outcome.finish,
                 .fewest_ready = outcome.fewest_ready,
                 .placed = std::max(outcome.finish.updated - outcome.start.updated, 0),
                 .provisioned_classes = all.provisioned_classes,
                 .unknowns = all.unknowns};
  if (!is_idle) share.assumptions = all.assumptions;
  return share;
}

std::map<ObjectRef, Forecast> shares_that_end_short(const Forecast& all, const InScope& is_in_scope) {
  std::map<ObjectRef, Forecast> shares;
  for (const auto& [ref, outcome] : all.outcomes) {
    if (outcome.reached || !is_in_scope(ref)) continue;
    Forecast& share = shares.emplace(ref, share_of(all, ref)).first->second;
    std::ranges::copy_if(pods_of(all.end, ref), std::back_inserter(share.unschedulable_pods),
                         [](const Pod* pod) { return pod->is_active() && !pod->is_bound(); });
  }
  for (const Displacement& each : all.displaced) {
    const ObjectRef owner = owner_or_self(all.end, *each.pod);
    if (owner == ref_to(*each.pod) && is_in_scope(owner))
      shares.emplace(owner, Forecast{.end = all.end, .start = {.desired = 1}, .finish = {.desired = 1}});
    if (const auto share = shares.find(owner); share != shares.end()) share->second.displaced.push_back(each);
  }
  for (const Obstacle& obstacle : all.obstacles) {
    const Pod* pod = pod_behind(obstacle);
    const auto share = pod != nullptr ? shares.find(owner_or_self(all.end, *pod)) : shares.end();
    if (share != shares.end()) share->second.obstacles.push_back(obstacle);
  }
  return shares;
}

const Pod* pod_behind(const Obstacle& obstacle) {
  return std::visit(
      [](const auto& e) -> const Pod* {
        if constexpr (requires { e.pod; }) return e.pod;
        return nullptr;
      },
      obstacle);
}

std::size_t most_diagnosed_shares(const WhatIf& world) {
  return std::clamp<std::size_t>(20'000 / std::max<std::size_t>(world.node_count(), 1), 20, 200);
}

}  // namespace why
