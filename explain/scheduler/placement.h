#pragma once

#include "explain/scheduler/preemption.h"

// The choice of a node for one pod of a simulation.
namespace why {

// Where one pod would go.
struct Placement {
  const Node* node = nullptr;  // Null if nowhere.
  std::vector<const Pod*> victims;
  std::size_t feasible = 0;  // How many nodes were found to fit or, if none, to be opened by preemption.
  bool tied = false;         // The real scheduler might as well have chosen otherwise.
  Unknowns unknowns;
  std::int64_t evaluations = 0;  // The work done, in nodes looked at.
};

struct PlacementOptions {
  std::size_t turn = 0;      // Where the search starts, as the scheduler resumes where it last stopped.
  std::size_t tie_seed = 0;  // 0 takes the first of equals, 1 the last, others a pseudo-random one.
  bool may_preempt = true;
  const std::set<Symbol>* only = nullptr;  // If set, the nodes to try.
  // If set, the filters run only on the first so many nodes that fit, and on the emptiest of the scheduler's sample.
  std::size_t enough = 0;
  bool only_counts = false;        // The search ends at `enough` nodes, and which of them is chosen means nothing.
  bool scores = true;              // Otherwise the node with most cpu free stands for the best.
  bool tries_newest_node = false;  // Whatever the sample: in an upgrade, it is the one that most pods go to.
};

Placement find_placement(const Cycle& cycle, const PlacementOptions& options);

}  // namespace why
