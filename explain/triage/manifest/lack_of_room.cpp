#include "explain/triage/manifest/lack_of_room.h"

namespace why {
namespace {

// Whether one of these nodes, each of another class, would suit the pod if it were empty.
bool has_a_class_for(const Cycle& cycle, std::span<const NodeState* const> nodes) {
  Attempt attempt(cycle);
  const Amounts& request = cycle.world.resident(cycle.pod).load->request;
  const auto suits = [&](const NodeState* node) {
    const auto is_offered = [&](const auto& scalar) { return scalar.second <= node->allocatable.get(scalar.first); };
    return request.cpu <= node->allocatable.cpu && request.memory <= node->allocatable.memory &&
           std::ranges::all_of(request.scalars, is_offered) && !attempt.rules_out_class_of(*node);
  };
  return attempt.holds().empty() && attempt.rejections().empty() && std::ranges::any_of(nodes, suits);
}

}  // namespace

bool only_lacks_room(const Scheduler& scheduler, const Forecast& forecast) {
  const std::vector<const NodeState*> nodes = forecast.end.first_of_each_class();
  const auto has_a_class = [&](const Pod* pod) {
    return has_a_class_for(scheduler.cycle_for(forecast.end, *pod), nodes);
  };
  const auto is_pending_pod = [](const Obstacle& obstacle) {
    const auto* harm = std::get_if<LeftWorseOff>(&obstacle);
    return harm != nullptr && harm->how != LeftWorseOff::How::refused;
  };
  return !forecast.reached && !forecast.varies && !forecast.is_cut_short && !forecast.unschedulable_pods.empty() &&
         std::ranges::all_of(forecast.obstacles, is_pending_pod) &&
         std::ranges::all_of(forecast.unschedulable_pods, has_a_class);
}

}  // namespace why
