#include "explain/scheduler/devices/inventory.h"

#include <algorithm>
#include <set>

namespace why {

DeviceInventory::DeviceInventory(std::span<const ResourceSlice* const> slices,
                                 std::span<const ResourceClaim* const> claims) {
  for (const ResourceSlice* slice : slices) {
    (slice->spec.node_name.empty() ? shared_ : local_[slice->spec.node_name]).push_back(slice);
  }
  for (const ResourceClaim* claim : claims) {
    if (!claim->status.allocation) continue;
    for (const AllocatedDevice& result : claim->status.allocation->devices.results) {
      // Admin access watches a device without taking it.
      if (!result.admin_access) holders_.emplace(DeviceId{result.driver, result.pool, result.device}, claim);
    }
  }
}

NodeDevices DeviceInventory::on(const Node& node) const {
  std::map<std::pair<Symbol, Symbol>, std::vector<const ResourceSlice*>> pools;
  const auto add = [&](const ResourceSlice* slice) {
    std::vector<const ResourceSlice*>& pool = pools[{slice->spec.driver, slice->spec.pool.name}];
    if (!pool.empty() && pool[0]->spec.pool.generation < slice->spec.pool.generation) pool.clear();
    if (pool.empty() || pool[0]->spec.pool.generation == slice->spec.pool.generation) pool.push_back(slice);
  };
  if (const auto local = local_.find(node.meta.name); local != local_.end()) std::ranges::for_each(local->second, add);
  for (const ResourceSlice* slice : shared_) {
    const ResourceSliceSpec& spec = slice->spec;
    if (spec.all_nodes || spec.per_device_node_selection ||
        (spec.node_selector && spec.node_selector->matches(*node.meta.labels, node.meta.name))) {
      add(slice);
    }
  }

  NodeDevices reach;
  for (const auto& [key, slices] : pools) {
    const std::string pool = fmt::format("{}/{}", key.first, key.second);
    if (std::ssize(slices) < slices[0]->spec.pool.slice_count) reach.incomplete_pool = pool;
    std::set<Symbol> names;
    for (const ResourceSlice* slice : slices) {
      for (const Device& device : slice->spec.devices) {
        if (!names.insert(device.name).second) reach.invalid_pool = pool;
        const auto holder = holders_.find({key.first, key.second, device.name});
        reach.devices.push_back({slice, &device, holder != holders_.end() ? holder->second : nullptr});
      }
    }
  }
  return reach;
}

}  // namespace why
