#pragma once

#include <map>
#include <set>
#include <span>

#include "explain/triage/context.h"

// The workloads of a file, many at a time.
namespace why {

// Applies them all at once. Those that then run, harm no pod and need no new node are reported and stay in the
// context's world. Returns which they are; the rest are left to be judged one by one.
std::set<ObjectRef> judge_as_a_batch(TriageContext& context, std::map<ObjectRef, const Workload*> written);

// Entries with one cause share a fix, since each would otherwise count on the same new room.
void find_file_fixes(TriageContext& context, std::span<WorkloadReport> entries,
                     const std::map<ObjectRef, const Workload*>& written);

}  // namespace why
