#include "explain/scheduler/plugins/spread_rules.h"

#include "explain/model/names.h"
#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

// The pods that share this one's Services and controller.
LabelSelector default_spread_selector(const Cycle& cycle) {
  const Metadata& meta = cycle.pod.meta;
  LabelSelector selector;
  const auto merge = [&](const StringMap& labels) {
    for (const auto& [key, value] : labels) selector.match_labels[key] = value;
  };
  for (const Service* service : cycle.world.list<Service>(meta.ns)) {
    if (has_all(*meta.labels, service->spec.selector)) merge(service->spec.selector);
  }
  const OwnerReference* owner = meta.controller();
  const std::optional<Kind> kind = owner != nullptr ? kind_named(owner->kind) : std::nullopt;
  if (!kind || owner->api_version != info(*kind).api_version) return selector;
  if (kind == Kind::replication_controller) {
    if (const auto* controller = cycle.world.find<ReplicationController>(meta.ns, owner->name)) {
      merge(controller->spec.selector);
    }
  } else if (kind == Kind::replica_set || kind == Kind::stateful_set) {
    const Workload* controller = cycle.world.workload({*kind, meta.ns, owner->name});
    if (controller == nullptr || !controller->spec.selector) return selector;
    selector.match_expressions = controller->spec.selector->match_expressions;
    for (const auto& [key, value] : controller->spec.selector->match_labels) {
      selector.match_expressions.push_back({key, names::in, {value}});
    }
  }
  return selector;
}

}  // namespace

SpreadRules spread_rules(const Cycle& cycle, bool hard) {
  static const std::vector<SpreadConstraint> system_defaults{{3, names::hostname, "ScheduleAnyway"},
                                                             {5, names::zone, "ScheduleAnyway"}};
  const Pod& pod = cycle.pod;
  const PluginArgs& args = cycle.profile.args(Plugin::pod_topology_spread);
  SpreadRules result{.are_system_defaults = pod.spec.spread.empty() && args.defaulting_type != "List"};
  const auto& defaults = result.are_system_defaults ? system_defaults : args.default_constraints;
  const std::vector<SpreadConstraint>& in_effect = pod.spec.spread.empty() ? defaults : *pod.spec.spread;
  for (const SpreadConstraint& written : in_effect) {
    if (written.is_hard() != hard) continue;
    SpreadConstraint& in_force = result.rules.emplace_back(SpreadRule{&written, written}).in_force;
    for (const Symbol key : written.match_label_keys) {
      const Symbol* value = pod.meta.labels->find(key);
      if (value != nullptr && in_force.selector)
        in_force.selector->match_expressions.push_back({key, names::in, {*value}});
    }
  }
  if (pod.spec.spread.empty() && !result.rules.empty()) {
    const LabelSelector selector = default_spread_selector(cycle);
    for (SpreadRule& rule : result.rules) rule.in_force.selector = selector;
    if (selector.empty()) result.rules.clear();
  }
  return result;
}

bool has_every_key(const Node& node, const SpreadRules& rules) {
  return std::ranges::all_of(rules.rules,
                             [&](const SpreadRule& rule) { return node.label(rule.in_force.topology_key) != nullptr; });
}

bool policies_include(const SpreadConstraint& constraint, const Pod& pod, const Node& node) {
  return (constraint.node_affinity_policy == "Ignore" || selects_node(pod.spec, node)) &&
         (constraint.node_taints_policy != "Honor" || tolerates_node(pod.spec, node));
}

void for_each_counted(const Cycle& cycle, const SpreadConstraint& constraint,
                      const std::function<void(const Node&)>& visit) {
  if (!constraint.selector || constraint.selector->empty()) return;  // Here alone, `{}` selects no pod.
  const NodeTable& nodes = cycle.world.nodes();
  cycle.world.for_each_entry(*constraint.selector, cycle.pod.meta.ns, [&](const PodEntry& other) {
    const std::uint32_t position = nodes.position_of(other.node);
    if (!other.is_terminating && position != NodeTable::absent) visit(*nodes.at(position).node);
  });
}

}  // namespace why
