#pragma once

#include "explain/triage/assess.h"

// What one simulation of many workloads says about each.
namespace why {

// Apart from the pods and obstacles that hold it up.
Forecast share_of(const Forecast& all, const ObjectRef& ref);

// For each workload or bare pod in scope that ends short, with what holds it up.
std::map<ObjectRef, Forecast> shares_that_end_short(const Forecast& all, const InScope& is_in_scope);

// Null for an obstacle that is not about one pod.
const Pod* pod_behind(const Obstacle& obstacle);

// Of so many shares the held pods are diagnosed. A diagnosis keeps the blockers of every node.
std::size_t most_diagnosed_shares(const WhatIf& world);

}  // namespace why
