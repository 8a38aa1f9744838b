#pragma once

#include <string>
#include <vector>

#include "explain/model/kind.h"
#include "plugin/source/sources.h"

namespace why {

// For completion: the names of one kind in the cluster or snapshot, and the namespace, that `sources` select. Of pods,
// only those that are Pending. Empty on any failure, and a server gets little time.
std::vector<std::string> object_names(const Sources& sources, Kind kind);

}  // namespace why
