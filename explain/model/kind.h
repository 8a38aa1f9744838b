#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace why {

// The kinds of object that we read, in the order of `kinds` below.
enum class Kind {
  node,
  pod,
  namespace_,
  priority_class,
  runtime_class,
  budget,
  service,
  limit_range,
  quota,
  event,
  deployment,
  replica_set,
  stateful_set,
  daemon_set,
  job,
  replication_controller,
  volume_claim,
  volume,
  storage_class,
  csi_node,
  csi_driver,
  storage_capacity,
  volume_attachment,
  resource_claim,
  resource_claim_template,
  device_class,
  resource_slice,
};

struct KindInfo {
  Kind kind;
  std::string_view name;
  std::string_view api_version;
  std::string_view plural;
  std::string_view short_name;  // As kubectl accepts it in TYPE/NAME.
  bool namespaced;
};

inline constexpr std::array<KindInfo, 27> kinds{{
    {Kind::node, "Node", "v1", "nodes", "node", false},
    {Kind::pod, "Pod", "v1", "pods", "pod", true},
    {Kind::namespace_, "Namespace", "v1", "namespaces", "ns", false},
    {Kind::priority_class, "PriorityClass", "scheduling.k8s.io/v1", "priorityclasses", "priorityclass", false},
    {Kind::runtime_class, "RuntimeClass", "node.k8s.io/v1", "runtimeclasses", "runtimeclass", false},
    {Kind::budget, "PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", "pdb", true},
    {Kind::service, "Service", "v1", "services", "svc", true},
    {Kind::limit_range, "LimitRange", "v1", "limitranges", "limitrange", true},
    {Kind::quota, "ResourceQuota", "v1", "resourcequotas", "quota", true},
    {Kind::event, "Event", "v1", "events", "event", true},
    {Kind::deployment, "Deployment", "apps/v1", "deployments", "deploy", true},
    {Kind::replica_set, "ReplicaSet", "apps/v1", "replicasets", "rs", true},
    {Kind::stateful_set, "StatefulSet", "apps/v1", "statefulsets", "sts", true},
    {Kind::daemon_set, "DaemonSet", "apps/v1", "daemonsets", "ds", true},
    {Kind::job, "Job", "batch/v1", "jobs", "job", true},
    {Kind::replication_controller, "ReplicationController", "v1", "replicationcontrollers", "rc", true},
    {Kind::volume_claim, "PersistentVolumeClaim", "v1", "persistentvolumeclaims", "pvc", true},
    {Kind::volume, "PersistentVolume", "v1", "persistentvolumes", "pv", false},
    {Kind::storage_class, "StorageClass", "storage.k8s.io/v1", "storageclasses", "storageclass", false},
    {Kind::csi_node, "CSINode", "storage.k8s.io/v1", "csinodes", "csinode", false},
    {Kind::csi_driver, "CSIDriver", "storage.k8s.io/v1", "csidrivers", "csidriver", false},
    {Kind::storage_capacity, "CSIStorageCapacity", "storage.k8s.io/v1", "csistoragecapacities", "csistoragecapacity",
     true},
    {Kind::volume_attachment, "VolumeAttachment", "storage.k8s.io/v1", "volumeattachments", "volumeattachment", false},
    {Kind::resource_claim, "ResourceClaim", "resource.k8s.io/v1", "resourceclaims", "resourceclaim", true},
    {Kind::resource_claim_template, "ResourceClaimTemplate", "resource.k8s.io/v1", "resourceclaimtemplates",
     "resourceclaimtemplate", true},
    {Kind::device_class, "DeviceClass", "resource.k8s.io/v1", "deviceclasses", "deviceclass", false},
    {Kind::resource_slice, "ResourceSlice", "resource.k8s.io/v1", "resourceslices", "resourceslice", false},
}};

constexpr const KindInfo& info(Kind kind) { return kinds.at(static_cast<std::size_t>(kind)); }

// The kind that is spelled `name` in an object's `kind` field.
constexpr std::optional<Kind> kind_named(std::string_view name) {
  for (const KindInfo& entry : kinds) {
    if (entry.name == name) return entry.kind;
  }
  return std::nullopt;
}

}  // namespace why
