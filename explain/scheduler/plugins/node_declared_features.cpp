#include "explain/scheduler/plugins/plugins.h"

namespace why {

Prepared prepare_node_declared_features(const Cycle& cycle) {
  const auto restarts_all = [](const Container& container) {
    return std::ranges::any_of(container.restart_rules,
                               [](const RestartRule& rule) { return rule.action == "RestartAllContainers"; });
  };
  const PodSpec& spec = cycle.pod.spec;
  if (std::ranges::none_of(*spec.containers, restarts_all) &&
      std::ranges::none_of(*spec.init_containers, restarts_all)) {
    return {};
  }
  return {
      filter_from([feature = Symbol("RestartAllContainersOnContainerExits")](const NodeState& state, Findings& found) {
        if (std::ranges::count(state.node->status.declared_features, feature) == 0)
          found.block(MissingFeature{feature});
      })};
}

}  // namespace why
