#pragma once

#include <map>
#include "explain/triage/context.h"

// What applying one object of a file does to the cluster.
namespace why {

enum class TemplateChange {
  created,  // The workload is new.
  none,
  changed,
  unknown,  // The stored template has no digest. It is taken to have changed.
};

// Against the cluster as it was read. For an Argo Rollout that borrows a template, this is about the lender's.
TemplateChange template_change(const TriageContext& context, const ObjectRef& ref, const Workload& written);

// The size that the workload settles at: the flag's, an HPA's, the file's, or the one that it has.
std::optional<std::int32_t> size_when_applied(const TriageContext& context, const ObjectRef& ref,
                                              const Workload& written);

Scenario applying_workload(const TriageContext& context, const ObjectRef& ref, Workload written);
// As one scenario. It leaves the context as it was.
Scenario applying_together(TriageContext& context, const std::map<ObjectRef, const Workload*>& written);
// Whether some of its pods would keep the old template until a person acts.
bool holds_back_updates(const Workload& written);
Scenario applying_pod(const TriageContext& context, const Pod& written);

// Ends a Job, or the Jobs of a CronJob, so that their pods take no more room.
void end_jobs(WhatIf& world, const ObjectRef& ref);

// manifest_warnings.cpp: what is assumed of a workload or a pod of the file, and what applying it leaves undone.
void warn_of_workload(TriageContext& context, const ObjectRef& ref, const Workload& written);
void warn_of_pod(TriageContext& context, const ObjectRef& ref, Pod pod, bool has_no_precedent);

}  // namespace why
