#pragma once

#include <string>
#include <vector>

#include "explain/triage/report.h"

// What it means for an answer that some kinds were not read.
namespace why {

// Adds an `unread-kind` warning for each way in which unread kinds bear on the report's entries.
void warn_of_unread_kinds(Report& report);

// What to grant or to dump so that these kinds are read, as orders without a full stop. Empty if neither would help.
std::vector<std::string> ways_to_read(const Cluster& cluster, const std::set<Kind>& unread);

}  // namespace why
