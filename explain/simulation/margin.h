#pragma once

#include "explain/scheduler/scheduler.h"

namespace why {

// What one run placed, kept so as to tell whether the order of its events could have mattered.
class Margin {
 public:
  // `pod` is as it was before it had the node.
  void note_placement(const WhatIf& world, const Pod& pod, Symbol node);
  void note_preemption() { has_preempted_ = true; }

  // Few enough to play in every order, however many nodes there are.
  bool is_small() const { return placements_ <= 64; }

  // Whether the pods are interchangeable, or each kind of them still has many nodes to go to at the end.
  bool is_wide(const Scheduler& scheduler, const WhatIf& end, std::span<const Pod* const> stranded,
               std::int64_t& work) const;

 private:
  bool are_interchangeable(const WhatIf& end, std::vector<const Pod*> pods) const;

  std::vector<const Pod*> kinds_;
  std::set<const void*> owners_;
  std::unordered_map<Symbol, std::int64_t> per_node_;
  std::int64_t placements_ = 0;
  bool has_preempted_ = false;
};

}  // namespace why
