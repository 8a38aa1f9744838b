#pragma once

#include "explain/model/what_if.h"

// Who makes which pods.
namespace why {

// The workload to edit in order to change `pod`: its Deployment, else its own controller. Nothing if that is not a
// kind that we model, or was not read.
std::optional<ObjectRef> workload_of(const WhatIf& world, const Pod& pod);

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

// "Helm", "Argo CD", "Flux" or the kind and name of a controller: whatever would undo an edit. Empty if nothing shows.
std::string manager_of(const Metadata& meta);

// Whether we made the pod up.
bool is_simulated(const Pod& pod);
inline constexpr std::string_view simulated_uid_prefix = "simulated-";

}  // namespace why
