#pragma once

#include "explain/simulation/forecast.h"

namespace why {

// Whether the forecast fails in every order, and for nothing but the room that its pods need.
bool only_lacks_room(const Scheduler& scheduler, const Forecast& forecast);

}  // namespace why
