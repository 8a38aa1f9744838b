#pragma once

#include <string>
#include <vector>

#include "explain/model/cluster.h"

// A path is a file, a folder, or "-" for standard input. Objects without a namespace are put into `ns`.
// Both functions return a finished Cluster, or throw UserError.
namespace why {

Cluster read_snapshots(const std::vector<std::string>& paths, Symbol ns);

// For -f: there must be a pod or a workload.
Cluster read_manifests(const std::vector<std::string>& paths, Symbol ns);

}  // namespace why
