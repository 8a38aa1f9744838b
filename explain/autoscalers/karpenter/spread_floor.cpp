#include "explain/autoscalers/karpenter/spread_floor.h"

#include "explain/autoscalers/karpenter/demands.h"
#include "explain/scheduler/plugins/spread_rules.h"

namespace why::scaling {
namespace {

std::set<Symbol> offered_domains(const Pod& pod, const SpreadConstraint& constraint,
                                 const std::vector<SpreadFloor::Offer>& offers,
                                 const std::map<Symbol, StringMap>& zones) {
  const Symbol key = canonical_key(constraint.topology_key);
  const auto repels = [&](const Taint& taint) {
    return taint.blocks_scheduling() && !is_tolerated(taint, *pod.spec.tolerations);
  };
  std::set<Symbol> domains;
  for (const auto& [pool, requirements] : offers) {
    if (constraint.node_taints_policy == "Honor" && std::ranges::any_of(pool->spec.node_template.spec.taints, repels))
      continue;
    const ValueSet* values = requirements->find(key);
    if (values != nullptr && values->is_finite()) domains.insert(values->values().begin(), values->values().end());
    for (const auto& zone : zones) {
      if (key == names::zone && requirements->allows(key, zone.first)) domains.insert(zone.first);
    }
  }
  const std::vector<Requirements> own = own_requirements(pod.spec);
  std::erase_if(domains, [&](Symbol domain) {
    return std::ranges::none_of(own, [&](const Requirements& each) { return each.allows(key, domain); });
  });
  return domains;
}

}  // namespace

SpreadFloor::SpreadFloor(const Cycle& cycle, const std::vector<Offer>& offers,
                         const std::map<Symbol, StringMap>& zones) {
  if (cycle.pod.spec.spread.empty()) return;
  for (const SpreadRule& each : spread_rules(cycle, true).rules) {
    const SpreadConstraint& constraint = each.in_force;
    if (constraint.topology_key == names::hostname) continue;
    Rule rule{canonical_key(constraint.topology_key)};
    for_each_counted(cycle, constraint, [&](const Node& node) {
      const Symbol* domain = node.label(constraint.topology_key);
      if (domain != nullptr && policies_include(constraint, cycle.pod, node)) ++rule.counts[*domain];
    });
    std::optional<int> least;
    for (const Symbol domain : offered_domains(cycle.pod, constraint, offers, zones))
      least = std::min(least.value_or(rule.counts[domain]), rule.counts[domain]);
    if (!least) continue;
    constexpr int no_limit = 1'000'000;
    rule.most = *least + std::clamp(constraint.max_skew, 0, no_limit) -
                (selects(constraint.selector, *cycle.pod.meta.labels) ? 1 : 0);
    rules_.push_back(std::move(rule));
  }
}

bool SpreadFloor::admits(const StringMap& labels) const {
  return std::ranges::all_of(rules_, [&](const Rule& rule) {
    const auto count = rule.counts.find(labels.get(rule.key));
    return count == rule.counts.end() || count->second <= rule.most;
  });
}

int SpreadFloor::count_in(Symbol key, Symbol domain) const {
  int count = 0;
  for (const Rule& rule : rules_) count += rule.key == key && rule.counts.contains(domain) ? rule.counts.at(domain) : 0;
  return count;
}

}  // namespace why::scaling
