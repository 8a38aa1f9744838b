#pragma once

#include "explain/fixes/proposal.h"

namespace why {

// Some proposals, applied and simulated.
struct Trial {
  std::vector<Proposal> parts;
  Plan plan;
  Forecast outcome;
};

// A trial that reached its goal.
struct Solution {
  Fix fix;
  Trial trial;
};

// Words a trial as a fix, with the steps that nudge controllers and the scheduler, and what it costs other pods.
Solution write_up(const SearchRequest& request, Trial trial);

// Adds what is worth working out only for a fix that is shown.
Fix finish_fix(const SearchRequest& request, Solution solution);

}  // namespace why
