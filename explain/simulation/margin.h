#pragma once

#include "explain/scheduler/scheduler.h"

namespace why {

// A pod that fits so many nodes fits some in any other order: that count strays by about its square root.
inline constexpr std::size_t many_nodes = 16;

// What one run placed, kept so as to tell whether the order of its events could have mattered.
class Margin {
 public:
  // `pod` is as it was before it had the node.
  void note_placement(const WhatIf& world, const Pod& pod, Symbol node, bool matters);
  void note_preemption() { has_preempted_ = true; }

  void note_eviction(const Pod& pod);

  // In an upgrade a pod that lands on an old node is evicted again, so another order may cost a Job twice the failures.
  bool has_a_job_near_its_limit(const WhatIf& end) const;
  // Few enough to play in every order, however many nodes there are.
  bool is_small() const { return placements_ <= 64; }

  bool is_large() const { return placements_ > 300; }
  // Whether so many pods are left without a node that no other order would place them all.
  bool is_far_short(std::int64_t unplaced) const { return unplaced > 64 && unplaced > placements_ / 10; }
  // Whether the pods are interchangeable, or there is room however it is cut up, or each class that matters still has
  // many nodes to go to at the end.
  bool is_wide(const Scheduler& scheduler, const WhatIf& end, std::span<const Pod* const> unschedulable_pods,
               std::int64_t& work) const;
  // Whether nothing was preempted, and each class that matters still has many nodes to go to at the end.
  bool has_nodes_to_spare(const Scheduler& scheduler, const WhatIf& end, std::int64_t& work) const;

 private:
  struct Taken {
    std::int64_t pods = 0;
    Amounts amounts;
    bool matters = false;  // One of those pods matters to the goal.
  };

  // One pod for each class of pods that the scheduler can tell apart.
  class Classes {
   public:
    void add(const WhatIf& world, const Pod& pod);
    const std::vector<const Pod*>& pods() const { return pods_; }

   private:
    std::vector<const Pod*> pods_;
    std::map<std::tuple<Symbol, Symbol, Symbol>, const Pod*> latest_;  // By namespace, controller and revision.
  };

  bool are_interchangeable(const WhatIf& end, std::span<const Pod* const> pods) const;
  bool has_a_slot_for_each(const WhatIf& end) const;

  Classes all_;
  Classes that_matter_;
  std::unordered_map<Symbol, Taken> per_node_;
  std::unordered_map<const Amounts*, std::int64_t> per_size_;
  std::map<ObjectRef, std::int64_t> evictions_;  // By Job.
  std::int64_t placements_ = 0;
  bool has_preempted_ = false;
};

}  // namespace why
