#include "explain/model/pod_index.h"

namespace why {

bool has_pod_affinity(const Pod& pod) {
  const Affinity& affinity = *pod.spec.affinity;
  return !affinity.pod.required.empty() || !affinity.pod.preferred.empty() || !affinity.anti.required.empty() ||
         !affinity.anti.preferred.empty();
}

void PodIndex::add(const Pod& pod) {
  if (const OwnerReference* controller = pod.meta.controller()) by_controller_[controller->name].push_back(&pod);
  if (!pod.is_bound() || !has_pod_affinity(pod)) return;
  const auto [entry, is_new] =
      group_of_.try_emplace(std::pair(pod.spec.affinity.identity(), pod.meta.ns.hash()), groups_.size());
  if (is_new) groups_.push_back({pod.meta.ns, &*pod.spec.affinity, {}});
  groups_[entry->second].pods.push_back(&pod);
}

const std::vector<const Pod*>& PodIndex::with_label(Symbol key, Symbol value) {
  const auto [entry, is_new] = by_label_.try_emplace(key);
  Postings& postings = entry->second;
  if (is_new) {
    for (const Pod* pod : cluster_->all<Pod>()) {
      const Symbol* found = pod->meta.labels->find(key);
      if (found != nullptr && !pod->is_finished()) postings[*found].push_back(pod);
    }
  }
  const auto pods = postings.find(value);
  return pods != postings.end() ? pods->second : none_;
}

const std::vector<const Pod*>& PodIndex::with_controller_named(Symbol name) const {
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
  const PodLoad*& known = known_loads_[key];
  if (known == nullptr) known = &loads_.emplace_back(load_of(pod, rules_));
  return *known;
}

}  // namespace why
