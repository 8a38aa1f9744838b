#include <limits>
#include <utility>

#include "explain/model/names.h"
#include "explain/model/what_if.h"

// The pods of a WhatIf.
namespace why {
namespace {

// Some lists of pods that between them hold every match of a selector.
struct Shortlist {
  std::vector<const PodNumbers*> lists;
  std::size_t length = std::numeric_limits<std::size_t>::max();

  bool is_short() const { return length <= 64; }
  void keep_if_shorter(std::vector<const PodNumbers*> others) {
    std::size_t total = 0;
    for (const PodNumbers* pods : others) total += pods->size();
    if (total < length) *this = {std::move(others), total};
  }
};

Shortlist shortlist_for(const LabelSelector& selector, PodIndex& stored, const PodOverlay& added) {
  Shortlist best;
  for (const auto& [key, value] : selector.match_labels) {
    if (!best.is_short()) best.keep_if_shorter({&stored.with_label(key, value), &added.with_label(key, value)});
  }
  for (const Requirement& test : selector.match_expressions) {
    if (best.is_short() || test.op != names::in) continue;
    std::vector<const PodNumbers*> labelled;
    for (const Symbol value : std::set(test.values.begin(), test.values.end()))
      labelled.insert(labelled.end(), {&stored.with_label(test.key, value), &added.with_label(test.key, value)});
    best.keep_if_shorter(std::move(labelled));
  }
  return best;
}

}  // namespace

void WhatIf::lodge(const PodEntry& entry) {
  const Pod& pod = *entry.pod;
  if (entry.is_bound()) {
    unshared(nodes_).edit(entry.node, [&](NodeState& node) { node.add(resident(pod)); });
    lowest_priority_ = std::min(lowest_priority_, entry.priority);
    return;
  }
  unshared(unbound_).pods.push_back(&pod);
  if (!pod.status.nominated_node.empty())
    unshared(nodes_).edit(number_of(pod.status.nominated_node),
                          [&](NodeState& node) { node.nominees.push_back(&pod); });
}

const Pod& WhatIf::add_pod(Pod pod) {
  pod.number = pods_->end();
  const Pod& kept = keep(std::move(pod));
  const PodEntry entry = PodEntry::of(kept, number_of(kept.spec.node_name));
  unshared(pods_).add(entry);
  has_changed_ = has_changed_ || kept.is_bound() || !kept.meta.simulated;
  if (!kept.is_bound()) common_->index.note_tested_keys(kept.spec);
  lodge(entry);
  return kept;
}

void WhatIf::remove_pod(const Pod& pod) {
  if (!pods_->has_had(pod) || pods_->has_gone(pod.number)) return;
  unshared(pods_).remove(pod.number);
  has_changed_ = true;
  if (pod.is_bound()) {
    unshared(nodes_).edit((*pods_)[pod.number].node, [&](NodeState& node) { node.remove(pod); });
    return;
  }
  unshared(unbound_).has_gaps = true;
  if (!pod.status.nominated_node.empty())
    unshared(nodes_).edit(number_of(pod.status.nominated_node),
                          [&](NodeState& node) { std::erase(node.nominees, &pod); });
}

const Pod& WhatIf::replace_pod(const Pod& old, Pod replacement) {
  remove_pod(old);
  return add_pod(std::move(replacement));
}

const std::vector<const Pod*>& WhatIf::unbound_pods() const {
  if (std::exchange(unbound_->has_gaps, false))  // Copies that share the list have lost the same pods from it.
    std::erase_if(unbound_->pods, [&](const Pod* each) { return !contains(*each); });
  return unbound_->pods;
}

std::vector<const Pod*> WhatIf::added_pods() const {
  std::vector<const Pod*> pods;
  for (std::uint32_t number = pods_->first_added(); number < pods_->end(); ++number) {
    if (!pods_->has_gone(number)) pods.push_back((*pods_)[number].pod);
  }
  return pods;
}

const Pod* WhatIf::pod(Symbol ns, Symbol name) const {
  if (const Pod* added = pods_->named(ns, name)) return added;
  const Pod* stored = cluster().find<Pod>(ns, name);
  return stored != nullptr && !stored->is_finished() && contains(*stored) ? stored : nullptr;
}

std::vector<const Pod*> WhatIf::terminating_pods() const {
  std::vector<const Pod*> pods = common_->terminating;
  std::erase_if(pods, [&](const Pod* each) { return !contains(*each); });
  return pods;
}

std::span<const Pod* const> WhatIf::finished_pods_in(Symbol ns) const { return common_->finished[ns]; }

std::vector<const Pod*> WhatIf::pods_in(Symbol ns) const {
  std::vector<const Pod*> pods;
  for_each_entry({}, ns, [&](const PodEntry& each) { pods.push_back(each.pod); });
  return pods;
}

std::vector<const Pod*> WhatIf::pods_controlled_by(const ObjectRef& owner) const {
  std::vector<const Pod*> pods;
  for_each_entry(owner, [&](const PodEntry& each) { pods.push_back(each.pod); });
  return pods;
}

void WhatIf::for_each_matching(const LabelSelector& selector, Symbol ns,
                               const std::function<void(const Pod&)>& visit) const {
  for_each_entry(selector, ns, [&](const PodEntry& each) { visit(*each.pod); });
}

void WhatIf::for_each_entry(const ObjectRef& controller, const EntryVisitor& visit) const {
  const std::string_view kind = controller.kind_name();
  const OwnerReference* known = nullptr;  // Siblings share theirs.
  for (const PodNumbers* list :
       {&common_->index.with_controller_named(controller.name), &pods_->with_controller_named(controller.name)}) {
    for (const std::uint32_t number : *list) {
      if (pods_->has_gone(number)) continue;
      const PodEntry& each = (*pods_)[number];
      if (each.ns != controller.ns || (each.controller != known && each.controller->kind != kind)) continue;
      known = each.controller;
      visit(each);
    }
  }
}

void WhatIf::for_each_entry(const LabelSelector& selector, Symbol ns, const EntryVisitor& visit) const {
  const StringMap* last_labels = nullptr;  // Neighbours often share their labels, and so the answer.
  bool last_matched = false;
  const auto test = [&](std::uint32_t number) {
    if (pods_->has_gone(number)) return;
    const PodEntry& each = (*pods_)[number];
    if (each.is_finished || (!ns.empty() && each.ns != ns)) return;
    if (std::exchange(last_labels, each.labels) != each.labels) last_matched = selector.matches(*each.labels);
    if (last_matched) visit(each);
  };

  const Shortlist shortlist = shortlist_for(selector, common_->index, *pods_);
  if (!shortlist.is_short()) {
    const std::span<const Pod* const> stored =
        ns.empty() ? std::span(cluster().all<Pod>()) : cluster().in_namespace<Pod>(ns);
    if (stored.size() + pods_->end() - pods_->first_added() < shortlist.length) {
      const std::uint32_t first = stored.empty() ? 0 : stored.front()->number;
      for (std::uint32_t number = first; number < first + stored.size(); ++number) test(number);
      for (std::uint32_t number = pods_->first_added(); number < pods_->end(); ++number) test(number);
      return;
    }
  }
  for (const PodNumbers* list : shortlist.lists) std::ranges::for_each(*list, test);
}

void WhatIf::for_each_entry(const AffinityGroup& group, const EntryVisitor& visit) const {
  for (const std::uint32_t number : group.pods) {
    if (!pods_->has_gone(number)) visit((*pods_)[number]);
  }
}

void WhatIf::for_each_affinity_group(const StringMap& labels,
                                     const std::function<void(const AffinityGroup&)>& visit) const {
  common_->index.affinity_groups().for_each_about(labels, visit);
  pods_->affinity_groups().for_each_about(labels, visit);
}

}  // namespace why
