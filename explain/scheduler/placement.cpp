#include "explain/scheduler/placement.h"

#include <queue>
#include "explain/scheduler/faults.h"
#include "explain/scheduler/reasons.h"
#include "explain/scheduler/registry.h"

namespace why {
namespace {

std::size_t break_tie(std::size_t equals, const PlacementOptions& options) {
  if (options.tie_seed < 2) return options.tie_seed == 0 ? 0 : equals - 1;
  return ((options.tie_seed * 7919 + options.turn) * 0x9e3779b97f4a7c15U >> 33U) % equals;
}

const NodeState* pick_best(const Cycle& cycle, Candidates feasible, const PlacementOptions& options, bool& tied) {
  if (feasible.size() == 1) return feasible[0];
  std::vector<std::int64_t> totals(feasible.size());
  run_scorers(cycle, feasible, [&](std::size_t i, Plugin, std::int64_t score) { totals[i] += score; });
  const std::int64_t top = *std::max_element(totals.begin(), totals.end());
  std::vector<const NodeState*> best;
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    if (totals[i] == top) best.push_back(feasible[i]);
  }
  tied = best.size() > 1;
  return best[break_tie(best.size(), options)];
}

std::int64_t work_of_spreading(const WhatIf& world, const Pod& pod) {
  if (pod.spec.spread.empty()) return 0;
  const auto is_by_class = [&](const SpreadConstraint& each) {
    return !each.is_hard() || world.node_classes().agree_on(each.topology_key);
  };
  const auto nodes = static_cast<std::int64_t>(world.node_count());
  return std::ranges::all_of(*pod.spec.spread, is_by_class) ? std::min<std::int64_t>(nodes / 4, 30) : nodes / 4;
}

// Remembers, for one attempt, which classes of nodes the pod cannot go to.
class ClassScreen {
 public:
  explicit ClassScreen(Attempt& attempt)
      : attempt_(attempt), verdicts_(attempt.cycle().world.node_classes().count(), Verdict::untried) {}

  bool rules_out(const NodeDigest& node) {
    const Verdict known = verdicts_[node.node_class];
    return (known != Verdict::untried ? known : judge(node.node_class)) == Verdict::out;
  }

 private:
  enum class Verdict : std::uint8_t { untried, open, out };

  // Kept apart so that the test above, which runs for every node, is inlined.
  [[gnu::noinline]] Verdict judge(std::size_t node_class) {
    const Node& example = attempt_.cycle().world.node_classes().example(node_class);
    return verdicts_[node_class] = attempt_.rules_out_class_of({.node = &example}) ? Verdict::out : Verdict::open;
  }

  Attempt& attempt_;
  std::vector<Verdict> verdicts_;
};

// Empty if the profile does not compare requests with what is free.
Amounts request_to_fit(const Cycle& cycle) {
  if (std::ranges::count(cycle.profile.filters, Plugin::node_resources_fit) == 0) return {};
  return cycle.world.resident(cycle.pod).load->request;
}

// Gathers the nodes that the pod fits and, while there is none, those that preemption might open.
struct NodeSearch {
  Attempt& attempt;
  Placement& result;
  bool may_preempt = false;
  std::vector<const NodeState*> feasible;
  std::vector<const NodeState*> resolvable;
  bool aborts = false;
  ClassScreen screen{attempt};

  // Returns whether the pod fits.
  bool consider(const NodeState* node) {
    if (node == nullptr) return false;
    ++result.evaluations;
    const Findings& found = attempt.check(*node, Attempt::Depth::first_failure);
    if (found.blockers.empty()) {
      feasible.push_back(node);
      result.unknowns.insert(found.unknowns.begin(), found.unknowns.end());
    } else if (found.blockers[0].as<SchedulerFault>() != nullptr) {
      aborts = true;
    } else if (may_preempt && feasible.empty() && is_resolvable(found.blockers, attempt.cycle().behaviours)) {
      resolvable.push_back(node);
    }
    return found.blockers.empty();
  }

  // Goes round the nodes from `first`, as long as `visit(position, has_room)` says so. Most are of another pool, or
  // full, which shows without running the filters.
  template <class Visit>
  void go_round(std::span<const NodeDigest> nodes, std::size_t first, const Amounts& request, const Visit& visit) {
    std::size_t passed = 0;
    for (std::size_t at = first; passed < nodes.size(); ++passed, ++at) {
      if (at >= nodes.size()) at %= nodes.size();
      const NodeDigest& node = nodes[at];
      if (screen.rules_out(node)) continue;
      const bool has_room = request.cpu <= std::max<std::int64_t>(node.free_cpu, 0) &&
                            request.memory <= std::max<std::int64_t>(node.free_memory, 0);
      if (!visit(at, has_room)) break;
    }
    result.evaluations += static_cast<std::int64_t>(passed / 128);
  }

  // The scheduler fills the emptiest nodes of its sample first. Returns false unless the emptiest is one of many with
  // room, and takes the pod.
  bool take_the_emptiest(const PlacementOptions& options) {
    const Cycle& cycle = attempt.cycle();
    const std::span<const NodeDigest> nodes = cycle.world.nodes().digests();
    const std::size_t real_sample = cycle.profile.sample_size(nodes.size());
    std::size_t compared = 0;
    std::size_t emptiest = 0;
    const auto compare = [&](std::size_t at, bool has_room) {
      if (has_room && (compared++ == 0 || nodes[at].free_cpu > nodes[emptiest].free_cpu)) emptiest = at;
      return compared < real_sample;
    };
    if (options.tries_newest_node) compare(nodes.size() - 1, !screen.rules_out(nodes.back()));
    go_round(nodes, options.turn * (real_sample + 1), request_to_fit(cycle), compare);
    return compared > 4 * options.enough && consider(&cycle.world.node_at(emptiest));
  }

  // Runs the filters until enough nodes fit. Where that is fewer than the scheduler's sample, it also runs them on each
  // node of that sample which is emptier than all before.
  void sample(const PlacementOptions& options) {
    const Cycle& cycle = attempt.cycle();
    std::span<const NodeDigest> nodes = cycle.world.nodes().digests();
    const std::size_t real_sample = cycle.profile.sample_size(nodes.size());
    const bool is_small = options.enough > 0;
    const std::size_t enough = is_small ? options.enough : real_sample;
    std::size_t to_compare = options.only_counts ? 0 : real_sample;
    std::int64_t most_free = 0;
    const auto visit = [&](std::size_t at, bool has_room) {
      if (!has_room) {
        if (may_preempt && feasible.empty() && nodes[at].lowest_priority < cycle.pod.priority())
          resolvable.push_back(&cycle.world.node_at(at));
        return true;
      }
      to_compare -= to_compare > 0 ? 1 : 0;
      if ((feasible.size() < enough || nodes[at].free_cpu > most_free) && consider(&cycle.world.node_at(at)))
        most_free = std::max(most_free, nodes[at].free_cpu);
      return feasible.size() < enough || to_compare > 0;
    };
    if (options.tries_newest_node && nodes.size() > 1) {
      visit(nodes.size() - 1, true);
      nodes = nodes.first(nodes.size() - 1);
    }
    go_round(nodes, options.turn * (real_sample + (is_small ? 1 : 0)), is_small ? request_to_fit(cycle) : Amounts(),
             visit);
  }
};

void adopt_preemption(Preemption best, Placement& result) {
  result.node = best.node;
  result.victims = std::move(best.victims);
  result.tied = best.arbitrary;
  result.unknowns.merge(best.unknowns);
}

std::int64_t work_of(const DryRun& run, const NodeState& node) {
  return run.preemption ? std::ssize(node.residents) : 1;
}

// As the scheduler does it: the best of the first nodes that preemption opens.
void preempt_among_the_first(Attempt& attempt, Candidates nodes, std::size_t wanted, Placement& result) {
  const Cycle& cycle = attempt.cycle();
  const Amounts request = request_to_fit(cycle);
  std::vector<Preemption> candidates;
  for (std::size_t i = 0; i < nodes.size() && candidates.size() < wanted; ++i) {
    if (!least_possible_harm(cycle, *nodes[i], request)) {
      result.evaluations += i % 2 == 0 ? 1 : 0;
      continue;
    }
    DryRun run = dry_run(attempt, *nodes[i]);
    result.evaluations += work_of(run, *nodes[i]);
    if (run.preemption) candidates.push_back(std::move(*run.preemption));
  }
  result.feasible = candidates.size();
  if (!candidates.empty()) adopt_preemption(best_preemption(cycle, std::move(candidates), nodes.size()), result);
}

// The best of all the nodes, which is what the scheduler picks whenever that node is in its sample. They are tried from
// the most promising, until none that is left can do better. Returns false if that takes more than `most` dry runs.
bool preempt_on_the_best(Attempt& attempt, Candidates nodes, std::size_t most, Placement& result) {
  const Cycle& cycle = attempt.cycle();
  const Amounts request = request_to_fit(cycle);
  // A node's least harm is first guessed from its lowest priority, with no victim, and worked out when its turn comes.
  using Ranked = std::pair<PreemptionHarm, std::size_t>;
  std::vector<Ranked> guesses;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (const std::int32_t lowest = nodes[i]->lowest_priority(); lowest < cycle.pod.priority())
      guesses.emplace_back(PreemptionHarm(0, lowest, 0, 0, 0), i);
  }
  result.evaluations += std::ssize(nodes) / 4;
  std::priority_queue untried(std::greater<>{}, std::move(guesses));
  std::optional<std::pair<Ranked, Preemption>> best;
  std::size_t tried = 0;
  while (!untried.empty() && (!best || untried.top() < best->first)) {
    const auto [least, position] = untried.top();
    untried.pop();
    if (std::get<std::size_t>(least) == 0) {
      if (const auto better = least_possible_harm(cycle, *nodes[position], request)) untried.emplace(*better, position);
      continue;
    }
    if (++tried > most) return false;
    DryRun run = dry_run(attempt, *nodes[position]);
    result.evaluations += work_of(run, *nodes[position]);
    if (!run.preemption) continue;
    if (const Ranked own(harm_of(*run.preemption), position); !best || own < best->first)
      best.emplace(own, std::move(*run.preemption));
  }
  if (!best) return true;
  adopt_preemption(std::move(best->second), result);
  result.feasible = 1;
  result.tied = result.tied || nodes.size() > 1;
  return true;
}

void place_by_preemption(Attempt& attempt, std::vector<const NodeState*> nodes, const PlacementOptions& options,
                         Placement& result) {
  // Of equal candidates, the first found wins.
  if (options.tie_seed == 1) {
    std::reverse(nodes.begin(), nodes.end());
  } else {
    std::rotate(nodes.begin(), nodes.begin() + static_cast<std::ptrdiff_t>(break_tie(nodes.size(), options)),
                nodes.end());
  }
  const std::size_t wanted = wanted_candidates(attempt.cycle().profile, nodes.size());
  if (options.only_counts) {
    preempt_among_the_first(attempt, nodes, options.enough, result);
    return;
  }
  // The scheduler looks at one stretch of a long list, and so does this.
  const Candidates stretch = Candidates(nodes).first(std::min(nodes.size(), 6 * wanted));
  const bool is_settled = options.enough > 0 && preempt_on_the_best(attempt, stretch, wanted, result) &&
                          (result.node != nullptr || stretch.size() == nodes.size());
  if (!is_settled) preempt_among_the_first(attempt, nodes, wanted, result);
}

}  // namespace

Placement find_placement(const Cycle& cycle, const PlacementOptions& options) {
  const WhatIf& world = cycle.world;
  const Pod& pod = cycle.pod;
  Attempt attempt(cycle);
  Placement result{.unknowns = attempt.unknowns(), .evaluations = 5 + work_of_spreading(world, pod)};
  if (!attempt.holds().empty() || !attempt.rejections().empty()) return result;

  const bool may_preempt = options.may_preempt && pod.priority() > world.lowest_priority() &&
                           pod.spec.preemption_policy != "Never" &&
                           std::ranges::count(cycle.profile.post_filters, Plugin::default_preemption) > 0;
  NodeSearch search{.attempt = attempt, .result = result, .may_preempt = may_preempt};
  const std::vector<const NodeState*>& feasible = search.feasible;
  search.consider(world.node(pod.status.nominated_node));
  search.resolvable.clear();
  search.aborts = feasible.empty() && fault_in_narrowing(attempt);
  const std::set<Symbol>* named = attempt.narrowed() ? &*attempt.narrowed() : options.only;
  bool is_one_of_many = false;
  if (feasible.empty() && named != nullptr) {
    for (const Symbol name : *named) search.consider(world.node(name));
  } else if (feasible.empty()) {
    is_one_of_many = options.enough > 0 && !options.scores && !options.only_counts && search.take_the_emptiest(options);
    search.resolvable.clear();
    if (!is_one_of_many) search.sample(options);
  }
  const std::size_t found = is_one_of_many ? options.enough : feasible.size();
  if (search.aborts || fault_in_scoring(cycle, found)) return result;

  result.feasible = found;
  if (!feasible.empty()) {
    result.evaluations += std::ssize(feasible);
    const auto free_cpu = [](const NodeState* node) { return node->free(&Amounts::cpu); };
    result.tied = found > 1;
    result.node = (options.scores && !options.only_counts ? pick_best(cycle, feasible, options, result.tied)
                                                          : *std::ranges::max_element(feasible, {}, free_cpu))
                      ->node;
  } else if (!search.resolvable.empty()) {
    place_by_preemption(attempt, std::move(search.resolvable), options, result);
  }
  return result;
}

}  // namespace why
