#pragma once

#include "explain/model/what_if.h"
#include "explain/workloads/obstacle.h"

namespace why {

// Keeps count of what each ResourceQuota has used, while a simulation adds and removes pods.
class QuotaLedger {
 public:
  // Whether a quota would refuse `pod`, or the `claims` that are made with it. Neither is in `world` yet.
  std::optional<Refusal> refusal(const WhatIf& world, const Pod& pod, const std::vector<VolumeClaim>& claims);
  // Call when a pod has joined (+1) or left (-1) the world.
  void record(const WhatIf& world, const Pod& pod, int sign);

 private:
  std::map<const Quota*, ResourceList> used_by_pods_;  // Counted on first use.
};

// "BestEffort", "Burstable" or "Guaranteed".
std::string_view quality_of_service(const PodSpec& spec);

}  // namespace why
