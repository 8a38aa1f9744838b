#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace why {

// kube-scheduler's default plugins that bear on a verdict, in its order.
enum class Plugin {
  scheduling_gates,
  node_unschedulable,
  node_name,
  taint_toleration,
  node_affinity,
  node_ports,
  node_resources_fit,
  volume_restrictions,
  ebs_limits,
  gce_pd_limits,
  node_volume_limits,
  azure_disk_limits,
  volume_binding,
  volume_zone,
  pod_topology_spread,
  inter_pod_affinity,
  dynamic_resources,
  default_preemption,
  balanced_allocation,
  image_locality,
  node_declared_features,
};

inline constexpr auto plugin_names = std::to_array<std::string_view>({
    "SchedulingGates",
    "NodeUnschedulable",
    "NodeName",
    "TaintToleration",
    "NodeAffinity",
    "NodePorts",
    "NodeResourcesFit",
    "VolumeRestrictions",
    "EBSLimits",
    "GCEPDLimits",
    "NodeVolumeLimits",
    "AzureDiskLimits",
    "VolumeBinding",
    "VolumeZone",
    "PodTopologySpread",
    "InterPodAffinity",
    "DynamicResources",
    "DefaultPreemption",
    "NodeResourcesBalancedAllocation",
    "ImageLocality",
    "NodeDeclaredFeatures",
});

constexpr std::string_view name_of(Plugin plugin) { return plugin_names.at(static_cast<std::size_t>(plugin)); }

}  // namespace why
