#pragma once

#include "explain/fixes/change.h"

// What it takes to make an edit of a workload or a pod take effect, given what Kubernetes lets one change.
namespace why {

// Each returns false if the edit changes nothing, or cannot be made.
bool plan_workload_edit(Plan& plan, const ObjectRef& ref, Workload edited, bool in_file);
bool plan_pod_edit(Plan& plan, const Behaviours& behaviours, const ObjectRef& ref,
                   const std::vector<std::function<void(PodSpec&)>>& edits, bool in_file);

// Adds a warning if Helm, a GitOps tool or an operator would undo an edit of the object.
void warn_if_managed(Plan& plan, const ObjectRef& ref, const Metadata& meta);

}  // namespace why
