#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "explain/model/affinity_groups.h"
#include "explain/model/cluster.h"
#include "explain/model/requests.h"

namespace why {

// Finds the unfinished pods of a Cluster without walking them all. Some answers are worked out on first use, so one
// index serves one thread.
class PodIndex {
 public:
  PodIndex(const Cluster& cluster, const RequestRules& rules) : cluster_(&cluster), rules_(rules) {}

  // Call once for each pod, in order, and before the index is copied.
  void add(const PodEntry& entry);
  std::span<const PodEntry> entries() const { return *entries_; }

  const PodNumbers& with_label(Symbol key, Symbol value);
  // Of any kind and namespace.
  const PodNumbers& with_controller_named(Symbol name) const;
  const AffinityGroups& affinity_groups() const { return groups_; }
  void note_tested_keys(const PodSpec& spec);
  const std::vector<Symbol>& tested_label_keys() const { return tested_keys_; }

  // One copy serves all pods that share their containers.
  const PodLoad& load(const Pod& pod);
  const RequestRules& rules() const { return rules_; }

 private:
  using Postings = std::unordered_map<Symbol, PodNumbers>;
  using LoadKey = std::array<const void*, 6>;
  struct LoadKeyHash {
    std::size_t operator()(const LoadKey& key) const;
  };

  const Cluster* cluster_;
  RequestRules rules_;
  std::shared_ptr<std::vector<PodEntry>> entries_ = std::make_shared<std::vector<PodEntry>>();
  std::unordered_map<Symbol, Postings> by_label_;
  Postings by_controller_;
  AffinityGroups groups_;
  std::unordered_map<LoadKey, const PodLoad*, LoadKeyHash> known_loads_;
  std::pair<LoadKey, const PodLoad*> latest_load_{};
  std::deque<PodLoad> loads_;
  std::deque<Pod> key_holders_;  // They keep the addresses in the keys from being used again.
  std::vector<Symbol> tested_keys_;
  PodNumbers none_;
};

}  // namespace why
