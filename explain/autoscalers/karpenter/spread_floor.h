#pragma once

#include "explain/autoscalers/karpenter/requirements.h"
#include "explain/scheduler/framework.h"

namespace why::scaling {

// Karpenter spreads over the domains that any usable pool offers, where the scheduler sees only those that have a node.
// An empty one holds the least count at 0.
class SpreadFloor {
 public:
  struct Offer {
    const NodePool* pool;
    const Requirements* requirements;
  };

  // `zones` are those of a pool that lists none.
  SpreadFloor(const Cycle& cycle, const std::vector<Offer>& offers, const std::map<Symbol, StringMap>& zones);

  // Whether Karpenter would put the pod on a new node with these labels.
  bool admits(const StringMap& labels) const;
  // The pods that the rules for this key count in one domain.
  int count_in(Symbol key, Symbol domain) const;

 private:
  struct Rule {
    Symbol key;
    std::map<Symbol, int> counts;
    int most = 0;  // That a domain may hold before the pod joins it.
  };
  std::vector<Rule> rules_;
};

}  // namespace why::scaling
