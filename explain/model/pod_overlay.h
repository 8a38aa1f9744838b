#pragma once

#include <span>
#include <unordered_map>

#include "explain/model/affinity_groups.h"

namespace why {

// The pods that a WhatIf has gained and lost, indexed like those of the cluster. Lists may still hold pods that have
// gone: test each with has_gone().
class PodOverlay {
 public:
  // `stored` are the entries of the cluster, and outlive this.
  explicit PodOverlay(std::span<const PodEntry> stored) : stored_(stored), gone_(stored.size()) {}

  // The number of the next pod.
  std::uint32_t end() const { return static_cast<std::uint32_t>(gone_.size()); }
  std::uint32_t first_added() const { return static_cast<std::uint32_t>(stored_.size()); }
  const PodEntry& operator[](std::uint32_t number) const {
    return number < stored_.size() ? stored_[number] : added_[number - stored_.size()].entry;
  }
  bool has_gone(std::uint32_t number) const { return gone_[number]; }
  // Whether this very pod is, or was, one of these.
  bool has_had(const Pod& pod) const { return pod.number < end() && (*this)[pod.number].pod == &pod; }

  void add(const PodEntry& entry);
  void remove(std::uint32_t number) { gone_[number] = true; }

  // These look only among the pods that were added.
  const Pod* named(Symbol ns, Symbol name) const;
  const PodNumbers& with_label(Symbol key, Symbol value) const;
  const PodNumbers& with_controller_named(Symbol name) const;
  const AffinityGroups& affinity_groups() const { return groups_; }

 private:
  using Postings = std::unordered_map<Symbol, PodNumbers>;
  struct Added {
    PodEntry entry;
    std::uint32_t namesake = 0;  // An earlier one of the same name, counted from 1.
  };

  void post(PodNumbers& list, std::uint32_t number) const;

  std::span<const PodEntry> stored_;
  std::vector<Added> added_;
  std::vector<bool> gone_;
  std::unordered_map<Symbol, std::uint32_t> latest_of_name_;  // As Added::namesake.
  Postings by_controller_;
  mutable std::unordered_map<Symbol, Postings> by_label_;  // For the keys that have been asked about.
  AffinityGroups groups_;
};

}  // namespace why
