#pragma once

#include "explain/triage/question.h"
#include "plugin/kube/api_client.h"
#include "plugin/source/needs.h"

namespace why {

// Reads what `question` needs and returns it finished. Each kind that was skipped, or that the user may list only in
// some namespaces or not at all, has a gap. Throws UserError if the very thing asked about cannot be read.
Cluster read_live(ApiClient& client, const Question& question, Extent extent);

}  // namespace why
