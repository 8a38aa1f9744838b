#pragma once

#include "explain/fixes/write_up.h"

namespace why {

// Orders solutions, best first; drops those that another improves on or merely varies, and keeps at most five.
void rank(std::vector<Solution>& solutions);

// Whether a solution with at least these parts and this harm could still be shown beside those found so far.
bool could_make_the_list(const std::vector<Solution>& found, const std::vector<Proposal>& parts, Harm harm,
                         std::size_t enough);

}  // namespace why
