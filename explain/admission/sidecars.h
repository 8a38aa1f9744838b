#pragma once

#include "explain/model/what_if.h"

namespace why {

// Adds the containers that webhooks would inject into a pod of a file, and returns their names. They are those that the
// pod or its namespace asks of a well-known injector and, if `has_no_precedent`, those that every workload of the
// namespace is seen to get.
std::vector<std::string> inject_sidecars(const WhatIf& world, Pod& pod, bool has_no_precedent);

}  // namespace why
