#pragma once

#include "explain/scheduler/framework.h"

namespace why {

// A default plugin, and the functions in plugins/ that mirror it.
struct Registration {
  Plugin plugin;
  Prepared (*prepare)(const Cycle&) = nullptr;
  Scores (*score)(const Cycle&, Candidates) = nullptr;
  std::int32_t weight = 0;
  bool Behaviours::*exists_if = nullptr;  // Null if every release has it.
};

// In the scheduler's default order, which is that of `Plugin`.
std::span<const Registration> registry();
inline const Registration& registration_of(Plugin plugin) { return registry()[static_cast<std::size_t>(plugin)]; }

}  // namespace why
