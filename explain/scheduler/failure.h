#pragma once

#include "explain/scheduler/scheduler.h"

namespace why {

// Finishes a decision in which no node fits: runs PostFilter, sets the outcome and words the FailedScheduling message.
void conclude_failure(Attempt& attempt, Decision& decision);

}  // namespace why
