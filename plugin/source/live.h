#pragma once

#include "explain/triage/question.h"
#include "plugin/kube/api_client.h"
#include "plugin/source/needs.h"

namespace why {

// Reads what `question` needs and returns it finished. Each kind that was skipped, or that the user may list only in
// some namespaces or not at all, has a gap. Throws UserError if the very thing asked about cannot be read.
Cluster read_live(ApiClient& client, const Question& question, Extent extent);

// Adds to `cluster` what read_live() skipped and an answer then missed. Returns false if there is nothing of the sort.
bool read_skipped(ApiClient& client, const Question& question, const std::set<Kind>& missed, Cluster& cluster);

}  // namespace why
