#include "explain/fixes/headroom.h"

#include "explain/simulation/margin.h"
#include "explain/simulation/pod_classes.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

bool was_placed(const Pod& pod) {
  return pod.meta.simulated && !is_placeholder(pod) && !controller_traits_of(pod).one_pod_per_node;
}

std::int64_t nodes_for_headroom_of(std::int64_t Amounts::*resource, const Forecast& outcome, const NodeState& model) {
  std::int64_t largest = 0;
  std::int64_t wanted = 0;
  for (const Pod* pod : outcome.unschedulable_pods) {
    const std::int64_t request = outcome.end.resident(*pod).load->request.*resource;
    largest = std::max(largest, request);
    wanted = wrapping_add(wanted, request);
  }
  std::vector<std::int64_t> free;
  std::vector<std::int64_t> taken;
  for (const Symbol name : outcome.landed) {
    const NodeState* node = outcome.end.node(name);
    if (node == nullptr || node->node->is_down() || node->node->spec.unschedulable) continue;
    free.push_back(node->free(resource));
    taken.push_back(0);
    for (const Resident& each : node->residents) {
      if (!was_placed(*each.pod)) continue;
      largest = std::max(largest, each.load->request.*resource);
      taken.back() = wrapping_add(taken.back(), each.load->request.*resource);
    }
  }
  const std::int64_t size = model.allocatable.*resource;
  if (free.size() <= many_nodes || largest >= size / 2) return 0;
  std::sort(free.begin(), free.end(), std::greater<>{});
  // A node's level cannot rise by more than was put on it.
  const std::int64_t rise = std::max<std::int64_t>(wrapping_subtract(largest, free[many_nodes]), 0);
  for (const std::int64_t each : taken) wanted = wrapping_add(wanted, std::min(rise, each));
  return wanted > 0 ? 1 + wanted / (size - largest) : 0;
}

}  // namespace

int nodes_for_headroom(const Forecast& outcome) {
  const NodeState* model = outcome.new_nodes.empty() ? nullptr : outcome.end.node(outcome.new_nodes[0]->meta.name);
  if (model == nullptr) return 0;
  const std::int64_t nodes = std::max(nodes_for_headroom_of(&Amounts::cpu, outcome, *model),
                                      nodes_for_headroom_of(&Amounts::memory, outcome, *model));
  return static_cast<int>(std::min<std::int64_t>(nodes, std::ssize(outcome.landed)));
}

}  // namespace why
