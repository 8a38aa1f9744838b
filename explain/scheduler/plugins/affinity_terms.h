#pragma once

#include "explain/scheduler/framework.h"

namespace why {

// Decides which pods a pod affinity term is about, for the filter and the scorer of InterPodAffinity.
class TermMatcher {
 public:
  explicit TermMatcher(const Cycle& cycle) : cycle_(cycle) {}

  // Whether a term of the pod being scheduled matches `other`.
  bool own_term_matches(const PodAffinityTerm& term, const Pod& other) const;
  // Whether a term of a pod in `owner_namespace` matches the pod being scheduled.
  bool matches_pod(const PodAffinityTerm& term, Symbol owner_namespace) const;
  // Visits the bound pods that a term of the pod being scheduled matches.
  void for_each_match(const PodAffinityTerm& term, const std::function<void(const Pod&, const Node&)>& visit) const;
  // Visits the pods of `group` that are still on a node.
  void for_each_member(const AffinityGroup& group, const std::function<void(const Pod&, const Node&)>& visit) const;

  // Whether some answer so far needed the labels of a namespace that was not read. It was then "no".
  bool guessed() const { return guessed_; }

 private:
  bool covers(const PodAffinityTerm& term, Symbol owner_namespace, Symbol ns) const;

  Cycle cycle_;
  mutable bool guessed_ = false;
};

}  // namespace why
