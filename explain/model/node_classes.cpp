#include "explain/model/node_classes.h"

#include <unordered_map>

namespace why {

NodeClasses::NodeClasses(const Cluster& cluster) : individual_keys_{names::hostname} {
  const std::size_t most_values = std::max<std::size_t>(16, cluster.all<Node>().size() / 8);
  std::unordered_map<Symbol, std::unordered_set<Symbol>> values;
  for (const Node* node : cluster.all<Node>()) {
    for (const auto& [key, value] : node->meta.labels) {
      if (!agree_on(key)) continue;
      values[key].insert(value);
      if (values[key].size() > most_values) individual_keys_.insert(key);
    }
  }
}

std::uint32_t NodeClasses::class_of(const Node& node) {
  std::vector<Symbol> traits;
  for (const auto& [key, value] : node.meta.labels) {
    if (agree_on(key)) traits.insert(traits.end(), {key, value});
  }
  // No label has an empty key, so that marks a taint.
  for (const Taint& taint : node.spec.taints) traits.insert(traits.end(), {{}, taint.key, taint.value, taint.effect});
  const auto next = static_cast<std::uint32_t>(numbers_.size());
  const auto [entry, is_new] = numbers_.try_emplace({node.spec.unschedulable, std::move(traits)}, next);
  if (is_new) examples_.push_back(node);
  return entry->second;
}

bool NodeClasses::agree_on(const std::optional<NodeSelector>& selector) const {
  const auto is_agreed = [&](const Requirement& test) { return agree_on(test.key); };
  return !selector || std::ranges::all_of(selector->terms, [&](const NodeSelectorTerm& term) {
    return term.match_fields.empty() && std::ranges::all_of(term.match_expressions, is_agreed);
  });
}

bool NodeClasses::agree_on(const PodSpec& spec) const {
  return agree_on(spec.affinity->node.required) &&
         std::ranges::all_of(*spec.node_selector, [&](const auto& label) { return agree_on(label.first); });
}

}  // namespace why
