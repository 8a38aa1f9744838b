#pragma once

#include "explain/scheduler/framework.h"

namespace why {

// The one namespace in which the term can match a pod; empty if there may be several.
inline Symbol namespace_to_search(const PodAffinityTerm& term, Symbol owner_namespace) {
  return term.namespaces.empty() && !term.namespace_selector ? owner_namespace : Symbol();
}

// Decides which pods a pod affinity term is about, for the filter and the scorer of InterPodAffinity.
class TermMatcher {
 public:
  explicit TermMatcher(const Cycle& cycle) : cycle_(cycle) {}

  // Whether a term of the pod being scheduled matches `other`.
  bool own_term_matches(const PodAffinityTerm& term, const Pod& other) const;
  // Whether a term of a pod in `owner_namespace` matches the pod being scheduled.
  bool matches_pod(const PodAffinityTerm& term, Symbol owner_namespace) const;
  // Each of these two visits pods that are on a node, with that node's value of the term's topology key, if it has one.
  using Visitor = std::function<void(const Pod&, const Symbol* domain)>;
  // Those that a term of the pod being scheduled matches.
  void for_each_match(const PodAffinityTerm& term, const Visitor& visit) const;
  // Those of a group that has this term.
  void for_each_member(const AffinityGroup& group, const PodAffinityTerm& term, const Visitor& visit) const;
  // Whether some answer so far needed the labels of a namespace that was not read. It was then "no".
  bool guessed() const { return guessed_; }

 private:
  bool covers(const PodAffinityTerm& term, Symbol owner_namespace, Symbol ns) const;

  Cycle cycle_;
  mutable bool guessed_ = false;
};

}  // namespace why
