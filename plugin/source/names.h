#pragma once

#include <string>
#include <vector>

#include "plugin/options.h"

namespace why {

// For completion: the names of one kind in the cluster or snapshot, and the namespace, that `options` select. Of pods,
// only those that are Pending. Empty on any failure, and a server gets little time.
std::vector<std::string> object_names(const Options& options, Kind kind);

}  // namespace why
