#pragma once

#include <limits>

#include "explain/model/node_state.h"
#include "explain/model/pod_entry.h"
#include "explain/model/unshared.h"

namespace why {

// What a pass over all nodes reads of each. These lie side by side, so such a pass visits no node.
struct NodeDigest {
  std::int64_t free_cpu = 0;
  std::int64_t free_memory = 0;
  Symbol hostname;  // The label.
  std::uint32_t node_class = 0;
  std::int32_t lowest_priority = 0;  // Of its pods.
  bool is_down = false;
};

// The nodes of one WhatIf. A node's number is for good; its position moves up when an earlier node is removed.
class NodeTable {
 public:
  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

  std::size_t size() const { return states_.size(); }
  const NodeState& at(std::size_t position) const { return *states_[position]; }
  std::span<const NodeDigest> digests() const { return digests_; }
  std::uint32_t position_of(NodeNumber number) const {
    return number < positions_.size() ? positions_[number] : absent;
  }
  bool has_class(std::size_t node_class) const {
    return node_class < class_sizes_.size() && class_sizes_[node_class] > 0;
  }

  // Adds a node, or replaces the one of that number and keeps its pods.
  void put(NodeNumber number, const Node& node, std::uint32_t node_class);
  void remove(NodeNumber number);
  // Calls `change(NodeState&)`, if there is such a node.
  template <class Change>
  void edit(NodeNumber number, const Change& change) {
    const std::uint32_t position = position_of(number);
    if (position == absent) return;
    NodeState& state = unshared(states_[position]);
    change(state);
    digests_[position].free_cpu = state.free(&Amounts::cpu);
    digests_[position].free_memory = state.free(&Amounts::memory);
    digests_[position].lowest_priority = state.lowest_priority();
  }

 private:
  std::vector<std::shared_ptr<NodeState>> states_;
  std::vector<NodeDigest> digests_;
  std::vector<std::uint32_t> positions_;  // By number.
  std::vector<std::uint32_t> class_sizes_;
};

}  // namespace why
