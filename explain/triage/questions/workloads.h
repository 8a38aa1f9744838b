#pragma once

#include "explain/triage/answer.h"
#include "explain/triage/assess.h"

// Does this workload get all its pods, up to date and Ready?
namespace why {

Scenario workload_scenario(const Setup& setup, const ObjectRef& ref, const Update& update = {});

// `assessment` is of a workload's scenario.
WorkloadFacts workload_facts(const Setup& setup, const Assessment& assessment);
Entry workload_entry(const Setup& setup, Assessment assessment);

// At the size that --replicas names, if any.
Entry ask_about_workload(const Setup& setup, const ObjectRef& ref);

// The workload that the HPA sizes. If there is none to judge, `answer` is told why.
std::optional<ObjectRef> target_of(const Setup& setup, const Hpa& hpa, Answer& answer);
// At the HPA's maximum, unless --replicas names a size.
void ask_about_hpa(const Setup& setup, const Hpa& hpa, Answer& answer);

}  // namespace why
