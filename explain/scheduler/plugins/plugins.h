#pragma once

#include "explain/scheduler/scheduler.h"

// The default plugins. Each `prepare_` mirrors the PreEnqueue, PreFilter and Filter of the plugin that it is named
// for, and each `score_` its PreScore, Score and NormalizeScore, as of v1.34 unless a Behaviour says otherwise.
namespace why {

Prepared prepare_scheduling_gates(const Cycle& cycle);
Prepared prepare_node_unschedulable(const Cycle& cycle);
Prepared prepare_taint_toleration(const Cycle& cycle);
Prepared prepare_node_affinity(const Cycle& cycle);
Prepared prepare_node_ports(const Cycle& cycle);
Prepared prepare_node_resources_fit(const Cycle& cycle);
Prepared prepare_volume_restrictions(const Cycle& cycle);
Prepared prepare_ebs_limits(const Cycle& cycle);
Prepared prepare_gce_pd_limits(const Cycle& cycle);
Prepared prepare_node_volume_limits(const Cycle& cycle);
Prepared prepare_azure_disk_limits(const Cycle& cycle);
Prepared prepare_volume_binding(const Cycle& cycle);
Prepared prepare_volume_zone(const Cycle& cycle);
Prepared prepare_pod_topology_spread(const Cycle& cycle);
Prepared prepare_inter_pod_affinity(const Cycle& cycle);
Prepared prepare_dynamic_resources(const Cycle& cycle);
Prepared prepare_node_declared_features(const Cycle& cycle);

Scores score_taint_toleration(const Cycle& cycle, Candidates nodes);
Scores score_node_affinity(const Cycle& cycle, Candidates nodes);
Scores score_node_resources_fit(const Cycle& cycle, Candidates nodes);
Scores score_volume_binding(const Cycle& cycle, Candidates nodes);
Scores score_pod_topology_spread(const Cycle& cycle, Candidates nodes);
Scores score_inter_pod_affinity(const Cycle& cycle, Candidates nodes);
Scores score_dynamic_resources(const Cycle& cycle, Candidates nodes);
Scores score_balanced_allocation(const Cycle& cycle, Candidates nodes);
Scores score_image_locality(const Cycle& cycle, Candidates nodes);

// What DynamicResources adds to a failure's message; may be empty. `rejected` tells that no Filter ran.
std::string dynamic_resources_post_filter(const Cycle& cycle, std::span<const NodeVerdict> nodes, bool rejected);

// Rules that other plugins and the controllers share.

// The pod's `nodeSelector` and required node affinity.
bool selects_node(const PodSpec& spec, const Node& node);
bool tolerates_node(const PodSpec& spec, const Node& node);
// The host ports that count in this release.
std::vector<const ContainerPort*> host_ports(const Pod& pod, const Behaviours& behaviours);
// The height, 0 to 100, of a line through `shape` at `utilization`.
std::int64_t shape_score(const std::vector<ShapePoint>& shape, std::int64_t utilization);

}  // namespace why
