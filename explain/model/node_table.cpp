#include "explain/model/node_table.h"

#include "explain/model/names.h"

namespace why {

void NodeTable::put(NodeNumber number, const Node& node, std::uint32_t node_class) {
  if (number >= positions_.size()) positions_.resize(number + std::size_t{1}, absent);
  if (node_class >= class_sizes_.size()) class_sizes_.resize(node_class + std::size_t{1});
  if (positions_[number] == absent) {
    positions_[number] = static_cast<std::uint32_t>(states_.size());
    states_.push_back(std::make_shared<NodeState>());
    digests_.emplace_back();
  } else {
    --class_sizes_[digests_[positions_[number]].node_class];
  }
  ++class_sizes_[node_class];
  digests_[positions_[number]] = {
      .hostname = node.meta.labels->get(names::hostname), .node_class = node_class, .is_down = node.is_down()};
  edit(number, [&](NodeState& state) { state.set_node(node); });
}

void NodeTable::remove(NodeNumber number) {
  const std::uint32_t position = std::exchange(positions_[number], absent);
  --class_sizes_[digests_[position].node_class];
  states_.erase(states_.begin() + position);
  digests_.erase(digests_.begin() + position);
  for (std::uint32_t& other : positions_) other -= other > position && other != absent ? 1 : 0;
}

}  // namespace why
