#include "explain/model/pod_index.h"
#include <algorithm>

namespace why {

void PodIndex::add(const PodEntry& entry) {
  if (entries_->empty()) entries_->reserve(cluster_->all<Pod>().size());
  entries_->push_back(entry);
  if (entry.is_finished) return;
  const Pod& pod = *entry.pod;
  if (entry.controller != nullptr) by_controller_[entry.controller->name].push_back(pod.number);
  if (!pod.is_bound()) {
    note_tested_keys(pod.spec);
  } else if (has_pod_affinity(pod)) {
    AffinityGroup& group = groups_.group_of(pod);
    if (group.pods.empty()) note_tested_keys(pod.spec);
    group.pods.push_back(pod.number);
  }
}

void PodIndex::note_tested_keys(const PodSpec& spec) {
  const auto note = [&](Symbol key) {
    if (std::ranges::count(tested_keys_, key) == 0) tested_keys_.push_back(key);
  };
  const auto note_rule = [&](const auto& rule) {
    for (const Symbol key : rule.match_label_keys) note(key);
    if (!rule.selector) return;
    for (const auto& label : rule.selector->match_labels) note(label.first);
    for (const Requirement& test : rule.selector->match_expressions) note(test.key);
  };
  for (const PodAffinityTerm& term : spec.affinity->pod.required) note_rule(term);
  for (const PodAffinityTerm& term : spec.affinity->anti.required) note_rule(term);
  for (const SpreadConstraint& constraint : spec.spread) note_rule(constraint);
}

const PodNumbers& PodIndex::with_label(Symbol key, Symbol value) {
  const auto [entry, is_new] = by_label_.try_emplace(key);
  Postings& postings = entry->second;
  for (std::uint32_t number = 0; is_new && number < entries_->size(); ++number) {
    const PodEntry& pod = (*entries_)[number];
    const Symbol* found = pod.labels->find(key);
    if (found != nullptr && !pod.is_finished) postings[*found].push_back(number);
  }
  const auto pods = postings.find(value);
  return pods != postings.end() ? pods->second : none_;
}

const PodNumbers& PodIndex::with_controller_named(Symbol name) const {
  const auto pods = by_controller_.find(name);
  return pods != by_controller_.end() ? pods->second : none_;
}

std::size_t PodIndex::LoadKeyHash::operator()(const LoadKey& key) const {
  std::size_t hash = 0;
  for (const void* part : key) hash = hash * 1'000'003 + std::hash<const void*>{}(part);
  return hash;
}

const PodLoad& PodIndex::load(const Pod& pod) {
  const bool has_own_status = pod.status.resources.is_set() || pod.status.allocated.is_set();
  if (has_own_status || is_resize_infeasible(pod)) return loads_.emplace_back(load_of(pod, rules_));
  const LoadKey key{pod.spec.containers.identity(),
                    pod.spec.init_containers.identity(),
                    pod.spec.overhead.identity(),
                    pod.spec.resources.identity(),
                    pod.is_bound() ? pod.status.containers.identity() : nullptr,
                    pod.is_bound() ? pod.status.init_containers.identity() : nullptr};
  if (latest_load_.second != nullptr && latest_load_.first == key) return *latest_load_.second;
  const PodLoad*& known = known_loads_[key];
  if (known == nullptr) {
    if (cluster_->find<Pod>(pod.meta.ns, pod.meta.name) != &pod) key_holders_.push_back(pod);
    known = &loads_.emplace_back(load_of(pod, rules_));
  }
  latest_load_ = {key, known};
  return *known;
}

}  // namespace why
