#include "explain/scheduler/devices/search.h"

#include <algorithm>

#include "explain/scheduler/devices/device_selectors.h"

namespace why {
namespace {

// Each step returns true to end the search, with `result_.outcome` saying why.
class Backtracker {
 public:
  Backtracker(const std::vector<DeviceNeed>& needs, const std::vector<OfferedDevice>& devices)
      : needs_(needs), devices_(devices) {}

  DeviceSearch run() {
    const auto is_plausible = [](const DeviceOption& option) { return option.usable.size() >= option.count; };
    const auto has_hope = [&](const DeviceNeed& need) { return std::ranges::any_of(need.options, is_plausible); };
    next_need();
    if (result_.outcome == DeviceSearch::Outcome::too_long && !std::ranges::all_of(needs_, has_hope)) return {};
    return std::move(result_);
  }

 private:
  bool end(DeviceSearch::Outcome outcome) {
    result_.outcome = outcome;
    return true;
  }

  const DeviceOption& option_of(std::size_t need) const { return needs_[need].options[result_.choices[need].option]; }

  bool next_need() {
    const std::size_t need = result_.choices.size();
    if (need == needs_.size()) return end(DeviceSearch::Outcome::found);
    std::size_t in_claim = 0;
    for (std::size_t earlier = 0; earlier < need; ++earlier) {
      if (needs_[earlier].claim == needs_[need].claim) in_claim += result_.choices[earlier].devices.size();
    }
    for (std::size_t option = 0; option < needs_[need].options.size(); ++option) {
      if (in_claim + needs_[need].options[option].count > most_devices_per_claim) continue;
      result_.choices.push_back({option, {}});
      if (next_device(need, 0)) return true;
      result_.choices.pop_back();
    }
    return false;
  }

  // Devices are taken in rising order, so that no set is tried twice.
  bool next_device(std::size_t need, std::size_t from) {
    const DeviceOption& option = option_of(need);
    const std::size_t missing = option.count - result_.choices[need].devices.size();
    if (missing == 0) return next_need();
    for (std::size_t at = from; at + missing <= option.usable.size(); ++at) {
      if (--steps_left_ < 0) return end(DeviceSearch::Outcome::too_long);
      const std::size_t device = option.usable[at];
      if (is_spoken_for(need, device)) continue;
      if (!keeps_constraints(need, device)) {
        if (!option.demand->wants_all()) continue;
        result_.culprit = device;
        return end(DeviceSearch::Outcome::all_breaks_constraint);
      }
      result_.choices[need].devices.push_back(device);
      if (next_device(need, at + 1)) return true;
      result_.choices[need].devices.pop_back();
    }
    return false;
  }

  // Admin access may share a device with other claims, but no claim has one twice.
  bool is_spoken_for(std::size_t need, std::size_t device) const {
    for (std::size_t earlier = 0; earlier < need; ++earlier) {
      if (option_of(need).demand->admin_access && needs_[earlier].claim != needs_[need].claim) continue;
      if (std::ranges::count(result_.choices[earlier].devices, device) > 0) return true;
    }
    return false;
  }

  bool keeps_constraints(std::size_t need, std::size_t device) const {
    return std::ranges::all_of(option_of(need).constraints, [&](std::size_t constraint) {
      const Symbol name = needs_[need].claim->spec.devices.constraints[constraint].match_attribute;
      const DeviceAttribute* value = find_attribute(devices_[device], name);
      if (value == nullptr) return false;
      for (std::size_t other = 0; other <= need; ++other) {
        const std::vector<std::size_t>& chosen = result_.choices[other].devices;
        if (needs_[other].claim == needs_[need].claim && !chosen.empty() &&
            std::ranges::count(option_of(other).constraints, constraint) > 0) {
          return *value == *find_attribute(devices_[chosen[0]], name);
        }
      }
      return true;
    });
  }

  const std::vector<DeviceNeed>& needs_;
  const std::vector<OfferedDevice>& devices_;
  DeviceSearch result_;
  std::int64_t steps_left_ = 100'000;
};

}  // namespace

DeviceSearch search_devices(const std::vector<DeviceNeed>& needs, const std::vector<OfferedDevice>& devices) {
  return Backtracker(needs, devices).run();
}

}  // namespace why
