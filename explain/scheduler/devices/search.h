#pragma once

#include "explain/scheduler/devices/inventory.h"

namespace why {

// One way to satisfy a request on one node: its `exactly`, or an entry of `firstAvailable`.
struct DeviceOption {
  std::string name;  // "gpu" or "gpu/large".
  const DeviceDemand* demand = nullptr;
  std::size_t count = 0;                 // How many it needs. For `All`, every match, taken or not, and at least 1.
  std::vector<std::size_t> usable;       // Indexes of the devices that it may take.
  std::vector<std::size_t> constraints;  // Indexes of those that bind it, among its claim's.

  std::string_view own_name() const { return std::string_view(name).substr(name.find('/') + 1); }
};

struct DeviceNeed {
  const ResourceClaim* claim = nullptr;
  std::vector<DeviceOption> options;  // In order of preference.
};

struct DeviceChoice {
  std::size_t option = 0;
  std::vector<std::size_t> devices;
};

struct DeviceSearch {
  enum class Outcome {
    found,
    impossible,
    all_breaks_constraint,  // At the last of `choices`, with `culprit`. To the scheduler this is an error.
    too_long,
  };
  Outcome outcome = Outcome::impossible;
  std::vector<DeviceChoice> choices;  // One for each need, if found.
  std::size_t culprit = 0;
};

inline constexpr std::size_t most_devices_per_claim = 32;

// Finds devices for all needs at once, by backtracking. Like the scheduler, it takes the first solution.
DeviceSearch search_devices(const std::vector<DeviceNeed>& needs, const std::vector<OfferedDevice>& devices);

}  // namespace why
