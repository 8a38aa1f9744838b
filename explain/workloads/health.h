#pragma once

#include "explain/model/what_if.h"
#include "explain/workloads/obstacle.h"
#include "explain/workloads/termination.h"

// What statuses and events say about pods that have a node.
namespace why {

// Why a bound pod is not ready, if anything shows a fault. Nothing for one that is merely on its way.
std::optional<StartupFault> startup_fault(const WhatIf& world, const Pod& pod);

// The fault of a pod whose container runs at this moment, between two crashes. The pod may even be Ready.
std::optional<StartupFault> crash_loop(const WhatIf& world, const Pod& pod);

// How many seconds a running pod may take to become ready, by its probes and its workload's progressDeadlineSeconds.
std::int64_t time_to_become_ready(const WhatIf& world, const Pod& pod);

// What an unbound pod waits for after the scheduler has chosen its node; nothing if it has not.
std::optional<AwaitsBinding> awaited_binding(const WhatIf& world, const Pod& pod);

// The newest Warning about a claim without a volume, which later Normal events do not cancel; null if there is none.
const Event* pvc_warning(const WhatIf& world, const Pvc& pvc);

// Whether an external provisioner was asked for the PVC a while ago, and has recorded no attempt.
bool is_ignored_by_provisioner(const WhatIf& world, const Pvc& pvc);

// Seconds until a NoExecute taint of its node has the pod deleted. Nothing if that never comes, or is long overdue.
std::optional<std::int64_t> taint_eviction_in(const WhatIf& world, const Pod& pod);

bool has_started_a_container(const Pod& pod);

bool is_on_dead_node(const WhatIf& world, const Pod& pod);
// The zones in which every node is down.
std::set<Symbol> dead_zones(const WhatIf& world);

// Ready, and not on a node whose kubelet has stopped saying so.
inline bool is_serving(const WhatIf& world, const Pod& pod) {
  return pod.is_active() && pod.is_ready() && !is_on_dead_node(world, pod);
}

// The refusal that the controller last recorded, unless it has made a pod since. For a ReplicaSet or Job that does not
// exist yet, it is that of the newest one of `workload`.
std::optional<Refusal> standing_refusal(const WhatIf& world, const ObjectRef& workload,
                                        const ObjectRef& controller_ref);

}  // namespace why
