#pragma once

#include "explain/autoscalers/new_nodes.h"
#include "explain/scheduler/scheduler.h"

namespace why {

// The nodes that a cluster's autoscalers would add. Pools and their limits are those of the world that it was built
// from; their use is counted in the world of each question. Copies share their caches, and serve one thread.
class NodeSource {
 public:
  explicit NodeSource(const WhatIf& world);

  // Whether no autoscaler could be read.
  bool empty() const;
  // Whether an autoscaler manages the pool of this name.
  bool manages(Symbol pool) const;
  // Nodes that are ordered, not overdue and not yet in the world, spread over the zones as the cloud would.
  // They count against the limits once, whether or not they are added.
  std::vector<NodeTemplate> on_their_way() const;
  // False only if the labels or the taints of every pool keep the pod off its nodes.
  bool may_serve(const WhatIf& world, const Scheduler& scheduler, const Pod& pod) const;

  // The node that would be added next for this unschedulable pod, within the limits, and that takes it.
  // Nothing if that is in doubt, or if the real autoscaler has refused this very pod or long left it waiting.
  std::optional<NodeTemplate> node_for(const WhatIf& world, const Scheduler& scheduler, const Pod& pod) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace why
