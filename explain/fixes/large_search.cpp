#include "explain/fixes/large_search.h"

#include "explain/fixes/candidates.h"
#include "explain/fixes/forbidden.h"
#include "explain/fixes/headroom.h"
#include "explain/fixes/proposals/capacity.h"
#include "explain/fixes/write_up.h"
#include "explain/simulation/pod_classes.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

constexpr std::int64_t many_pods_moved = 300;
constexpr std::size_t many_rollouts = 20;
constexpr int most_steps = 16;
constexpr std::int64_t work_of_a_costly_trial = 500'000;  // Past this, a fix gets headroom rather than every order.
constexpr int placements_worth_a_second_margin = 1000;
constexpr std::size_t most_ideas_in_a_step = 4;

std::int64_t count_pods_on(const WhatIf& world, const std::vector<Symbol>& nodes) {
  std::int64_t pods = 0;
  for (const Symbol name : nodes) {
    if (const NodeState* node = world.node(name)) pods += std::ssize(node->residents);
  }
  return pods;
}

// How far a simulation is from its goal.
struct Shortfall {
  std::int64_t pending = 0;
  std::int64_t ruled_out = 0;  // Those of the Pending pods that no amount of free room would help.
  std::int64_t obstacles = 0;
  std::int64_t on_drained_nodes = 0;

  // By a fifth in some respect, which is more than chance does.
  bool is_clearly_below(const Shortfall& other) const {
    return std::ranges::any_of(
        std::array{&Shortfall::pending, &Shortfall::ruled_out, &Shortfall::obstacles, &Shortfall::on_drained_nodes},
        [&](const auto count) { return other.*count > 0 && 5 * (this->*count) <= 4 * (other.*count); });
  }
};

// How many of these nodes, each of another class, are open to the pod if they have room.
std::int64_t count_open_classes(const Cycle& cycle, std::span<const NodeState* const> nodes) {
  Attempt attempt(cycle);
  return std::ranges::count_if(nodes, [&](const NodeState* node) { return !attempt.rules_out_class_of(*node); });
}

Shortfall shortfall_of(const Scheduler& scheduler, const Trial& trial) {
  const Forecast& outcome = trial.outcome;
  Shortfall shortfall{.pending = std::ssize(outcome.unschedulable_pods),
                      .obstacles = std::ssize(outcome.obstacles),
                      .on_drained_nodes = count_pods_on(outcome.end, trial.scenario.drained)};
  const std::vector<const NodeState*> nodes = outcome.end.first_of_each_class();
  for (const Pod* pod : outcome.unschedulable_pods)
    shortfall.ruled_out += count_open_classes(scheduler.cycle_for(outcome.end, *pod), nodes) == 0 ? 1 : 0;
  return shortfall;
}

// A fix for some workloads should not take the room of others, so their replacements count as Pending too.
void add_other_pending_pods(Forecast& outcome) {
  const std::set<const Pod*> listed(outcome.unschedulable_pods.begin(), outcome.unschedulable_pods.end());
  for (const Displacement& each : outcome.displaced) {
    const Pod* pod = each.replacement;
    if (pod != nullptr && !pod->is_bound() && !is_placeholder(*pod) && !listed.contains(pod))
      outcome.unschedulable_pods.push_back(pod);
  }
}

bool restarts_pods(const Proposal& proposal) {
  return std::ranges::any_of(proposal.changes,
                             [](const Change& each) { return std::holds_alternative<EditPods>(each); });
}

// Clearing one node is of no use to hundreds of pods, and nobody weakens the rules of many workloads at a stroke.
bool suits_many_pods(const Proposal& proposal) {
  const Cost cost = proposal.cost();
  const bool edits_many = restarts_pods(proposal) && proposal.changes.size() > 1;
  return proposal.kind() != FixKind::move_pods && cost.risk != Risk::high &&
         cost.harm < (edits_many ? Harm::gives_up : Harm::last_resort);
}

// A proposal deals with the first blocker of a node. Restarting many workloads is in vain if another one remains.
bool edits_many_in_vain(const Scheduler& scheduler, const Forecast& outcome, const Proposal& proposal) {
  const auto* edit = proposal.changes.size() > 1 ? std::get_if<EditPods>(proposal.changes.data()) : nullptr;
  const Pod* pod = representative_pod(outcome);
  if (edit == nullptr || pod == nullptr) return false;
  Pod edited = *pod;
  edit->edit(edited.spec);
  const std::vector<const NodeState*> nodes = outcome.end.first_of_each_class();
  return edited.spec.containers == pod->spec.containers &&
         count_open_classes(scheduler.cycle_for(outcome.end, edited), nodes) <=
             count_open_classes(scheduler.cycle_for(outcome.end, *pod), nodes);
}

// The proposal at a higher degree: by what `more` guesses is still lacking, and at least by a quarter.
std::optional<Proposal> raised(const Proposal& proposal, const Proposal& more) {
  const Tunable& range = *proposal.tunable;
  const int lacking = 1 + (more.tunable ? more.tunable->first_guess : 0);
  if (range.first_guess + 1 >= range.degrees) return std::nullopt;
  return tunable(range.degrees, range.variant, range.first_guess + std::max(lacking, 1 + range.first_guess / 4));
}

// The nodes that a fix should have beyond those that it has just been tried with.
int nodes_to_spare(const Proposal& nodes, const Forecast& outcome) {
  const int by_share = count_of_nodes(nodes) / 8;
  const bool is_costly = outcome.work > scaled_to(outcome.end, work_of_a_costly_trial);
  return is_costly ? std::max(nodes_for_headroom(outcome), by_share / 2) : by_share;
}

// A change of a kind that the trial has already becomes more of that. Nothing if there is no room for it.
std::optional<std::vector<Proposal>> with_change(const WhatIf& world, const Trial& trial, const Proposal& more) {
  std::vector<Proposal> parts = trial.parts;
  const auto earlier = std::ranges::find_if(parts, [&](const Proposal& part) {
    return family_of(part.kind()) == family_of(more.kind()) && part.parts[0].subject == more.parts[0].subject;
  });
  if (earlier == parts.end()) {
    parts.push_back(more);
  } else if (family_of(more.kind()) == FixKind::add_nodes) {
    const int spare = nodes_to_spare(*earlier, trial.outcome) - count_of_nodes(more);
    *earlier = with_more_nodes(world, *earlier, more);
    if (spare > 0) *earlier = with_spare_nodes(world, *earlier, spare);
  } else if (!earlier->tunable || restarts_pods(more) || more.parts[0].kind == FixKind::loosen_pdb) {
    absorb(*earlier, more);
  } else if (std::optional<Proposal> higher = raised(*earlier, more)) {
    *earlier = std::move(*higher);
  } else {
    return std::nullopt;
  }
  return parts.size() <= most_changes ? std::optional(parts) : std::nullopt;
}

// The pods of the other parts are not played, so a fix must not send pods there.
bool leaves_its_part(const Trial& trial) {
  const Scenario& scenario = trial.scenario;
  return std::ranges::any_of(trial.outcome.landed, [&](Symbol node) {
    return !scenario.plays_pods_on(node) && scenario.world.node(node) != nullptr;
  });
}

class FixBuilder {
 public:
  FixBuilder(const SearchRequest& request, std::int64_t& work_left) : asked_(request), work_left_(work_left) {}

  std::optional<Fix> build() {
    Scenario clean = asked_.scenario;
    if (clean.goal == Goal::drain_finishes) clean.goal = Goal::drain_clean;
    std::optional<Trial> trial = Trial{.scenario = clean, .outcome = asked_.forecast};
    if (is_blocked_for_lack_of_room()) {
      // A blocked drain shows only its first Pending pods. Without the PDBs it shows all the room that is lacking.
      Scenario unguarded = clean;
      for (const Pdb* pdb : clean.world.list<Pdb>()) unguarded.world.erase(ref_to(*pdb));
      std::optional<Trial> free = play(unguarded, {}, Orders::one);
      const std::vector<Proposal> room =
          free ? improve(unguarded, std::move(*free), Orders::one).parts : std::vector<Proposal>();
      if (!room.empty()) trial = play(clean, room, Orders::while_cheap);
    }
    if (!trial) return std::nullopt;
    trial = improve(clean, std::move(*trial), Orders::while_cheap);
    if (trial->parts.empty()) return std::nullopt;
    if (trial->works) return write_up(request_for(clean), confirmed(clean, std::move(*trial)));
    // What falls short of a clean end may still do what was asked.
    if (asked_.scenario.goal == clean.goal || !trial->outcome.drain_finished) return std::nullopt;
    trial = play(asked_.scenario, trial->parts, Orders::until_slow);
    return trial && trial->works ? std::optional(write_up(asked_, *trial)) : std::nullopt;
  }

 private:
  SearchRequest request_for(const Scenario& scenario) const {
    return {asked_.scheduler, scenario, asked_.forecast, asked_.in_file, asked_.caveats};
  }

  bool is_blocked_for_lack_of_room() const {
    const Forecast& forecast = asked_.forecast;
    return !asked_.scenario.drained.empty() && !forecast.drain_finished && !forecast.varies &&
           !forecast.unschedulable_pods.empty();
  }

  static bool is_complete(const Trial& trial) {
    return trial.outcome.reached && trial.outcome.unschedulable_pods.empty();
  }

  std::optional<Trial> play(const Scenario& scenario, std::vector<Proposal> parts, Orders orders) {
    if (work_left_ <= 0) return std::nullopt;
    const SearchRequest request = request_for(scenario);
    std::optional<Trial> trial = try_out(request, std::move(parts), work_left_, orders);
    if (!trial || trial->outcome.is_cut_short) return std::nullopt;
    if (leaves_its_part(*trial)) return std::nullopt;
    trial->works = trial->outcome.reached && !is_forbidden(request, *trial);
    add_other_pending_pods(trial->outcome);
    return trial;
  }

  // One of each family: the mildest first, and of those first what restarts no pod.
  Proposals ideas_at(const Trial& trial) {
    ProposalSet found = candidates_at({asked_.scheduler, trial.scenario, trial.outcome, trial.outcome.end}, nullptr);
    work_left_ -= found.evaluations;
    std::ranges::stable_sort(found.proposals, {},
                             [](const Proposal& each) { return std::pair(each.cost().harm, restarts_pods(each)); });
    Proposals ideas;
    std::set<FixKind> families;
    for (Proposal& each : found.proposals) {
      if (!suits_many_pods(each) || edits_many_in_vain(asked_.scheduler, trial.outcome, each)) continue;
      if (families.insert(family_of(each.kind())).second) ideas.push_back(std::move(each));
    }
    return ideas;
  }

  // More of a change that has helped is taken on trust: its last few pods are lost in the noise. Where nothing
  // helps, a change with degrees may only have been too mild.
  std::optional<Trial> next_step(const Scenario& scenario, const Trial& from, Orders orders) {
    const Shortfall before = shortfall_of(asked_.scheduler, from);
    std::size_t tried = 0;
    std::optional<Trial> too_mild;
    for (const Proposal& idea : ideas_at(from)) {
      const std::optional<std::vector<Proposal>> parts = with_change(scenario.world, from, idea);
      std::optional<Trial> trial = parts ? play(scenario, *parts, orders) : std::nullopt;
      if (!trial) continue;
      const bool is_more_of_the_same = parts->size() == from.parts.size();
      if (is_more_of_the_same || shortfall_of(asked_.scheduler, *trial).is_clearly_below(before)) return trial;
      if (!too_mild && idea.tunable && !restarts_pods(idea) && family_of(idea.kind()) != FixKind::add_nodes)
        too_mild = std::move(trial);
      if (++tried == most_ideas_in_a_step) break;
    }
    return too_mild;
  }

  // For a trial that works in its first order. Spare nodes show at less cost that it does in all the others, and serve
  // the cluster better too. Where they do not, those orders are played.
  Trial confirmed(const Scenario& scenario, Trial trial) {
    const int most_margins = trial.outcome.placed > placements_worth_a_second_margin ? 2 : 1;
    for (int round = 0; trial.outcome.has_untried_orders && round < most_margins; ++round) {
      std::vector<Proposal> parts = trial.parts;
      const auto nodes = std::ranges::find(parts, FixKind::add_nodes, &Proposal::kind);
      if (nodes == parts.end()) break;
      *nodes = with_spare_nodes(scenario.world, *nodes, nodes_to_spare(*nodes, trial.outcome));
      std::optional<Trial> wider = play(scenario, std::move(parts), Orders::while_cheap);
      if (!wider || !wider->works) break;
      trial = std::move(*wider);
    }
    if (!trial.outcome.has_untried_orders) return trial;
    std::optional<Trial> thorough = play(scenario, trial.parts, Orders::until_slow);
    if (thorough) thorough = improve(scenario, std::move(*thorough), Orders::until_slow);
    return thorough && thorough->works ? std::move(*thorough) : std::move(trial);
  }

  // Returns the last trial that was a step forward.
  Trial improve(const Scenario& scenario, Trial trial, Orders orders) {
    while (!is_complete(trial) && ++steps_ <= most_steps) {
      std::optional<Trial> next = next_step(scenario, trial, orders);
      if (!next) break;
      trial = std::move(*next);
    }
    return trial;
  }

  const SearchRequest& asked_;
  std::int64_t& work_left_;
  int steps_ = 0;
};

}  // namespace

bool is_large_disruption(const Scenario& scenario) {
  const WhatIf& world = scenario.world;
  std::int64_t pods = count_pods_on(world, scenario.drained) + count_pods_on(world, scenario.lost);
  for (const auto& [ref, update] : scenario.subjects) {
    const Workload* workload = world.workload(ref);
    if (update.new_template && workload != nullptr && scenario.subjects.size() > many_rollouts)
      pods += std::max<std::int64_t>(std::ssize(pods_of(world, ref)), workload->replicas());
  }
  return pods > many_pods_moved;
}

std::optional<Fix> build_up_a_fix(const SearchRequest& request, std::int64_t& work_left) {
  return FixBuilder(request, work_left).build();
}

}  // namespace why
