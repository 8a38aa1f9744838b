#include "explain/simulation/drain.h"

#include "explain/workloads/budgets.h"

namespace why {

bool stays_through_drain(const Pod& pod) { return pod.is_controlled_by(Kind::daemon_set) || pod.is_mirror(); }

Drain::Drain(SimulatedCluster& stage, const std::vector<Symbol>& nodes) : stage_(stage) {
  WhatIf& world = stage.world();
  if (!world.knows(Kind::pod)) stage.result().doubts.insert({Kind::pod, {}});
  std::vector<const Pod*> pods;
  for (const Symbol name : nodes) {
    stage.set_cordon(name, true);
    for (const Resident& resident : world.node(name)->residents) {
      if (!stays_through_drain(*resident.pod)) pods.push_back(resident.pod);
    }
  }
  std::sort(pods.begin(), pods.end(), ByName{});
  if (stage.order().evicts_in_reverse) std::reverse(pods.begin(), pods.end());
  if (pods.size() > 1) stage.note_choice();

  std::set<const Budget*> budgets;
  for (const Pod* pod : pods) {
    listed_.emplace(ref_to(*pod), pod->meta.uid);
    if (pod->meta.controller() == nullptr) {
      unmanaged_.emplace_back(UnmanagedPod{pod});
    } else {
      remaining_.push_back(ref_to(*pod));
    }
    for (const Budget* budget : budgets_of(world, *pod)) budgets.insert(budget);
  }
  // A budget recovers when its other pods get a node or become ready.
  for (const Budget* budget : world.list<Budget>()) {
    if (!budgets.contains(budget) || !budget->spec.selector) continue;
    std::vector<const Pod*> covered;
    world.for_each_matching(*budget->spec.selector, budget->meta.ns, [&](const Pod& pod) { covered.push_back(&pod); });
    for (const Pod* pod : covered) {
      if (world.contains(*pod) && std::ranges::count(nodes, pod->spec.node_name) == 0) stage.adopt(*pod);
    }
  }
}

bool Drain::act() {
  return std::erase_if(remaining_, [&](const ObjectRef& ref) {
           const Pod* pod = listed_pod(ref);
           if (pod == nullptr) return true;
           stage_.result().evaluations += 20;
           if (eviction_obstacle(stage_.world(), *pod, stage_.result().doubts)) return false;
           stage_.evict(*pod, Displacement::Cause::drained);
           return true;
         }) > 0;
}

const Pod* Drain::listed_pod(const ObjectRef& ref) const {
  const Pod* pod = stage_.world().pod(ref.ns, ref.name);
  return pod != nullptr && pod->meta.uid == listed_.at(ref) ? pod : nullptr;
}

std::vector<Obstacle> Drain::obstacles() const {
  std::vector<Obstacle> found = unmanaged_;
  for (const auto& entry : listed_) {
    const Pod* pod = listed_pod(entry.first);
    if (pod == nullptr || pod->meta.controller() == nullptr) continue;
    if (pod->meta.terminating()) found.emplace_back(StuckTerminating{pod});
    std::optional<Obstacle> obstacle = eviction_obstacle(stage_.world(), *pod, stage_.result().doubts);
    if (!obstacle) continue;
    const auto* exhausted = std::get_if<BudgetExhausted>(&*obstacle);
    const auto same = std::ranges::find_if(found, [&](const Obstacle& other) {
      const auto* earlier = std::get_if<BudgetExhausted>(&other);
      return exhausted != nullptr && earlier != nullptr && earlier->budget == exhausted->budget;
    });
    if (same != found.end()) {
      std::get<BudgetExhausted>(*same).pods.push_back(pod);
    } else {
      found.push_back(std::move(*obstacle));
    }
  }
  return found;
}

}  // namespace why
