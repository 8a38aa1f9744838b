#pragma once

#include <string>

#include "explain/triage/report.h"

namespace why {

// What the blockers of single nodes do not show: where a request comes from, who uses the room, how replicas lie,
// which labels exist, what other components have said. Whole sentences.
std::vector<std::string> notes_on(const PodReport& entry, const Report& report);

// Why the scheduler's recorded message is not ours; empty if it is, or there is none.
std::string likely_disagreement(const PodReport& entry, const Report& report);

// Why preemption does not help, or whom it evicts and what becomes of them; empty if it plays no part.
std::vector<std::string> preemption_notes(const PodReport& entry);

}  // namespace why
