#pragma once

#include <map>
#include <span>
#include <string>

#include "explain/scheduler/evidence.h"
#include "explain/scheduler/release.h"

// Evidence in kube-scheduler's own words.
namespace why {

std::string reason_of(const Evidence& evidence, const Behaviours& behaviours);

// The reasons that the scheduler gives for a node with these blockers: those of its first failing plugin.
std::vector<std::string> reported_reasons(std::span<const Blocker> blockers, const Behaviours& behaviours);

// Whether the scheduler would try preemption on a node with these blockers.
bool is_resolvable(std::span<const Blocker> blockers, const Behaviours& behaviours);

// Counts reasons, and words them as "0/3 nodes are available: 1 this, 2 that."
class Histogram {
 public:
  void add(const std::vector<std::string>& reasons) {
    for (const std::string& reason : reasons) ++counts_[reason];
  }
  std::string message(std::size_t node_count) const;

 private:
  std::map<std::string, int> counts_;
};

// The reasons in a recorded FailedScheduling message that no default plugin of any known release writes.
std::vector<std::string> foreign_reasons(std::string_view message);

}  // namespace why
