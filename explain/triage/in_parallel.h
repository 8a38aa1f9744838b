#pragma once

#include "explain/triage/setup.h"

namespace why {

// Tasks are dealt to this many lanes however many cores there are, so that the answer does not depend on the machine.
inline constexpr std::size_t lane_count = 8;

// Runs `task(setup, index)` for each index below `count`, on all cores. Lane `index % lane_count` takes its tasks in
// order, and has a world of its own.
void in_parallel(const Setup& setup, std::size_t count, const std::function<void(const Setup&, std::size_t)>& task);

}  // namespace why
