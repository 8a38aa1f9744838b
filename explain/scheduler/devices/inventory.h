#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "explain/model/device.h"
#include "explain/model/node.h"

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
  const ResourceClaim* holder = nullptr;  // Null while it is free.
  DeviceId id() const { return {slice->spec.driver, slice->spec.pool.name, device->name}; }
};

// What one node can reach: the newest generation of each pool.
struct NodeDevices {
  std::vector<OfferedDevice> devices;
  std::string incomplete_pool;  // A pool with slices missing, if there is one.
  std::string invalid_pool;     // A pool that lists a device twice, if there is one.
};

// Which devices reach which node, and who has them. The slices and claims must outlive it.
class DeviceInventory {
 public:
  DeviceInventory(std::span<const ResourceSlice* const> slices, std::span<const ResourceClaim* const> claims);
  NodeDevices on(const Node& node) const;

 private:
  std::unordered_map<Symbol, std::vector<const ResourceSlice*>> local_;  // By node name.
  std::vector<const ResourceSlice*> shared_;
  std::map<DeviceId, const ResourceClaim*> holders_;
};

}  // namespace why
