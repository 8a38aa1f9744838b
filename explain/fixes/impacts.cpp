#include "explain/fixes/impacts.h"

#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

// More pods than this are counted by workload.
constexpr std::size_t most_pods_named = 6;

// A hostPath that is not one of the node's own sockets, devices, logs or settings.
bool holds_data_on_the_node(const Volume& volume) {
  if (!volume.source->host_path) return false;
  static constexpr auto system_paths = std::to_array<std::string_view>(
      {"/dev/", "/etc/", "/lib/", "/proc/", "/run/", "/sys/", "/usr/", "/var/log/", "/var/run/", "/var/lib/kubelet/"});
  const std::string path = volume.source->host_path->path.str() + "/";
  return std::ranges::none_of(system_paths, [&](std::string_view start) { return path.starts_with(start); });
}

// Nothing for a pod that the question itself displaces and that runs again, or that the fix is meant to replace.
std::optional<Impact::Kind> impact_on(const Displacement& each) {
  const bool is_replaced_on_purpose = each.is_of_a_subject && each.cause == Disruption::deleted;
  const bool drains_well = each.cause == Disruption::drained && each.runs_again();
  if (is_replaced_on_purpose || drains_well || each.cause == Disruption::node_lost) return std::nullopt;
  if (each.is_tied_to_its_node) return Impact::Kind::pods_wait_for_their_node;
  if (!each.runs_again()) return each.is_replaced ? Impact::Kind::pods_evicted_to_pending : Impact::Kind::pods_lost;
  return each.new_node() == each.pod->spec.node_name ? Impact::Kind::pods_restarted : impact_of_moving(*each.pod);
}

// Notes the pods that the fix evicts, and returns their workloads.
std::set<ObjectRef> note_displaced_pods(const Forecast& outcome, std::vector<Impact>& impacts) {
  std::map<Impact::Kind, std::vector<const Pod*>> by_impact;
  for (const Displacement& each : outcome.displaced) {
    if (const std::optional<Impact::Kind> kind = impact_on(each)) by_impact[*kind].push_back(each.pod);
  }
  std::set<ObjectRef> workloads;
  for (const auto& [kind, pods] : by_impact) {
    for (const auto& [object, count] : count_pods(outcome.end, pods))
      impacts.push_back({.kind = kind, .object = object, .count = count});
    for (const Pod* pod : pods) workloads.insert(owner_or_self(outcome.end, *pod));
  }
  return workloads;
}

// Notes the workloads that have fewer ready pods on the way, or more Pending ones in the end.
void note_workloads(const Scenario& scenario, const Forecast& outcome, const std::set<ObjectRef>& displaced,
                    std::vector<Impact>& impacts) {
  for (const auto& [ref, own] : outcome.outcomes) {
    const int more_pending = own.finish.waiting - (own.is_subject ? 0 : own.start.waiting);
    if (more_pending > 0 && !displaced.contains(ref))
      impacts.push_back({.kind = Impact::Kind::pods_left_pending, .object = ref, .count = more_pending});

    const bool drops = own.fewest_ready < std::min(own.start.ready, own.finish.desired);
    const bool goes_down = drops && own.is_subject && own.fewest_ready == 0;
    // A drain takes pods away with or without the fix, and Fix::fewest_ready tells of the workload that is helped.
    const bool is_bystander = scenario.drained.empty() && ref != scenario.workload;
    if (goes_down || (drops && is_bystander && !traits_of(ref).runs_to_completion)) {
      impacts.push_back(
          {.kind = Impact::Kind::fewer_ready, .object = ref, .count = own.fewest_ready, .total = own.finish.desired});
    }
  }
}

void note_capacity(const Script& script, const Forecast& outcome, std::vector<Impact>& impacts) {
  if (outcome.rivals_placed > 0)
    impacts.push_back({.kind = Impact::Kind::other_pods_scheduled, .count = outcome.rivals_placed});
  if (std::ranges::any_of(script, [](const Action& action) { return std::holds_alternative<ChangePool>(action); }))
    return;
  for (const auto& [pool, count] : outcome.autoscaled)
    impacts.push_back({.kind = Impact::Kind::autoscaler_adds_nodes, .subject = pool, .count = count});
}

}  // namespace

std::vector<Impact> impacts_of(const Scenario& scenario, const Script& script, const Forecast& outcome) {
  std::vector<Impact> impacts;
  const std::set<ObjectRef> displaced = note_displaced_pods(outcome, impacts);
  if (scenario.lost.empty()) note_workloads(scenario, outcome, displaced, impacts);
  note_capacity(script, outcome, impacts);
  return impacts;
}

Impact::Kind impact_of_moving(const Pod& pod) {
  const auto is_empty_dir = [](const Volume& volume) { return volume.source->empty_dir.has_value(); };
  if (std::ranges::any_of(pod.spec.volumes, holds_data_on_the_node)) return Impact::Kind::pods_leave_host_path;
  if (controller_traits_of(pod).runs_to_completion) return Impact::Kind::pods_lose_work;
  return std::ranges::any_of(pod.spec.volumes, is_empty_dir) ? Impact::Kind::pods_lose_empty_dir
                                                             : Impact::Kind::pods_restarted;
}

std::map<ObjectRef, std::int64_t> count_pods(const WhatIf& world, const std::vector<const Pod*>& pods) {
  std::map<ObjectRef, std::int64_t> counts;
  for (const Pod* pod : pods) {
    const bool is_named = pods.size() <= most_pods_named && !is_simulated(*pod);
    ++counts[is_named ? ref_to(*pod) : owner_or_self(world, *pod)];
  }
  return counts;
}

}  // namespace why
