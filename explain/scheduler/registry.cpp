#include "explain/scheduler/registry.h"

#include "explain/scheduler/plugins/plugins.h"

namespace why {

std::span<const Registration> registry() {
  static constexpr std::array<Registration, plugin_names.size()> plugins{{
      {Plugin::scheduling_gates, prepare_scheduling_gates},
      {Plugin::node_unschedulable, prepare_node_unschedulable},
      {Plugin::node_name},  // A pod without a node never fails it.
      {Plugin::taint_toleration, prepare_taint_toleration, score_taint_toleration, 3},
      {Plugin::node_affinity, prepare_node_affinity, score_node_affinity, 2},
      {Plugin::node_ports, prepare_node_ports},
      {Plugin::node_resources_fit, prepare_node_resources_fit, score_node_resources_fit, 1},
      {Plugin::volume_restrictions, prepare_volume_restrictions},
      {Plugin::ebs_limits, prepare_ebs_limits, nullptr, 0, &Behaviours::in_tree_limit_plugins},
      {Plugin::gce_pd_limits, prepare_gce_pd_limits, nullptr, 0, &Behaviours::in_tree_limit_plugins},
      {Plugin::node_volume_limits, prepare_node_volume_limits},
      {Plugin::azure_disk_limits, prepare_azure_disk_limits, nullptr, 0, &Behaviours::in_tree_limit_plugins},
      {Plugin::volume_binding, prepare_volume_binding, score_volume_binding, 1},
      {Plugin::volume_zone, prepare_volume_zone},
      {Plugin::pod_topology_spread, prepare_pod_topology_spread, score_pod_topology_spread, 2},
      {Plugin::inter_pod_affinity, prepare_inter_pod_affinity, score_inter_pod_affinity, 2},
      {Plugin::dynamic_resources, prepare_dynamic_resources, score_dynamic_resources, 2, &Behaviours::devices},
      {Plugin::default_preemption},  // See preemption.h.
      {Plugin::balanced_allocation, nullptr, score_balanced_allocation, 1},
      {Plugin::image_locality, nullptr, score_image_locality, 1},
      {Plugin::node_declared_features, prepare_node_declared_features, nullptr, 0, &Behaviours::declared_features},
  }};
  return plugins;
}

}  // namespace why
