#include "explain/workloads/claims.h"

#include "explain/admission/admission.h"
#include "explain/admission/limit_ranges.h"
#include "explain/admission/quota.h"
#include "explain/model/names.h"
#include "explain/scheduler/plugins/volume_matching.h"

namespace why {

bool offers_modes(const PersistentVolume& volume, const Pvc& claim) {
  return std::ranges::all_of(claim.spec.access_modes,
                             [&](Symbol mode) { return std::ranges::count(volume.spec.access_modes, mode) > 0; });
}

std::optional<VolumeLacksAccessMode> misfit_reservation(const WhatIf& world, const Behaviours& behaviours,
                                                        const Pod& pod) {
  for (const Volume& volume : pod.spec.volumes) {
    const Symbol name = pod.pvc_of(volume);
    const auto* claim = name.empty() ? nullptr : world.find<Pvc>(pod.meta.ns, name);
    if (claim == nullptr || !claim->spec.volume_name.empty()) continue;
    for (const PersistentVolume* kept : world.list<PersistentVolume>()) {
      if (is_kept_for(*kept, *claim) && could_bind(*claim, *kept, behaviours) && !offers_modes(*kept, *claim))
        return VolumeLacksAccessMode{.pvc = claim, .volume = kept};
    }
  }
  return std::nullopt;
}

HeldVolume held_volume(const WhatIf& world, const Pod& pod) {
  for (const Volume& volume : pod.spec.volumes) {
    const Symbol name = volume.source->pvc ? volume.source->pvc->claim_name : Symbol();
    // A StatefulSet's claim is named after the one pod that uses it.
    const bool is_shared = !name.empty() && !name.view().ends_with(pod.meta.name.view());
    const auto* claim = is_shared ? world.find<Pvc>(pod.meta.ns, name) : nullptr;
    const auto* bound = claim != nullptr ? world.find<PersistentVolume>({}, claim->spec.volume_name) : nullptr;
    if (bound == nullptr || bound->spec.source == PersistentVolumeSource{}) continue;  // Nothing attaches it.
    const auto* driver = bound->spec.source.csi ? world.find<CsiDriver>({}, bound->spec.source.csi->driver) : nullptr;
    const auto is_for_many = [](Symbol mode) { return mode.view().ends_with("Many"); };
    if (std::ranges::any_of(bound->spec.access_modes, is_for_many) ||
        (driver != nullptr && driver->spec.attach_required == false))
      continue;
    for (const Pod* other : world.pods_in(pod.meta.ns)) {
      const auto mounts_it = [&](const Volume& each) { return other->pvc_of(each) == name; };
      if (other->is_bound() && other->spec.node_name != pod.spec.node_name && !other->is_pending() &&
          std::ranges::any_of(other->spec.volumes, mounts_it)) {
        return {.volume = &volume, .pv = bound, .holder = other};
      }
    }
  }
  return {};
}

bool has_local_volume(const WhatIf& world, const Pod& pod) {
  const auto names_one_node = [](const NodeSelectorTerm& term) {
    return std::ranges::any_of(term.match_expressions, [](const Requirement& test) {
      return test.key == names::hostname && test.op == names::in && test.values.size() == 1;
    });
  };
  return std::ranges::any_of(pod.spec.volumes, [&](const Volume& volume) {
    const auto* claim = world.find<Pvc>(pod.meta.ns, pod.pvc_of(volume));
    const auto* bound = claim != nullptr ? world.find<PersistentVolume>({}, claim->spec.volume_name) : nullptr;
    if (bound == nullptr || !bound->spec.node_affinity->required) return false;
    const std::vector<NodeSelectorTerm>& terms = bound->spec.node_affinity->required->terms;
    return terms.size() == 1 && names_one_node(terms[0]);
  });
}

bool submit_pvc(WhatIf& world, const Behaviours& behaviours, Pvc claim) {
  admit_pvc(world, claim);
  const auto* storage_class = world.find<StorageClass>({}, claim.class_name());
  const bool waits = storage_class != nullptr && storage_class->waits_for_consumer() && claim.spec.volume_name.empty();
  const PersistentVolume* smallest = nullptr;
  if (!waits) {
    for (const PersistentVolume* volume : world.list<PersistentVolume>()) {
      const bool is_wanted = claim.spec.volume_name.empty() || claim.spec.volume_name == volume->meta.name;
      if (is_wanted && could_bind(claim, *volume, behaviours) && offers_modes(*volume, claim) &&
          (smallest == nullptr || volume->size() < smallest->size())) {
        smallest = volume;
      }
    }
  }
  const bool provisions = smallest == nullptr && storage_class != nullptr && storage_class->can_provision() &&
                          claim.spec.volume_name.empty();
  if (smallest != nullptr) {
    bind_pvc(world, claim, *smallest);
  } else if (provisions && !waits) {
    bind_pvc(world, claim, provisioned_volume(world, claim, *storage_class, nullptr));
  } else {
    world.put(std::move(claim));
  }
  return provisions;
}

void create_own_claims(WhatIf& world, Pod& pod) {
  const SharedList<OwnerReference> owners =
      std::vector<OwnerReference>{{"Pod", pod.meta.name, pod.meta.uid, "v1", true}};
  for (const Volume& volume : pod.spec.volumes) {
    if (!volume.source->ephemeral) continue;
    const PvcTemplate& written = volume.source->ephemeral->pvc_template;
    Pvc claim{written.meta, written.spec};
    claim.meta.ns = pod.meta.ns;
    claim.meta.name = pod.pvc_of(volume);
    claim.meta.owners = owners;
    if (!limit_range_refusal(world, claim) && !quota_refusal(world, {claim})) submit_pvc(world, {}, std::move(claim));
  }
  for (const PodResourceClaim& wanted : pod.spec.resource_claims) {
    const auto* written = world.find<ResourceClaimTemplate>(pod.meta.ns, wanted.template_name);
    if (written == nullptr) continue;
    const Symbol name = fmt::format("{}-{}", pod.meta.name, wanted.name);
    world.put(ResourceClaim{{.name = name, .ns = pod.meta.ns, .owners = owners}, written->spec.spec});
    pod.status.resource_claims.edit().push_back({wanted.name, name});
  }
}

void release_devices(WhatIf& world, const Pod& pod) {
  if (pod.spec.resource_claims.empty()) return;
  for (const ResourceClaim* held : world.list<ResourceClaim>(pod.meta.ns)) {
    ResourceClaim claim = *held;
    const auto is_this_pod = [&](const ClaimConsumer& consumer) { return consumer.name == pod.meta.name; };
    if (std::erase_if(claim.status.reserved_for, is_this_pod) == 0) continue;
    if (claim.status.reserved_for.empty()) claim.status.allocation.reset();
    world.put(std::move(claim));
  }
}

}  // namespace why
