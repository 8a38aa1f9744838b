#include "explain/diagnosis/states/node_usage.h"

#include "explain/workloads/owners/ownership.h"

namespace why {

Shortage supply_on(const WhatIf& world, const Pod& pod, const NodeVerdict& node, Symbol resource) {
  for (const Blocker& blocker : node.blockers) {
    if (const auto* shortage = blocker.as<Shortage>(); shortage != nullptr && shortage->resource == resource)
      return *shortage;
  }
  const NodeState* state = world.node(node.node->meta.name);
  if (state == nullptr) return {.resource = resource};
  if (resource == names::pods) {
    return {.resource = resource,
            .wanted = 1,
            .free = state->allowed_pods - std::ssize(state->residents),
            .allocatable = state->allowed_pods};
  }
  const std::int64_t allocatable = state->allocatable.get(resource);
  return {.resource = resource,
          .wanted = world.resident(pod).load->request.get(resource),
          .free = wrapping_subtract(allocatable, state->requested.get(resource)),
          .allocatable = allocatable};
}

std::vector<Holder> holders_on(const WhatIf& world, const NodeState& node, Symbol resource, const Pod& pod) {
  std::map<std::tuple<ObjectRef, std::int64_t, bool, bool>, int> counts;
  const auto count = [&](const Resident& other) {
    const std::int64_t amount = other.load->request.get(resource);
    if (amount <= 0) return;
    const ObjectRef owner = owner_or_self(world, *other.pod);
    ++counts[{other.pod->is_mirror() ? ref_to(*other.pod) : owner, amount, other.pod->meta.terminating(),
              !other.pod->is_bound()}];
  };
  for (const Resident& other : node.residents) count(other);
  for (const Pod* other : node.nominees) {
    if (other != &pod && other->priority() >= pod.priority()) count(world.resident(*other));
  }
  std::vector<Holder> holders;
  for (const auto& [key, pods] : counts) {
    const auto& [owner, each, is_terminating, is_nominated] = key;
    holders.push_back(
        {.owner = owner, .pods = pods, .each = each, .is_terminating = is_terminating, .is_nominated = is_nominated});
  }
  std::ranges::stable_sort(holders, std::greater<>{},
                           [](const Holder& holder) { return wrapping_multiply(holder.each, holder.pods); });
  return holders;
}

bool is_selected_by_labels(const NodeVerdict& node) {
  return std::ranges::count(node.blockers, Plugin::node_affinity, &Blocker::plugin) == 0;
}

const Condition* condition_behind(const Node& node, const Taint& taint) {
  static const FlatMap<std::string_view> types{
      {"node.kubernetes.io/not-ready", "Ready"},
      {"node.kubernetes.io/unreachable", "Ready"},
      {"node.kubernetes.io/memory-pressure", "MemoryPressure"},
      {"node.kubernetes.io/disk-pressure", "DiskPressure"},
      {"node.kubernetes.io/pid-pressure", "PIDPressure"},
      {"node.kubernetes.io/network-unavailable", "NetworkUnavailable"},
  };
  const std::string_view* type = types.find(taint.key);
  const Condition* condition = type != nullptr ? find_condition(node.status.conditions, *type) : nullptr;
  if (condition == nullptr) return nullptr;
  const bool is_healthy = (condition->type == "Ready") == (condition->status == "True");
  return is_healthy ? nullptr : condition;
}

}  // namespace why
