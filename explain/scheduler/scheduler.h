#pragma once

#include "explain/scheduler/placement.h"

namespace why {

struct PluginScore {
  Plugin plugin = Plugin::node_name;
  std::int64_t score = 0;  // Weighted.
};

struct NodeVerdict {
  const Node* node = nullptr;
  std::vector<Blocker> blockers;  // All of them, in the scheduler's order.
  bool fits = false;              // Nothing blocks, here or on the pod, and nothing is unknown.
  std::vector<PluginScore> scores;
  std::int64_t score = 0;

  // What preemption made of the node, if it was tried at all.
  enum class Eviction { not_tried, not_helpful, no_victims, not_enough, helps };
  Eviction eviction = Eviction::not_tried;
};

// Everything about one attempt to schedule one pod.
struct Decision {
  enum class Outcome { fits, preempts, unschedulable, gated, unknown };
  Outcome outcome = Outcome::unknown;
  std::vector<Blocker> blockers;       // Of the pod itself.
  Unknowns unknowns;                   // With any outcome but `unknown`, these could not have changed it.
  std::vector<NodeVerdict> nodes;      // Every node, in the world's order.
  std::optional<std::string> message;  // As kube-scheduler would write it; nothing if it would not, or we cannot tell.
  std::vector<const Node*> best_nodes;
  std::optional<Preemption> preemption;
  Ineligible ineligible = Ineligible::no;
};

// The twin of one kube-scheduler: one release, and its profiles.
class Scheduler {
 public:
  explicit Scheduler(Release release, const SchedulerConfiguration& configuration = {});

  const Behaviours& behaviours() const { return behaviours_; }
  // Null if no profile has the pod's `schedulerName`.
  const Profile* profile_for(const Pod& pod) const;

  // Judges every node. A pod of another scheduler is judged by the first profile.
  Decision decide(const WhatIf& world, const Pod& pod) const;

  // For simulations: looks at no more nodes than the real scheduler does, and keeps no evidence.
  Placement place(const WhatIf& world, const Pod& pod, const PlacementOptions& options = {}) const;
  // Takes the volumes and devices that `pod` gets on `node`. The pod itself is left as it is.
  void reserve(WhatIf& world, const Pod& pod, const Node& node) const;

  Cycle cycle_for(const WhatIf& world, const Pod& pod) const;

 private:
  Behaviours behaviours_;
  std::vector<Profile> profiles_;
};

}  // namespace why
