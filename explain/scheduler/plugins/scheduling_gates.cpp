#include "explain/scheduler/plugins/plugins.h"

namespace why {

Prepared prepare_scheduling_gates(const Cycle& cycle) {
  Prepared prepared;
  for (const SchedulingGate& gate : cycle.pod.spec.gates) prepared.holds.emplace_back(Gated{gate.name});
  return prepared;
}

}  // namespace why
