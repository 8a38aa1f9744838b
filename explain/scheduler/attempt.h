#pragma once

#include "explain/scheduler/framework.h"

namespace why {

// Whether the filters count a pod that is nominated to a node as if it were there.
inline bool goes_before(const Pod& nominee, const Cycle& cycle) {
  const bool is_self = nominee.meta.ns == cycle.pod.meta.ns && nominee.meta.name == cycle.pod.meta.name;
  return !is_self && nominee.priority() >= cycle.pod.priority() &&
         cycle.profile.siblings.contains(nominee.spec.scheduler_name);
}

// The filters of one cycle, prepared once and then asked about any node. The world must not change meanwhile.
class Attempt {
 public:
  enum class Depth { first_failure, everything };

  explicit Attempt(const Cycle& cycle);

  const Cycle& cycle() const { return cycle_; }
  // What keeps the pod out of the queue, and what rules out every node; both in the scheduler's order.
  const std::vector<Blocker>& holds() const { return holds_; }
  const std::vector<Blocker>& rejections() const { return rejections_; }
  // What hangs over every node.
  const Unknowns& unknowns() const { return unknowns_; }
  const std::optional<std::set<Symbol>>& narrowed() const { return narrowed_; }
  const std::vector<Plugin>& narrowed_by() const { return narrowed_by_; }
  // The blocker of a node that a PreFilter left out.
  std::optional<Blocker> narrowed_out(const NodeState& node) const;

  // Runs the filters, counting the pods that are nominated to the node. The result lasts until the next call.
  const Findings& check(const NodeState& node, Depth depth);
  bool passes(const NodeState& node) { return check(node, Depth::first_failure).blockers.empty(); }

  // Whether the pod can go to no node of this one's class, even by preemption.
  bool rules_out_class_of(const NodeState& node);
  // Tells the filters that `other` joins (+1) or leaves (-1) `node`. Undo it before asking about another node.
  void adjust(const Pod& other, const Node& node, int delta);
  void reserve(const NodeState& node, WhatIf& world) const;

 private:
  void narrow(Plugin plugin, const std::set<Symbol>& names);
  void run_filters(const NodeState& node, Depth depth);

  Cycle cycle_;
  std::vector<std::pair<Plugin, std::unique_ptr<Filter>>> filters_;
  std::vector<Blocker> holds_;
  std::vector<Blocker> rejections_;
  Unknowns unknowns_;
  std::optional<std::set<Symbol>> narrowed_;
  std::vector<Plugin> narrowed_by_;

  Findings found_;
};

}  // namespace why
