#pragma once

#include "explain/autoscalers/karpenter/catalogue.h"

// What holds for every type that some requirements allow, whatever the cloud's catalogue. A refusal rests on this
// alone.
namespace why::scaling {

// Some of the types. Amounts are in the scheduler's units.
struct SizeRange {
  Symbol type;                  // If it is one type.
  FlatMap<std::int64_t> least;  // Capacity; absent means 0.
  FlatMap<std::int64_t> most;   // Allocatable; absent means no bound.
};

// Between them they cover every allowed type. Empty if there can be none.
std::vector<SizeRange> possible_sizes(const Catalogue& catalogue, const NodePool& pool, const Requirements& allowed);

}  // namespace why::scaling
