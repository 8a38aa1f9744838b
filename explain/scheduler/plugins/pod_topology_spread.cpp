#include <cmath>
#include <limits>

#include "explain/model/names.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/scheduler/plugins/spread_rules.h"

namespace why {
namespace {

class SpreadFilter final : public Filter {
 public:
  SpreadFilter(const Cycle& cycle, SpreadRules rules) : pod_(cycle.pod), rules_(std::move(rules)) {
    const NodeClasses& classes = cycle.world.node_classes();
    is_by_class_ = classes.agree_on(pod_.spec) && std::ranges::all_of(rules_.rules, [&](const SpreadRule& rule) {
                     return classes.agree_on(rule.in_force.topology_key);
                   });
    reach_ = is_by_class_ ? Reach::node_class : Reach::node;
    for (const SpreadRule& rule : rules_.rules) {
      const SpreadConstraint& constraint = rule.in_force;
      const auto counts = std::make_shared<SpreadCounts>(SpreadCounts{constraint, {}});
      count_pods(cycle.world, *counts);
      Tally& tally =
          tallies_.emplace_back(Tally{rule.written, counts, selects(constraint.selector, *pod_.meta.labels)});
      for (const auto& entry : counts->by_domain) {
        tally.second_least = std::min(tally.second_least, std::max(tally.least, entry.second));
        tally.least = std::min(tally.least, entry.second);
      }
    }
  }

  Reach reach() const override { return reach_; }

  void check(const NodeState& state, Findings& found) const override {
    for (const Tally& tally : tallies_) {
      const SpreadConstraint& constraint = tally.counts->constraint;
      const Symbol* domain = state.node->label(constraint.topology_key);
      if (domain == nullptr) {
        found.block(MissingTopologyLabel{tally.written});
        continue;
      }
      const auto& by_domain = tally.counts->by_domain;
      const auto counted = by_domain.find(*domain);
      int count = 0;
      int least = tally.least;
      if (counted != by_domain.end()) {
        count = counted->second + tally.adjustment;
        least = std::min(count, counted->second == tally.least ? tally.second_least : tally.least);
      }
      if (std::cmp_less(by_domain.size(), std::max(constraint.min_domains.value_or(1), 1))) least = 0;
      const int skew = count + (tally.counts_self ? 1 : 0) - least;
      if (skew > constraint.max_skew)
        found.block(SkewTooHigh{tally.written, tally.counts, *domain, count, least, skew});
    }
  }

  // Unlike the first count, this one takes in terminating pods and the selector `{}`, as the scheduler's does.
  void adjust(const Pod& other, const Node& node, int delta) override {
    if (other.meta.ns != pod_.meta.ns) return;
    for (Tally& tally : tallies_) {
      const SpreadConstraint& constraint = tally.counts->constraint;
      if (selects(constraint.selector, *other.meta.labels) && is_eligible(constraint, node)) tally.adjustment += delta;
    }
  }

 private:
  struct Tally {
    const SpreadConstraint* written;
    std::shared_ptr<const SpreadCounts> counts;
    bool counts_self;
    int least = std::numeric_limits<int>::max();
    int second_least = std::numeric_limits<int>::max();
    int adjustment = 0;  // To the domain of the node being tried.
  };

  // Opens each domain, and returns the count that the pods of a class of nodes, or else of one node, go into. That is
  // null where they are not counted.
  std::vector<int*> open_domains(const WhatIf& world, SpreadCounts& counts) const {
    std::vector<int*> targets(is_by_class_ ? world.node_classes().count() : world.node_count());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (is_by_class_ && !world.nodes().has_class(i)) continue;
      const Node& node = is_by_class_ ? world.node_classes().example(i) : *world.node_at(i).node;
      if (is_eligible(counts.constraint, node))
        targets[i] = &counts.by_domain[*node.label(counts.constraint.topology_key)];
    }
    return targets;
  }

  // Also notes whether preemption could change a count.
  void count_pods(const WhatIf& world, SpreadCounts& counts) {
    const std::vector<int*> targets = open_domains(world, counts);
    const std::optional<LabelSelector>& selector = counts.constraint.selector;
    if (!selector) return;
    if (selector->empty()) {  // Here alone, `{}` selects no pod.
      reach_ = Reach::node;
      return;
    }
    world.for_each_entry(*selector, pod_.meta.ns, [&](const PodEntry& other) {
      if (other.priority < pod_.priority()) reach_ = Reach::node;
      const NodeDigest* node = other.is_terminating ? nullptr : world.node_of(other);
      if (node == nullptr) return;
      if (int* count = targets[is_by_class_ ? node->node_class : world.nodes().position_of(other.node)]) ++*count;
    });
  }

  bool is_eligible(const SpreadConstraint& constraint, const Node& node) const {
    return has_every_key(node, rules_) && policies_include(constraint, pod_, node);
  }

  const Pod& pod_;
  SpreadRules rules_;
  std::vector<Tally> tallies_;
  bool is_by_class_ = false;
  Reach reach_ = Reach::node;
};

// Adds one constraint's term to the raw score of each node that is not ignored.
void add_spread_term(const Cycle& cycle, const SpreadRules& rules, const SpreadConstraint& constraint, Candidates nodes,
                     std::vector<std::optional<double>>& raw) {
  const bool per_node = constraint.topology_key == names::hostname;
  const auto domain_of = [&](const Node& node) {
    return per_node ? node.meta.name : node.meta.labels->get(constraint.topology_key);
  };
  std::unordered_map<Symbol, int> counts;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (raw[i]) counts.try_emplace(domain_of(*nodes[i]->node));
  }
  for_each_counted(cycle, constraint, [&](const Node& node) {
    const auto count = counts.find(domain_of(node));
    if (count == counts.end()) return;
    const bool has_keys = rules.are_system_defaults || has_every_key(node, rules);
    if (per_node || (has_keys && policies_include(constraint, cycle.pod, node))) ++count->second;
  });
  const double weight = std::log(static_cast<double>(counts.size() + 2));
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    std::optional<double>& sum = raw[i];
    if (!sum || nodes[i]->node->label(constraint.topology_key) == nullptr) continue;
    *sum += counts[domain_of(*nodes[i]->node)] * weight + (constraint.max_skew - 1.0);
  }
}

}  // namespace

Prepared prepare_pod_topology_spread(const Cycle& cycle) {
  Prepared prepared;
  const auto& defaults = cycle.profile.args(Plugin::pod_topology_spread).default_constraints;
  if (cycle.pod.spec.spread.empty() && std::ranges::any_of(defaults, &SpreadConstraint::is_hard)) {
    prepared.needs(cycle.world, Kind::service, cycle.pod.meta.ns);
    for (const Kind owner : {Kind::replica_set, Kind::stateful_set, Kind::replication_controller}) {
      if (cycle.pod.is_controlled_by(owner)) prepared.needs(cycle.world, owner, cycle.pod.meta.ns);
    }
  }
  SpreadRules rules = spread_rules(cycle, true);
  if (!rules.rules.empty() && prepared.needs(cycle.world, Kind::pod, cycle.pod.meta.ns) && prepared.unknowns.empty()) {
    prepared.filter = std::make_unique<SpreadFilter>(cycle, std::move(rules));
  }
  return prepared;
}

Scores score_pod_topology_spread(const Cycle& cycle, Candidates nodes) {
  const SpreadRules rules = spread_rules(cycle, false);
  if (rules.rules.empty()) return std::nullopt;
  std::vector<std::optional<double>> raw(nodes.size());  // Unset for an ignored node.
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (rules.are_system_defaults || has_every_key(*nodes[i]->node, rules)) raw[i] = 0;
  }
  for (const SpreadRule& rule : rules.rules) add_spread_term(cycle, rules, rule.in_force, nodes, raw);

  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = 0;
  for (const std::optional<double>& sum : raw) {
    if (!sum) continue;
    least = std::min<std::int64_t>(least, std::llround(*sum));
    most = std::max<std::int64_t>(most, std::llround(*sum));
  }
  std::vector<std::int64_t> scores;
  for (const std::optional<double>& sum : raw) {
    const std::int64_t score = !sum || most == 0 ? 100 : 100 * (most + least - std::llround(*sum)) / most;
    scores.push_back(sum ? score : 0);
  }
  return scores;
}

}  // namespace why
