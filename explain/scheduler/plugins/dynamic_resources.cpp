#include "explain/scheduler/plugins/plugins.h"

namespace why {

Prepared prepare_dynamic_resources(const Cycle& cycle) {
  Prepared prepared;
  if (!cycle.pod.spec.resource_claims.empty()) prepared.doubts.insert({{}, "device allocation"});
  return prepared;
}

Scores score_dynamic_resources(const Cycle& cycle, Candidates nodes) {
  return cycle.behaviours.devices_score ? Scores(std::vector<std::int64_t>(nodes.size())) : std::nullopt;
}

std::string dynamic_resources_post_filter(const Cycle& cycle, std::span<const NodeVerdict>, bool rejected) {
  if (!cycle.behaviours.devices_explain_post_filter) return "";
  return rejected || cycle.pod.spec.resource_claims.empty() ? "no new claims to deallocate" : "still not schedulable";
}

}  // namespace why
