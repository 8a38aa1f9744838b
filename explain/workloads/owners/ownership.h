#pragma once

#include "explain/model/what_if.h"
#include "explain/workloads/traits.h"

// Who makes which pods.
namespace why {

// The workload whose template made `pod`: its Deployment, Rollout or CronJob, else its own controller. Nothing if that
// is not a kind that we model, or was not read.
std::optional<ObjectRef> workload_of(const WhatIf& world, const Pod& pod);

// What would replace the pod: its workload, else its controller, as a custom reference. Nothing for a bare pod.
std::optional<ObjectRef> top_controller_of(const WhatIf& world, const Pod& pod);

// The object's own controller, as a custom reference unless we read its kind.
std::optional<ObjectRef> controller_of(const Metadata& meta);

// The Deployment, Rollout or CronJob above a ReplicaSet or Job, if it was read.
std::optional<ObjectRef> parent_of(const WhatIf& world, const ObjectRef& workload);

// Whether it makes its pods through ReplicaSets.
inline bool rolls_replica_sets(const ObjectRef& ref) { return traits_of(ref).child == Kind::replica_set; }

// The Deployment whose template an Argo Rollout borrows; otherwise the workload itself.
ObjectRef template_holder(const WhatIf& world, const ObjectRef& workload);

// The HPA that sizes the workload; null if there is none.
const Hpa* hpa_of(const WhatIf& world, const ObjectRef& workload);

// The pod's topmost controller, as far as what was read shows it. Null for a bare pod.
const OwnerReference* top_owner(const WhatIf& world, const Pod& pod);

// Whether no controller would re-create the pod: it has none, or one that is known to be gone.
bool is_bare(const WhatIf& world, const Pod& pod);

// Oldest first.
std::vector<const ReplicaSet*> replica_sets_of(const WhatIf& world, const ObjectRef& deployment);
int revision_of(const Workload& replica_set);
// The set that has the Deployment's present template; null if the controller has yet to make it.
const ReplicaSet* current_replica_set(const WhatIf& world, const ObjectRef& deployment);

// The unfinished pods of a workload, terminating ones included.
std::vector<const Pod*> pods_of(const WhatIf& world, const ObjectRef& workload);

// Whether the pod was made from the template that the workload has in the cluster as it was read.
bool is_current_revision(const WhatIf& world, const ObjectRef& workload, const Pod& pod);

// The node that a DaemonSet's pod is on, or is meant for.
Symbol daemon_node(const Pod& pod);

// Whether some of its pods are of an older revision.
bool is_rolling_out(const WhatIf& world, const ObjectRef& workload);

// Whether we made the pod up.
bool is_simulated(const Pod& pod);

inline ObjectRef owner_or_self(const WhatIf& world, const Pod& pod) {
  return top_controller_of(world, pod).value_or(ref_to(pod));
}

}  // namespace why
