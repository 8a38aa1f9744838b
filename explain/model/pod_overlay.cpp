#include "explain/model/pod_overlay.h"

#include <algorithm>
#include <utility>

namespace why {
namespace {

const PodNumbers& posted(const std::unordered_map<Symbol, PodNumbers>& postings, Symbol key) {
  static const PodNumbers none;
  const auto pods = postings.find(key);
  return pods != postings.end() ? pods->second : none;
}

}  // namespace

// A list sheds the pods that have gone whenever it would otherwise grow.
void PodOverlay::post(PodNumbers& list, std::uint32_t number) const {
  if (list.size() == list.capacity()) {
    std::erase_if(list, [&](std::uint32_t each) { return has_gone(each); });
    list.reserve(2 * list.size() + 4);
  }
  list.push_back(number);
}

void PodOverlay::add(const PodEntry& entry) {
  const Pod& pod = *entry.pod;
  gone_.push_back(false);
  std::uint32_t& latest = latest_of_name_[pod.meta.name];
  added_.push_back({entry, latest});
  latest = static_cast<std::uint32_t>(added_.size());
  if (entry.controller != nullptr) post(by_controller_[entry.controller->name], pod.number);
  for (auto& [key, postings] : by_label_) {
    if (const Symbol* value = entry.labels->find(key)) post(postings[*value], pod.number);
  }
  if (pod.is_bound() && has_pod_affinity(pod)) post(groups_.group_of(pod).pods, pod.number);
}

const Pod* PodOverlay::named(Symbol ns, Symbol name) const {
  const auto latest = latest_of_name_.find(name);
  for (std::uint32_t at = latest != latest_of_name_.end() ? latest->second : 0; at > 0; at = added_[at - 1].namesake) {
    const PodEntry& entry = added_[at - 1].entry;
    if (!has_gone(first_added() + at - 1) && entry.ns == ns) return entry.pod;
  }
  return nullptr;
}

const PodNumbers& PodOverlay::with_label(Symbol key, Symbol value) const {
  const auto [entry, is_new] = by_label_.try_emplace(key);
  for (std::uint32_t number = first_added(); is_new && number < end(); ++number) {
    if (const Symbol* found = (*this)[number].labels->find(key)) entry->second[*found].push_back(number);
  }
  return posted(entry->second, value);
}

const PodNumbers& PodOverlay::with_controller_named(Symbol name) const { return posted(by_controller_, name); }

}  // namespace why
