#pragma once

#include <unordered_map>

#include "explain/cel/expression.h"
#include "explain/scheduler/devices/inventory.h"

namespace why {

// The attribute that a fully qualified name, "driver.example.com/model", stands for. Null if the device lacks it.
const DeviceAttribute* find_attribute(const OfferedDevice& offered, std::string_view qualified_name);

// Runs CEL selectors on devices, parsing each expression once.
class DeviceSelectors {
 public:
  // A bool, or the Failure of the first selector that is not true. An error is worded as the scheduler words it, after
  // `owner`: "class gpu" or "claim shop/model".
  cel::Value accept(const std::vector<DeviceSelector>& selectors, const OfferedDevice& offered, std::string_view owner);

 private:
  std::unordered_map<Symbol, cel::Expression> parsed_;
};

}  // namespace why
