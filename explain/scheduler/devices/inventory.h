#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "explain/scheduler/evidence.h"
#include "explain/scheduler/release.h"

namespace why {

struct DeviceId {
  Symbol driver;
  Symbol pool;
  Symbol name;
  std::string str() const { return fmt::format("{}/{}/{}", driver, pool, name); }
  auto operator<=>(const DeviceId&) const = default;
};

// A device as a slice publishes it.
struct OfferedDevice {
  const ResourceSlice* slice = nullptr;
  const Device* device = nullptr;
  const ResourceClaim* holder = nullptr;            // Null while it is free.
  std::vector<const DeviceTaintRule*> taint_rules;  // Those that select it.
  DeviceId id() const { return {slice->spec.driver, slice->spec.pool.name, device->name}; }
};

// What one node can reach: the newest generation of each pool.
struct NodeDevices {
  std::vector<OfferedDevice> devices;
  std::vector<UnsoundPool> unsound;
  bool unsound_are_withheld = false;  // If so, `devices` has none of theirs.
  bool taint_rules_count = false;     // Otherwise it hangs on a feature gate.
};

// Which devices reach which node, and who has them. The objects must outlive it.
class DeviceInventory {
 public:
  DeviceInventory(std::span<const ResourceSlice* const> slices, std::span<const ResourceClaim* const> claims,
                  std::vector<const DeviceTaintRule*> taint_rules, const Behaviours& behaviours);
  NodeDevices on(const Node& node) const;

 private:
  using Slices = std::vector<const ResourceSlice*>;
  using Pools = std::map<std::pair<Symbol, Symbol>, Slices>;  // By driver and name; of the newest generation only.

  static void add_if_newest(Pools& pools, const ResourceSlice* slice);
  OfferedDevice offer(const ResourceSlice& slice, const Device& device) const;

  std::unordered_map<Symbol, std::vector<const ResourceSlice*>> local_;  // By node name.
  std::vector<const ResourceSlice*> shared_;
  std::map<DeviceId, const ResourceClaim*> holders_;
  std::vector<const DeviceTaintRule*> taint_rules_;
  Behaviours behaviours_;
  Pools whole_pools_;  // Whichever nodes their slices reach.
};

}  // namespace why
