#include <cmath>

#include "explain/model/names.h"
#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

std::int64_t balance_of(const std::vector<double>& fractions) {
  double deviation = 0;
  if (fractions.size() == 2) {
    deviation = std::abs((fractions[0] - fractions[1]) / 2);
  } else if (fractions.size() > 2) {
    const auto count = static_cast<double>(fractions.size());
    double total = 0;
    for (const double fraction : fractions) total += fraction;
    double squares = 0;
    for (const double fraction : fractions) squares += (fraction - total / count) * (fraction - total / count);
    deviation = std::sqrt(squares / count);
  }
  return static_cast<std::int64_t>((1 - deviation) * 100);
}

}  // namespace

Scores score_balanced_allocation(const Cycle& cycle, Candidates nodes) {
  std::vector<WeightedName> resources = cycle.profile.args(Plugin::balanced_allocation).resources;
  if (resources.empty()) resources = {{names::cpu}, {names::memory}};
  const Amounts request = Amounts::of(total_request(cycle.pod, cycle.world.rules()));
  const auto is_unwanted = [&](const WeightedName& resource) { return request.get(resource.name) == 0; };
  if (cycle.behaviours.balance_skips_best_effort && std::ranges::all_of(resources, is_unwanted)) return std::nullopt;
  std::erase_if(resources,
                [&](const WeightedName& each) { return is_scalar_resource(each.name) && is_unwanted(each); });

  std::vector<double> fractions;
  const auto balance = [&](const NodeState& node, bool with_pod) {
    fractions.clear();
    for (const WeightedName& resource : resources) {
      const std::int64_t allocatable = node.allocatable.get(resource.name);
      const std::int64_t used =
          wrapping_add(node.requested.get(resource.name), with_pod ? request.get(resource.name) : 0);
      if (allocatable > 0) {
        fractions.push_back(std::clamp(static_cast<double>(used) / static_cast<double>(allocatable), 0.0, 1.0));
      }
    }
    return balance_of(fractions);
  };
  return score_each(nodes, [&](const NodeState& node) {
    const std::int64_t with_pod = balance(node, true);
    return cycle.behaviours.balance_scores_the_change ? 50 + (50 + with_pod - balance(node, false)) / 2 : with_pod;
  });
}

}  // namespace why
