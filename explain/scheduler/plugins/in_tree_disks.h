#pragma once

#include "explain/scheduler/framework.h"

// Cloud disks from before CSI, and how they map to the drivers that now serve them.
namespace why {

struct InTreeKind {
  std::string_view plugin;    // Also its name as a provisioner.
  std::string_view driver;    // The CSI driver that replaced it.
  std::string_view zone_key;  // That driver's topology key; empty if the translation leaves topology alone.
};

inline constexpr InTreeKind ebs_disks{"kubernetes.io/aws-ebs", "ebs.csi.aws.com", "topology.ebs.csi.aws.com/zone"};
inline constexpr InTreeKind gce_disks{"kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "topology.gke.io/zone"};
inline constexpr InTreeKind azure_disks{"kubernetes.io/azure-disk", "disk.csi.azure.com", ""};
inline constexpr InTreeKind cinder_disks{"kubernetes.io/cinder", "cinder.csi.openstack.org",
                                         "topology.cinder.csi.openstack.org/zone"};
inline constexpr InTreeKind portworx_disks{"kubernetes.io/portworx-volume", "pxd.portworx.com", ""};

struct InTreeDisk {
  const InTreeKind* kind = nullptr;  // Null if the source is not an in-tree disk.
  Symbol id;
};

// Of a pod's inline volume or of a PersistentVolume.
template <class Source>
InTreeDisk in_tree_disk(const Source& source) {
  if (source.ebs) return {&ebs_disks, source.ebs->id};
  if (source.gce) return {&gce_disks, source.gce->id};
  if (source.azure) return {&azure_disks, source.azure->name};
  if (source.cinder) return {&cinder_disks, source.cinder->id};
  if (source.portworx) return {&portworx_disks, source.portworx->id};
  return {};
}

// Null if the provisioner is not an in-tree plugin.
const InTreeKind* in_tree_provisioner(Symbol provisioner);

// Whether the node's kubelet says that it has handed this kind of disk to CSI.
bool lists_as_migrated(const CsiNode* csi_node, const InTreeKind& kind);

// The node affinity of an in-tree volume once it is translated to CSI.
std::optional<NodeSelector> translated_affinity(const PersistentVolume& volume, const InTreeKind& kind);

}  // namespace why
