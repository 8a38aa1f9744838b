#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "explain/model/pod_entry.h"

namespace why {

// Pods of one namespace that share their affinity to other pods, so that each term is tested once for all of them.
struct AffinityGroup {
  Symbol ns;
  const Affinity* affinity = nullptr;
  PodNumbers pods;
};

bool has_pod_affinity(const Pod& pod);

// Such groups, indexed by the labels that their terms select.
class AffinityGroups {
 public:
  // An empty one for the first pod of its kind. The reference lasts until the next call.
  AffinityGroup& group_of(const Pod& pod);
  // Visits, oldest first, at least every group with a term that selects these labels.
  void for_each_about(const StringMap& labels, const std::function<void(const AffinityGroup&)>& visit) const;

 private:
  void index(const PodAffinityTerm& term, std::size_t position);

  std::vector<AffinityGroup> groups_;
  std::map<std::pair<const void*, std::size_t>, std::size_t> positions_;  // Only looked up, never walked.
  std::unordered_map<Symbol, std::vector<std::size_t>> by_value_;         // A label value that a term requires.
  std::vector<std::size_t> unindexed_;                                    // With a term that requires no value.
};

}  // namespace why
