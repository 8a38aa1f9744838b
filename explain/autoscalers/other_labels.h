#pragma once

#include "explain/autoscalers/pool_evidence.h"

namespace why::scaling {

// Fills in which of a pool's labels the pod might ask for in place of `clash.key` with one of the `wanted` values.
void suggest_other_label(LabelNotOffered& clash, const std::vector<Symbol>& wanted,
                         const std::vector<std::pair<Symbol, Symbol>>& offered);

}  // namespace why::scaling
