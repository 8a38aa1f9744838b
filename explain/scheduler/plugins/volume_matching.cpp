#include "explain/scheduler/plugins/volume_matching.h"

#include "explain/model/names.h"

namespace why {

bool is_kept_for(const PersistentVolume& volume, const VolumeClaim& claim) {
  const std::optional<ObjectReference>& kept = volume.spec.claim;
  return kept && kept->ns == claim.meta.ns && kept->name == claim.meta.name &&
         (kept->uid.empty() || kept->uid == claim.meta.uid);
}

bool could_bind(const VolumeClaim& claim, const PersistentVolume& volume, const Behaviours& behaviours) {
  const bool same_mode = (claim.spec.volume_mode == "Block") == (volume.spec.volume_mode == "Block");
  if (volume.class_name() != claim.class_name() || volume.size() < claim.size() || !same_mode) return false;
  if (behaviours.attributes_class_must_match && volume.spec.attributes_class != claim.spec.attributes_class)
    return false;
  if (volume.meta.terminating()) return false;
  if (volume.spec.claim) return is_kept_for(volume, claim);
  const auto is_offered = [&](Symbol mode) { return std::ranges::count(volume.spec.access_modes, mode) > 0; };
  return volume.status.phase == "Available" && std::ranges::all_of(claim.spec.access_modes, is_offered) &&
         (!claim.spec.selector || claim.spec.selector->matches(*volume.meta.labels));
}

bool is_reachable(const PersistentVolume& volume, const Node& node) {
  const std::optional<NodeSelector>& required = volume.spec.node_affinity->required;
  return !required || required->matches(*node.meta.labels, {});
}

bool topology_allows(const StorageClass& storage_class, const Node& node) {
  const auto is_met = [&](const TopologyValues& test) {
    return Requirement{test.key, names::in, test.values}.matches(*node.meta.labels);
  };
  return storage_class.allowed_topologies.empty() ||
         std::ranges::any_of(storage_class.allowed_topologies, [&](const TopologyTerm& term) {
           return !term.expressions.empty() && std::ranges::all_of(term.expressions, is_met);
         });
}

void bind_claim(WhatIf& world, VolumeClaim claim, PersistentVolume volume) {
  volume.spec.claim = ObjectReference{"PersistentVolumeClaim", claim.meta.ns, claim.meta.name, claim.meta.uid};
  volume.status.phase = claim.status.phase = "Bound";
  claim.spec.volume_name = volume.meta.name;
  claim.meta.annotations.edit()["pv.kubernetes.io/bind-completed"] = "yes";
  world.put(std::move(claim));
  world.put(std::move(volume));
}

PersistentVolume provisioned_volume(const WhatIf& world, const VolumeClaim& claim, const StorageClass& storage_class,
                                    const Node* node) {
  PersistentVolume volume;
  volume.meta.name = fmt::format("new-volume-for-{}-{}", claim.meta.ns, claim.meta.name);
  volume.spec.capacity[names::storage] = claim.size();
  volume.spec.access_modes = claim.spec.access_modes;
  volume.spec.storage_class = storage_class.meta.name;
  volume.spec.source.csi = CsiVolume{storage_class.provisioner, volume.meta.name};

  NodeSelector reach;
  if (node == nullptr) {
    for (const TopologyTerm& allowed : storage_class.allowed_topologies) {
      NodeSelectorTerm& term = reach.terms.emplace_back();
      for (const TopologyValues& test : allowed.expressions)
        term.match_expressions.push_back({test.key, names::in, test.values});
    }
  } else {
    std::vector<Symbol> keys{names::zone};  // A guess for a driver that has not registered: most disks are zonal.
    if (const auto* csi_node = world.find<CsiNode>({}, node->meta.name)) {
      for (const CsiNodeDriver& driver : csi_node->spec.drivers) {
        if (driver.name == storage_class.provisioner) keys = driver.topology_keys;
      }
    }
    NodeSelectorTerm term;
    for (const Symbol key : keys) {
      if (const Symbol* value = node->label(key)) term.match_expressions.push_back({key, names::in, {*value}});
    }
    if (!term.match_expressions.empty()) reach.terms.push_back(std::move(term));
  }
  if (!reach.terms.empty()) volume.spec.node_affinity = VolumeNodeAffinity{std::move(reach)};
  return volume;
}

}  // namespace why
