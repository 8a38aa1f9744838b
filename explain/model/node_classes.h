#pragma once

#include <cstdint>
#include <map>
#include <unordered_set>

#include "explain/model/cluster.h"

namespace why {

// Sorts nodes into classes that have the same taints, cordon and labels, so that a rule about those is tested once for
// each class. Labels that differ from node to node, as the host name does, are left out of account.
class NodeClasses {
 public:
  explicit NodeClasses(const Cluster& cluster);

  // Classes are numbered from 0, as they first appear.
  std::uint32_t class_of(const Node& node);
  std::size_t count() const { return examples_.size(); }
  // The first node that was seen to be of the class. It may have gone, or changed, since.
  const Node& example(std::size_t node_class) const { return examples_[node_class]; }

  // Whether the nodes of a class all agree on this label, or on all that the selector tests.
  bool agree_on(Symbol key) const { return !individual_keys_.contains(key); }
  bool agree_on(const std::optional<NodeSelector>& selector) const;
  // The same for the pod's nodeSelector and required node affinity.
  bool agree_on(const PodSpec& spec) const;

 private:
  std::unordered_set<Symbol> individual_keys_;
  std::deque<Node> examples_;
  std::map<std::pair<bool, std::vector<Symbol>>, std::uint32_t> numbers_;  // By the cordon, and the labels and taints.
};

}  // namespace why
