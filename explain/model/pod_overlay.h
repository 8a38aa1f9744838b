#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "explain/model/pod_index.h"

namespace why {

// The pods that a WhatIf has gained and lost, indexed like those of the cluster. Lists may still hold pods that have
// gone: test each with contains().
class PodOverlay {
 public:
  using Pods = std::vector<const Pod*>;

  void add(const Pod& pod);
  // Returns false if it had gone already.
  bool remove(const Pod& pod);
  bool contains(const Pod& pod) const { return !removed_.contains(&pod); }

  const Pod* named(Symbol ns, Symbol name) const;
  const Pods& added() const { return added_; }
  const Pods& with_label(Symbol key, Symbol value) const;
  const Pods& with_controller_named(Symbol name) const;
  const std::vector<AffinityGroup>& affinity_groups() const { return groups_; }

 private:
  using Postings = std::unordered_map<Symbol, Pods>;
  void post(Pods& list, const Pod& pod) const;

  std::unordered_set<const Pod*> removed_;
  Pods added_;
  Postings by_name_;
  Postings by_controller_;
  mutable std::unordered_map<Symbol, Postings> by_label_;  // For the keys that have been asked about.
  std::vector<AffinityGroup> groups_;
  std::unordered_map<const Affinity*, std::size_t> group_of_;
};

}  // namespace why
