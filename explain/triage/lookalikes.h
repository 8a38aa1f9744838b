#pragma once

#include "explain/triage/context.h"

namespace why {

// Spares a survey of thousands of workloads from simulating each. Where a pod finds no node, neither does one with the
// same rules that asks for no less, so its workload is stuck as well and its pods join that pod's entry.
class Lookalikes {
 public:
  explicit Lookalikes(TriageContext& context) : context_(context) {}

  // `entry` was simulated.
  void learn_from(const WorkloadReport& entry);
  std::optional<WorkloadReport> judge(const ObjectRef& ref);

 private:
  TriageContext& context_;
  std::map<Symbol, std::vector<std::size_t>> models_;  // By namespace; positions in Report::pods.
};

}  // namespace why
