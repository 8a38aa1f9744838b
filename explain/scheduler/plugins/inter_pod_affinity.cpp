#include "explain/scheduler/plugins/affinity_terms.h"
#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

// The pods that some terms count, by topology key and domain.
class DomainMembers {
 public:
  struct Member {
    Symbol domain;
    const Pod* pod;
    const PodAffinityTerm* term;
  };

  // Call sort() after the last of these.
  void gather(const Pod& pod, const PodAffinityTerm& term, const Symbol* domain) {
    if (domain == nullptr) return;
    by_key_[term.topology_key].push_back({*domain, &pod, &term});
    ++size_;
  }

  void sort() {
    for (const auto& entry : by_key_) std::ranges::stable_sort(by_key_[entry.first], {}, place_of);
  }

  void adjust(const Pod& pod, const PodAffinityTerm& term, const Node& node, int delta) {
    const Symbol* domain = node.label(term.topology_key);
    if (domain == nullptr) return;
    std::vector<Member>& members = by_key_[term.topology_key];
    size_ += delta;
    if (delta > 0) {
      members.insert(std::ranges::upper_bound(members, domain->hash(), {}, place_of), {*domain, &pod, &term});
    } else {
      std::erase_if(members, [&](const Member& member) { return member.pod == &pod && member.term == &term; });
    }
  }

  // The first of those in the node's domain of `key`, counted by `term` if that is given; null if none.
  const Member* first_near(const Node& node, Symbol key, const PodAffinityTerm* term = nullptr) const {
    const std::vector<Member>* members = by_key_.find(key);
    const Symbol* domain = node.label(key);
    if (members == nullptr || domain == nullptr) return nullptr;
    auto member = std::ranges::lower_bound(*members, domain->hash(), {}, place_of);
    for (; member != members->end() && member->domain == *domain; ++member) {
      if (term == nullptr || member->term == term) return &*member;
    }
    return nullptr;
  }

  const FlatMap<std::vector<Member>>& by_key() const { return by_key_; }
  bool empty() const { return size_ == 0; }

 private:
  // It only brings the members of a domain together: the order of the domains is never seen.
  static constexpr auto place_of = [](const Member& member) { return member.domain.hash(); };

  FlatMap<std::vector<Member>> by_key_;
  int size_ = 0;
};

class AffinityFilter final : public Filter {
 public:
  explicit AffinityFilter(const Cycle& cycle)
      : matcher_(cycle),
        wanted_(cycle.pod.spec.affinity->pod.required),
        shunned_(cycle.pod.spec.affinity->anti.required) {
    if (!wanted_.empty()) {
      matcher_.for_each_match(wanted_[0], [&](const Pod& other, const Symbol*) {
        if (!is_friend(other)) return;
        const Node& node = *cycle.world.node(other.spec.node_name)->node;
        for (const PodAffinityTerm& term : wanted_) friends_.gather(other, term, node.label(term.topology_key));
      });
      is_own_friend_ = is_friend(cycle.pod);
    }
    // With pods or namespaces unread, a friend may be where we see none.
    sees_all_friends_ = !matcher_.guessed() && std::ranges::all_of(wanted_, [&](const PodAffinityTerm& term) {
      return cycle.world.knows(Kind::pod, namespace_to_search(term, cycle.pod.meta.ns));
    });
    for (const PodAffinityTerm& term : shunned_) {
      matcher_.for_each_match(term, [&](const Pod& other, const Symbol* domain) { foes_.gather(other, term, domain); });
    }
    cycle.world.for_each_affinity_group(*cycle.pod.meta.labels, [&](const AffinityGroup& group) {
      for (const PodAffinityTerm& term : group.affinity->anti.required) {
        if (!matcher_.matches_pod(term, group.ns)) continue;
        matcher_.for_each_member(
            group, term, [&](const Pod& other, const Symbol* domain) { objectors_.gather(other, term, domain); });
      }
    });
    for (DomainMembers* members : {&friends_, &foes_, &objectors_}) members->sort();
  }

  bool has_nothing_to_check() const { return wanted_.empty() && shunned_.empty() && objectors_.empty(); }
  bool guessed() const { return matcher_.guessed(); }

  void check(const NodeState& state, Findings& found) const override {
    const Node& node = *state.node;
    const bool is_first_of_its_kind = friends_.empty() && is_own_friend_;
    for (const PodAffinityTerm& term : wanted_) {
      const Symbol* domain = node.label(term.topology_key);
      const bool met =
          is_first_of_its_kind || !sees_all_friends_ || friends_.first_near(node, term.topology_key) != nullptr;
      if (domain == nullptr || !met) found.block(NoAffinePod{&term, domain, !friends_.empty()});
    }
    for (const PodAffinityTerm& term : shunned_) {
      if (const auto* foe = foes_.first_near(node, term.topology_key, &term)) {
        found.block(AntiAffinityConflict{&term, foe->pod, *node.label(term.topology_key), true});
      }
    }
    for (const auto& entry : objectors_.by_key()) {
      if (const auto* objector = objectors_.first_near(node, entry.first)) {
        found.block(AntiAffinityConflict{objector->term, objector->pod, *node.label(entry.first), false});
      }
    }
  }

  void adjust(const Pod& other, const Node& node, int delta) override {
    if (is_friend(other)) {
      for (const PodAffinityTerm& term : wanted_) friends_.adjust(other, term, node, delta);
    }
    for (const PodAffinityTerm& term : shunned_) {
      if (matcher_.own_term_matches(term, other)) foes_.adjust(other, term, node, delta);
    }
    for (const PodAffinityTerm& term : other.spec.affinity->anti.required) {
      if (matcher_.matches_pod(term, other.meta.ns)) objectors_.adjust(other, term, node, delta);
    }
  }

 private:
  // Only a pod that matches all the required terms counts for any.
  bool is_friend(const Pod& other) const {
    return std::ranges::all_of(wanted_,
                               [&](const PodAffinityTerm& term) { return matcher_.own_term_matches(term, other); });
  }
  TermMatcher matcher_;
  const std::vector<PodAffinityTerm>& wanted_;
  const std::vector<PodAffinityTerm>& shunned_;
  DomainMembers friends_;    // Those that the pod wants to be near.
  DomainMembers foes_;       // Those that it must avoid.
  DomainMembers objectors_;  // Those whose own rules bar it.
  bool is_own_friend_ = false;
  bool sees_all_friends_ = true;
};

}  // namespace

Prepared prepare_inter_pod_affinity(const Cycle& cycle) {
  auto filter = std::make_unique<AffinityFilter>(cycle);
  Prepared prepared;
  if (filter->guessed()) prepared.needs(cycle.world, Kind::namespace_);
  if (!filter->has_nothing_to_check()) prepared.filter = std::move(filter);
  return prepared;
}

Scores score_inter_pod_affinity(const Cycle& cycle, Candidates nodes) {
  const PluginArgs& args = cycle.profile.args(Plugin::inter_pod_affinity);
  const Affinity& own = *cycle.pod.spec.affinity;
  if (args.ignore_existing_preferences && own.pod.preferred.empty() && own.anti.preferred.empty()) return std::nullopt;

  const TermMatcher matcher(cycle);
  FlatMap<std::unordered_map<Symbol, std::int64_t>> sums;
  const auto credit = [&](const PodAffinityTerm& term, std::int64_t weight) {
    return [&sums, key = term.topology_key, weight](const Pod&, const Symbol* domain) {
      if (domain != nullptr) sums[key][*domain] += weight;
    };
  };
  for (const auto& [weight, term] : own.pod.preferred) matcher.for_each_match(term, credit(term, weight));
  for (const auto& [weight, term] : own.anti.preferred)
    matcher.for_each_match(term, credit(term, -std::int64_t{weight}));
  const std::int64_t hard_weight = args.hard_affinity_weight.value_or(1);
  cycle.world.for_each_affinity_group(*cycle.pod.meta.labels, [&](const AffinityGroup& group) {
    const auto weigh = [&](const PodAffinityTerm& term, std::int64_t weight) {
      if (weight != 0 && matcher.matches_pod(term, group.ns))
        matcher.for_each_member(group, term, credit(term, weight));
    };
    for (const PodAffinityTerm& term : group.affinity->pod.required) weigh(term, hard_weight);
    for (const auto& [weight, term] : group.affinity->pod.preferred) weigh(term, weight);
    for (const auto& [weight, term] : group.affinity->anti.preferred) weigh(term, -std::int64_t{weight});
  });
  if (sums.empty() || nodes.empty()) return std::nullopt;

  std::vector<std::int64_t> scores = score_each(nodes, [&](const NodeState& state) {
    std::int64_t raw = 0;
    for (const auto& [key, by_domain] : sums) {
      const Symbol* domain = state.node->label(key);
      const auto sum = domain != nullptr ? by_domain.find(*domain) : by_domain.end();
      if (sum != by_domain.end()) raw += sum->second;
    }
    return raw;
  });
  const std::int64_t least = *std::min_element(scores.begin(), scores.end());
  const auto range = static_cast<double>(*std::max_element(scores.begin(), scores.end()) - least);
  for (std::int64_t& score : scores) {
    score = range > 0 ? static_cast<std::int64_t>(100 * (static_cast<double>(score - least) / range)) : 0;
  }
  return scores;
}

}  // namespace why
