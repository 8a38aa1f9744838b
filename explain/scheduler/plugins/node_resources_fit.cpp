#include <cmath>

#include "explain/model/names.h"
#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

bool is_ignored(Symbol resource, const PluginArgs& args) {
  if (!is_extended_resource(resource)) return false;
  const Symbol group = resource.view().substr(0, resource.view().find('/'));
  return std::ranges::count(args.ignored_resources, resource) > 0 || std::ranges::count(args.ignored_groups, group) > 0;
}

bool is_backed_by_devices(const Cycle& cycle, Symbol resource) {
  return cycle.behaviours.devices_back_extended_resources &&
         std::ranges::any_of(cycle.world.list<DeviceClass>(), [&](const DeviceClass* each) {
           return each->spec.extended_resource == resource ||
                  resource == fmt::format("deviceclass.resource.kubernetes.io/{}", each->meta.name);
         });
}

struct ResourceDemand {
  Symbol resource;
  std::int64_t amount = 0;
  std::optional<Unknown> if_node_has_none;
};

std::int64_t percent_of(std::int64_t part, std::int64_t whole) { return wrapping_multiply(part, 100) / whole; }

}  // namespace

Prepared prepare_node_resources_fit(const Cycle& cycle) {
  const Amounts& request = cycle.world.resident(cycle.pod).load->request;
  std::vector<ResourceDemand> demands{{names::cpu, request.cpu},
                                      {names::memory, request.memory},
                                      {names::ephemeral_storage, request.ephemeral_storage}};
  for (const auto& [resource, amount] : request.scalars) {
    if (is_ignored(resource, cycle.profile.args(Plugin::node_resources_fit))) continue;
    ResourceDemand& demand = demands.emplace_back(ResourceDemand{resource, amount});
    if (is_backed_by_devices(cycle, resource)) {
      demand.if_node_has_none = Unknown::of(Unmodelled::extended_resource_by_device_class, resource);
    } else if (cycle.behaviours.devices_back_extended_resources && is_extended_resource(resource) &&
               !cycle.world.knows(Kind::device_class)) {
      demand.if_node_has_none = Unknown{Kind::device_class, {}};
    }
  }
  std::erase_if(demands, [](const ResourceDemand& demand) { return demand.amount <= 0; });

  return {filter_from([demands = std::move(demands)](const NodeState& node, Findings& found) {
    const std::int64_t free_slots = node.allowed_pods - static_cast<std::int64_t>(node.residents.size());
    if (free_slots < 1) found.block(Shortage{names::pods, 1, free_slots, node.allowed_pods});
    for (const ResourceDemand& demand : demands) {
      const std::int64_t allocatable = node.allocatable.get(demand.resource);
      const std::int64_t free = wrapping_subtract(allocatable, node.requested.get(demand.resource));
      if (allocatable == 0 && demand.if_node_has_none) {
        found.unknowns.insert(*demand.if_node_has_none);
      } else if (demand.amount > free) {
        found.block(Shortage{demand.resource, demand.amount, free, allocatable});
      }
    }
  })};
}

std::int64_t shape_score(const std::vector<ShapePoint>& shape, std::int64_t utilization) {
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (utilization > shape[i].utilization) continue;
    const std::int64_t to = std::int64_t{10} * shape[i].score;
    if (i == 0) return to;
    const std::int64_t from = std::int64_t{10} * shape[i - 1].score;
    return from + (to - from) * (utilization - shape[i - 1].utilization) /
                      (std::int64_t{shape[i].utilization} - shape[i - 1].utilization);
  }
  return shape.empty() ? 0 : std::int64_t{10} * shape.back().score;
}

Scores score_node_resources_fit(const Cycle& cycle, Candidates nodes) {
  const ScoringStrategy& strategy = cycle.profile.args(Plugin::node_resources_fit).scoring;
  const std::vector<WeightedName> resources =
      strategy.resources.empty() ? std::vector<WeightedName>{{names::cpu, 1}, {names::memory, 1}} : strategy.resources;
  const bool by_ratio = strategy.type == "RequestedToCapacityRatio";
  const bool packs = strategy.type == "MostAllocated";
  RequestRules rules = cycle.world.rules();
  rules.pod_level = false;  // This scorer overlooks the incoming pod's own pod-level requests.
  rules.sidecars_score_as_init = false;
  const PodLoad load = load_of(cycle.pod, rules);

  return score_each(nodes, [&](const NodeState& node) -> std::int64_t {
    std::int64_t sum = 0;
    std::int64_t weights = 0;
    for (const auto& [resource, given_weight] : resources) {
      const std::int64_t allocatable = node.allocatable.get(resource);
      std::int64_t used = wrapping_add(node.requested.get(resource), load.request.get(resource));
      if (resource == names::cpu) {
        used = wrapping_add(node.nonzero_cpu, load.nonzero_cpu);
      } else if (resource == names::memory) {
        used = wrapping_add(node.nonzero_memory, load.nonzero_memory);
      } else if (is_scalar_resource(resource) && load.request.get(resource) == 0) {
        continue;
      }
      if (allocatable <= 0) continue;
      used = std::clamp<std::int64_t>(used, 0, allocatable);
      std::int64_t score = percent_of(by_ratio || packs ? used : allocatable - used, allocatable);
      if (by_ratio) score = shape_score(strategy.ratio.shape, score);
      if (by_ratio && score <= 0) continue;
      sum += score * std::max(given_weight, 1);
      weights += std::max(given_weight, 1);
    }
    if (weights == 0) return 0;
    return by_ratio ? std::llround(static_cast<double>(sum) / static_cast<double>(weights)) : sum / weights;
  });
}

}  // namespace why
