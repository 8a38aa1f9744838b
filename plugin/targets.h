#pragma once

#include "explain/triage/question.h"

namespace why {

// Throws a UserError for the first target, or the node of --on-node, that the cluster does not have. It suggests near
// names and other namespaces.
void require_targets(const Cluster& cluster, const Question& question);

}  // namespace why
