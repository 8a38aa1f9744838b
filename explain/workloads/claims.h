#pragma once

#include "explain/model/what_if.h"
#include "explain/scheduler/release.h"
#include "explain/workloads/obstacle.h"

// The controllers that make and bind a pod's claims.
namespace why {

// Makes, in `world`, the ephemeral volume claims and templated device claims of a new pod, and notes them in its
// status.
void create_own_claims(WhatIf& world, Pod& pod);

// One of a pod's ReadWriteOnce volumes, and the pod on another node that has it attached. Null if there is none.
struct HeldVolume {
  const Volume* volume = nullptr;
  const PersistentVolume* pv = nullptr;
  const Pod* holder = nullptr;
};
HeldVolume held_volume(const WhatIf& world, const Pod& pod);

// Whether one of the pod's PVCs is bound to a PV that only one node can reach.
bool has_local_volume(const WhatIf& world, const Pod& pod);

// Whether the PV has every access mode of the PVC. The binder checks that even of a reserved PV; the scheduler does
// not.
bool offers_modes(const PersistentVolume& volume, const Pvc& claim);

// A PV that is reserved for one of the pod's PVCs and cannot bind to it. The scheduler then never binds the pod.
std::optional<VolumeLacksAccessMode> misfit_reservation(const WhatIf& world, const Behaviours& behaviours,
                                                        const Pod& pod);

// Frees the devices that a departed pod held alone.
void release_devices(WhatIf& world, const Pod& pod);

// Puts a new or corrected claim into `world` and, if its class binds at once, binds it to a volume that exists or that
// the provisioner would make. Returns whether that relied on a provisioner.
bool submit_pvc(WhatIf& world, const Behaviours& behaviours, Pvc claim);

}  // namespace why
