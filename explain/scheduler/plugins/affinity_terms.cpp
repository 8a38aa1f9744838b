#include "explain/scheduler/plugins/affinity_terms.h"

namespace why {

bool TermMatcher::covers(const PodAffinityTerm& term, Symbol owner_namespace, Symbol ns) const {
  if (std::ranges::count(term.namespaces, ns) > 0) return true;
  if (!term.namespace_selector) return term.namespaces.empty() && ns == owner_namespace;
  const LabelSelector& selector = *term.namespace_selector;
  if (const auto* space = cycle_.world.find<Namespace>({}, ns)) return selector.matches(*space->meta.labels);

  static const Symbol name_label = "kubernetes.io/metadata.name";  // The one label that every namespace has.
  const bool by_name_alone =
      std::ranges::all_of(selector.match_labels, [](const auto& entry) { return entry.first == name_label; }) &&
      std::ranges::all_of(selector.match_expressions, [](const Requirement& test) { return test.key == name_label; });
  if (by_name_alone || cycle_.world.knows(Kind::namespace_)) return selector.matches({{name_label, ns}});
  guessed_ = true;
  return false;
}

bool TermMatcher::own_term_matches(const PodAffinityTerm& term, const Pod& other) const {
  if (!selects(term.selector, *other.meta.labels)) return false;
  // The scheduler resolves the selector to names, but keeps it too and then tests it against no labels.
  if (cycle_.behaviours.namespace_selector_sees_no_labels && selects(term.namespace_selector, {})) return true;
  return covers(term, cycle_.pod.meta.ns, other.meta.ns);
}

bool TermMatcher::matches_pod(const PodAffinityTerm& term, Symbol owner_namespace) const {
  return selects(term.selector, *cycle_.pod.meta.labels) && covers(term, owner_namespace, cycle_.pod.meta.ns);
}

void TermMatcher::for_each_match(const PodAffinityTerm& term, const Visitor& visit) const {
  if (!term.selector) return;
  const WhatIf& world = cycle_.world;
  const Symbol ns = namespace_to_search(term, cycle_.pod.meta.ns);
  world.for_each_entry(*term.selector, ns, [&](const PodEntry& other) {
    if (world.node_of(other) != nullptr && (!ns.empty() || own_term_matches(term, *other.pod)))
      visit(*other.pod, world.node_label_of(other, term.topology_key));
  });
}

void TermMatcher::for_each_member(const AffinityGroup& group, const PodAffinityTerm& term, const Visitor& visit) const {
  const WhatIf& world = cycle_.world;
  world.for_each_entry(group, [&](const PodEntry& other) {
    if (world.node_of(other) != nullptr) visit(*other.pod, world.node_label_of(other, term.topology_key));
  });
}

}  // namespace why
