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

// Calls `take(position, plugin, weighted score)` for each candidate and each scorer that does not skip.
template <class Take>
void run_scorers(const Cycle& cycle, Candidates nodes, const Take& take) {
  for (const WeightedPlugin& scorer : cycle.profile.scorers) {
    const Scores scores = registration_of(scorer.plugin).score(cycle, nodes);
    for (std::size_t i = 0; scores && i < nodes.size(); ++i) take(i, scorer.plugin, (*scores)[i] * scorer.weight);
  }
}

}  // namespace why
