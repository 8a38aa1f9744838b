#pragma once

#include <string>
#include <vector>

#include "explain/model/cluster.h"
#include "plugin/decode/list_info.h"

namespace why {

// An object's type, and where a manifest uses it.
struct UsedType {
  ObjectType type;
  std::string path;
};

// Throws UserError for the first type that the server of `cluster` no longer has, or that no server ever had.
void require_served(const std::vector<UsedType>& used, const Cluster& cluster);

}  // namespace why
