#pragma once

#include "explain/fixes/trial.h"

namespace why {

// Words a trial that reached its goal as a fix, with what it costs other pods. It adds nothing to the script.
Fix write_up(const SearchRequest& request, const Trial& trial);

// Names the pods, or where they are many their workloads: "shop/api-1, shop/api-2", "12 pods of deploy/api".
std::string name_pods(const WhatIf& world, const std::vector<const Pod*>& pods);

}  // namespace why
