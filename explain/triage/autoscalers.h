#pragma once

#include "explain/model/cluster.h"

namespace why {

// What cluster-autoscaler or Karpenter last said about a pod.
struct AutoscalerWord {
  std::string_view name;
  const Event* event = nullptr;  // Null if neither has spoken.
  bool is_adding_a_node = false;
  bool is_struggling = false;  // It said that it would, but long ago, or keeps starting over.
};

AutoscalerWord autoscaler_word(const Cluster& cluster, const Pod& pod);

// Karpenter reuses the scheduler's reason, FailedScheduling, for its own failures.
bool is_from_karpenter(const Event& event);

}  // namespace why
