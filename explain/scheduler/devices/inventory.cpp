#include "explain/scheduler/devices/inventory.h"

#include <algorithm>
#include <set>

namespace why {
namespace {

bool lists_a_device_twice(const std::vector<const ResourceSlice*>& slices) {
  std::set<Symbol> names;
  for (const ResourceSlice* slice : slices) {
    for (const Device& device : slice->spec.devices) {
      if (!names.insert(device.name).second) return true;
    }
  }
  return false;
}

}  // namespace

DeviceInventory::DeviceInventory(std::span<const ResourceSlice* const> slices,
                                 std::span<const ResourceClaim* const> claims,
                                 std::vector<const DeviceTaintRule*> taint_rules, const Behaviours& behaviours)
    : taint_rules_(std::move(taint_rules)), behaviours_(behaviours) {
  for (const ResourceSlice* slice : slices) {
    if (behaviours.only_sound_pools_serve) add_if_newest(whole_pools_, slice);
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

void DeviceInventory::add_if_newest(Pools& pools, const ResourceSlice* slice) {
  Slices& pool = pools[{slice->spec.driver, slice->spec.pool.name}];
  if (!pool.empty() && pool[0]->spec.pool.generation < slice->spec.pool.generation) pool.clear();
  if (pool.empty() || pool[0]->spec.pool.generation == slice->spec.pool.generation) pool.push_back(slice);
}

OfferedDevice DeviceInventory::offer(const ResourceSlice& slice, const Device& device) const {
  OfferedDevice offered{&slice, &device};
  const DeviceId id = offered.id();
  if (const auto holder = holders_.find(id); holder != holders_.end()) offered.holder = holder->second;
  const auto matches = [](Symbol wanted, Symbol found) { return wanted.empty() || wanted == found; };
  for (const DeviceTaintRule* rule : taint_rules_) {
    const DeviceTaintSelector& selector = rule->spec.selector;
    if (matches(selector.driver, id.driver) && matches(selector.pool, id.pool) && matches(selector.device, id.name))
      offered.taint_rules.push_back(rule);
  }
  return offered;
}

NodeDevices DeviceInventory::on(const Node& node) const {
  Pools pools;
  const auto add = [&](const ResourceSlice* slice) { add_if_newest(pools, slice); };
  if (const auto local = local_.find(node.meta.name); local != local_.end()) std::ranges::for_each(local->second, add);
  for (const ResourceSlice* slice : shared_) {
    const ResourceSliceSpec& spec = slice->spec;
    if (spec.all_nodes || spec.per_device_node_selection ||
        (spec.node_selector && spec.node_selector->matches(*node.meta.labels, node.meta.name))) {
      add(slice);
    }
  }

  NodeDevices reach{.unsound_are_withheld = behaviours_.only_sound_pools_serve,
                    .taint_rules_count = behaviours_.device_taint_rules};
  for (const auto& [key, slices] : pools) {
    const Slices& counted = reach.unsound_are_withheld ? whole_pools_.at(key) : slices;
    const DevicePool& newest = counted[0]->spec.pool;
    if (newest.generation != slices[0]->spec.pool.generation) continue;
    // The API demands a count, so only a file written by hand lacks one.
    const UnsoundPool pool{key.first, key.second, std::ssize(counted),
                           newest.slice_count != 0 ? newest.slice_count : std::ssize(counted),
                           lists_a_device_twice(slices)};
    if (pool.is_incomplete() || pool.is_invalid) {
      reach.unsound.push_back(pool);
      if (reach.unsound_are_withheld) continue;
    }
    for (const ResourceSlice* slice : slices) {
      for (const Device& device : slice->spec.devices) reach.devices.push_back(offer(*slice, device));
    }
  }
  return reach;
}

}  // namespace why
