#pragma once

#include "explain/model/values/symbol.h"

// Words of the Kubernetes API that are looked up or compared in inner loops.
namespace why::names {

inline const Symbol cpu = "cpu";
inline const Symbol memory = "memory";
inline const Symbol ephemeral_storage = "ephemeral-storage";
inline const Symbol pods = "pods";
inline const Symbol storage = "storage";

inline const Symbol in = "In";
inline const Symbol not_in = "NotIn";
inline const Symbol exists = "Exists";
inline const Symbol does_not_exist = "DoesNotExist";
inline const Symbol name_field = "metadata.name";

inline const Symbol no_schedule = "NoSchedule";
inline const Symbol no_execute = "NoExecute";
inline const Symbol prefer_no_schedule = "PreferNoSchedule";
inline const Symbol cordon_taint = "node.kubernetes.io/unschedulable";

inline const Symbol hostname = "kubernetes.io/hostname";
inline const Symbol zone = "topology.kubernetes.io/zone";
inline const Symbol region = "topology.kubernetes.io/region";
inline const Symbol beta_zone = "failure-domain.beta.kubernetes.io/zone";
inline const Symbol beta_region = "failure-domain.beta.kubernetes.io/region";
inline const Symbol template_hash = "pod-template-hash";
inline const Symbol revision_hash = "controller-revision-hash";

inline const Symbol running = "Running";
inline const Symbol default_scheduler = "default-scheduler";

}  // namespace why::names
