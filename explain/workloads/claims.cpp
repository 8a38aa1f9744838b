#include "explain/workloads/claims.h"

#include "explain/admission/admission.h"
#include "explain/scheduler/plugins/volume_matching.h"

namespace why {

bool submit_claim(WhatIf& world, const Behaviours& behaviours, VolumeClaim claim) {
  admit_claim(world, claim);
  const auto* storage_class = world.find<StorageClass>({}, claim.class_name());
  const bool waits = storage_class != nullptr && storage_class->waits_for_consumer() && claim.spec.volume_name.empty();
  const PersistentVolume* smallest = nullptr;
  for (const PersistentVolume* volume :
       waits ? std::vector<const PersistentVolume*>() : world.list<PersistentVolume>()) {
    const bool is_wanted = claim.spec.volume_name.empty() || claim.spec.volume_name == volume->meta.name;
    if (is_wanted && could_bind(claim, *volume, behaviours) &&
        (smallest == nullptr || volume->size() < smallest->size())) {
      smallest = volume;
    }
  }
  const bool provisions = smallest == nullptr && storage_class != nullptr && storage_class->can_provision() &&
                          claim.spec.volume_name.empty();
  if (smallest != nullptr) {
    bind_claim(world, claim, *smallest);
  } else if (provisions && !waits) {
    bind_claim(world, claim, provisioned_volume(world, claim, *storage_class, nullptr));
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
    const VolumeClaimTemplate& written = volume.source->ephemeral->claim_template;
    VolumeClaim claim{written.meta, written.spec};
    claim.meta.ns = pod.meta.ns;
    claim.meta.name = pod.claim_of(volume);
    claim.meta.owners = owners;
    submit_claim(world, {}, std::move(claim));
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
