#pragma once

#include "explain/admission/refusal.h"

// Pod Security admission, after the Kubernetes page "Pod Security Standards". Only the pods of a file carry the fields
// that it judges; any other pod passes.
namespace why {

enum class SecurityLevel { privileged, baseline, restricted };

// What keeps the pod from meeting `level` as Kubernetes 1.`minor` defines it, one phrase for each rule that it breaks.
std::vector<std::string> security_violations(const PodSpec& spec, SecurityLevel level, int minor);

// By the level that the labels of the pod's namespace enforce.
std::optional<Refusal> pod_security_refusal(const WhatIf& world, const Pod& pod);

// Whether we know both the namespace's level and the settings of every container, so that passing means something.
bool can_judge_security(const WhatIf& world, const Pod& pod);

}  // namespace why
