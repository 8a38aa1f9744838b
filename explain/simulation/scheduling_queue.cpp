#include <utility>

#include "explain/model/names.h"
#include "explain/queues/batch_schedulers.h"
#include "explain/scheduler/plugins/affinity_terms.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/simulation/pod_classes.h"
#include "explain/simulation/simulated_cluster.h"
#include "explain/workloads/claims.h"
#include "explain/workloads/health.h"
#include "explain/workloads/inherited_faults.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

// The scheduler's queue in a simulation.

namespace why {
namespace {

// A test that is cheap enough for every Pending pod of the cluster.
bool might_fit(const Pod& pod, const PodLoad& load, const NodeState* state) {
  if (state == nullptr) return false;
  const auto has_room = [&](std::int64_t Amounts::*resource) {
    return load.request.*resource <= std::max<std::int64_t>(0, state->free(resource));
  };
  return has_room(&Amounts::cpu) && has_room(&Amounts::memory) && selects_node(pod.spec, *state->node) &&
         tolerates_node(pod.spec, *state->node);
}

// A pod that matches its own affinity may go anywhere, but only once no other pod matches it.
bool is_last_friend(const TermMatcher& matcher, const Pod& pod, const Pod& leaving) {
  return std::ranges::all_of(pod.spec.affinity->pod.required, [&](const PodAffinityTerm& term) {
    if (!matcher.own_term_matches(term, pod) || !matcher.own_term_matches(term, leaving)) return false;
    bool has_others = false;
    matcher.for_each_match(term,
                           [&](const Pod& other, const Symbol*) { has_others = has_others || &other != &leaving; });
    return !has_others;
  });
}

// When a pod leaves, the scheduler retries those whose anti-affinity terms all match it. It misses a pod that only some
// terms kept away, one that the leaving pod's own rule barred, and one that may now be the first of its group.
bool is_overlooked(const TermMatcher& matcher, const Pod& pod, const Pod& leaving) {
  const Affinity& own = *pod.spec.affinity;
  const auto is_about_it = [&](const PodAffinityTerm& term) { return matcher.own_term_matches(term, leaving); };
  if (!own.anti.required.empty() && std::ranges::all_of(own.anti.required, is_about_it)) return false;
  const auto objects = [&](const PodAffinityTerm& term) { return matcher.matches_pod(term, leaving.meta.ns); };
  return std::ranges::any_of(own.anti.required, is_about_it) ||
         std::ranges::any_of(leaving.spec.affinity->anti.required, objects) ||
         (!own.pod.required.empty() && is_last_friend(matcher, pod, leaving));
}

// The pods that found no node in one pass over the queue, so that their like need not be tried.
class Failures {
 public:
  explicit Failures(const WhatIf& world) : world_(world) {}

  bool has_just_failed() const { return latest_ != nullptr; }
  bool has_the_like_of(const Pod& pod) const {
    const auto sibling = lasting_.find(pod.meta.owners.identity());
    return (latest_ != nullptr && have_same_needs(world_, pod, *latest_)) ||
           (sibling != lasting_.end() && have_same_needs(world_, pod, *sibling->second));
  }

  // A pod that waits for its victims says nothing about others.
  void note(const Pod& pod, bool speaks_for_others) {
    latest_ = speaks_for_others ? &pod : nullptr;
    if (speaks_for_others && is_self_contained(world_, pod)) lasting_[pod.meta.owners.identity()] = &pod;
  }
  void note_success() { latest_ = nullptr; }

 private:
  const WhatIf& world_;
  const Pod* latest_ = nullptr;
  std::unordered_map<const void*, const Pod*> lasting_;  // By owner. No other pod's placement could help these.
};

// The real scheduler scores a sample of the nodes. When hundreds of pods move, a small one stands for it.
constexpr std::size_t crowd = 200;
constexpr std::size_t scored_in_a_crowd = 6;
constexpr std::size_t unscored_in_a_crowd = 4;  // More than `few_nodes`.

// In a longer queue, a pod that keeps failing is retried less and less often, as the real scheduler does.
constexpr std::size_t long_queue = 32;
constexpr std::int64_t longest_back_off = 1024;
// A pod with no more nodes than this to choose from is easily crowded out.
constexpr std::size_t few_nodes = 3;
constexpr std::size_t most_scarce_placements = 64;

// From 1.35 a pod gets these labels from its node when it is bound. A new pod has them only as copied from a sibling.
void take_topology_labels(Pod& pod, const Node& node) {
  for (const Symbol key : {names::zone, names::region}) {
    const Symbol* own = pod.meta.labels->find(key);
    const Symbol* of_node = node.label(key);
    if (own != nullptr && of_node != nullptr && *own != *of_node) pod.meta.labels.edit()[key] = *of_node;
  }
}

}  // namespace

std::vector<std::pair<const Pod*, const SimulatedCluster::Waiting*>> SimulatedCluster::waiting() const {
  std::vector<std::pair<const Pod*, const Waiting*>> all;
  for (const auto& [pod, entry] : waiting_) all.emplace_back(pod, &entry);
  std::ranges::sort(all, {}, [](const auto& each) { return each.second->arrival; });
  return all;
}

// Other Pending pods want the room that opens too.
bool SimulatedCluster::let_rivals_in(std::optional<std::int32_t> least_priority) {
  if (opened_.empty() || world().unbound_pods().size() == waiting_.size()) return false;
  bool changed = false;
  const Pod* last_failure = nullptr;
  auto next = opened_.begin();
  for (const Pod* rival : std::vector(world().unbound_pods())) {
    if (is_out_of_work()) break;
    spend(1);
    if (waiting_.contains(rival) || rival->priority() < least_priority.value_or(rival->priority()) ||
        !rival->is_active())
      continue;
    if (last_failure != nullptr && have_same_needs(world(), *rival, *last_failure)) continue;
    const PodLoad& load = *world().resident(*rival).load;
    const auto has_room = [&](Symbol name) {
      spend(1);
      return might_fit(*rival, load, world().node(name));
    };
    const auto place_among = [&](const std::set<Symbol>& nodes) {
      Placement found =
          scheduler_.place(world(), *rival, {.tie_seed = order_.tie_seed, .may_preempt = false, .only = &nodes});
      spend(found.evaluations);
      return found;
    };
    Placement placement;
    if (scheduler_.profile_for(*rival) != nullptr && !is_binding_held(*rival) && !gang_to_play(*rival)) {
      // A crowd fills the nodes one after another.
      next = opened_.size() > 64 ? std::find_if(next, opened_.end(), has_room) : opened_.end();
      if (next != opened_.end()) placement = place_among({*next});
      if (placement.node == nullptr && std::ranges::any_of(opened_, has_room)) placement = place_among(opened_);
      if (next == opened_.end()) next = opened_.begin();
    }
    last_failure = placement.node == nullptr ? rival : nullptr;
    if (placement.node == nullptr) continue;
    participant_of(*rival);  // Its controller may go on to make more.
    const auto entry = waiting_.find(rival);
    bind(*rival, *placement.node, entry != waiting_.end() ? Waiting(entry->second) : Waiting{});
    ++result_.rivals_placed;
    note_choice();
    changed = true;
  }
  return changed;
}

bool SimulatedCluster::is_binding_held(const Pod& pod) {
  if (pod.spec.volumes.empty() && pod.status.resource_claims.empty()) return false;
  const std::optional<AwaitsBinding> awaited = awaited_binding(world(), pod);
  const auto waits_for_a_nudge = [&](const Volume& volume) {
    return is_asleep({Kind::pvc, pod.meta.ns, pod.pvc_of(volume)});
  };
  return (awaited && awaited->is_overdue) ||
         (!asleep_.empty() && std::ranges::any_of(pod.spec.volumes, waits_for_a_nudge));
}

void SimulatedCluster::bind(const Pod& pod, const Node& node, const Waiting& entry) {
  const bool replaces = replacements_.contains(&pod);
  if (entry.matters && !replaces) {
    if (result_.placed == 0) {
      result_.first_placed = &pod;
      result_.before_first_placement = world();
    }
    pin_ = {};
  }
  if (const auto misfit = entry.matters ? misfit_reservation(world(), behaviours(), pod) : std::nullopt)
    result_.obstacles.emplace_back(*misfit);
  const bool is_of_a_drain = replaces && (!scenario_.drained.empty() || !scenario_.lost.empty());
  const bool must_run = entry.matters || entry.is_in_flight || (is_of_a_drain && !is_placeholder(pod));
  margin_.note_placement(world(), pod, node.meta.name, must_run);
  scheduler_.reserve(world(), pod, node);
  Pod bound = pod;
  bound.spec.node_name = node.meta.name;
  take_topology_labels(bound, node);
  const Pod* holder = held_volume(world(), bound).holder;
  const bool starts = !entry.faulty && !node.is_down() && holder == nullptr && !inherited_fault(world(), bound);
  bound.status = {.phase = starts ? names::running : Symbol("Pending"),
                  .start_time = world().now(),
                  .resource_claims = pod.status.resource_claims};
  waiting_.erase(&pod);
  const Pod& placed = swap_pod(pod, std::move(bound));
  if (holder != nullptr && !entry.faulty) attaching_[&placed] = holder;
  count_ready(placed, 1);
  spend(30);
  ++epoch_;

  if (!entry.matters && !is_of_a_drain) return;
  result_.is_idle = false;
  if (entry.was_not_requeued) result_.not_requeued.insert(owner_or_self(world(), placed));
  ++result_.placed;
  result_.landed.insert(node.meta.name);
  if (scenario_.goal != Goal::pod_scheduled || scenario_.workload) assume(Assumption::What::pods_become_ready);
}

bool SimulatedCluster::is_meant_to_lose(const Pod& pod) const {
  return !order_.contested_node.empty() && workload_to_play(pod).value_or(ref_to(pod)) == order_.loser;
}

// Whether the contested node is among those that the scheduler would pick from by chance.
bool SimulatedCluster::may_take_contested_node(const Pod& pod) {
  if (order_.contested_node.empty() || !pin_.empty() || is_meant_to_lose(pod)) return false;
  const NodeState* contested = world().node(order_.contested_node);
  if (!might_fit(pod, *world().resident(pod).load, contested)) return false;
  // The scheduler scores only a sample of a large cluster, so any node that fits may be its best.
  if (world().node_count() > nodes_of_a_large_cluster)
    return Attempt(scheduler_.cycle_for(world(), pod)).passes(*contested);
  spend(static_cast<std::int64_t>(world().node_count()));
  const Decision decision = scheduler_.decide(world(), pod);
  return std::ranges::count(decision.best_nodes, contested->node) > 0;
}

void SimulatedCluster::note_scarcity(const Pod& pod, const Placement& placement) {
  std::vector<ScarcePlacement>& noted = result_.scarce_placements;
  if (placement.feasible > few_nodes || noted.size() >= most_scarce_placements ||
      controller_traits_of(pod).one_pod_per_node)
    return;
  ScarcePlacement scarce{.workload = workload_to_play(pod).value_or(ref_to(pod)),
                         .node = placement.node->meta.name,
                         .feasible_nodes = placement.feasible};
  if (const auto replaced = replacements_.find(&pod); replaced != replacements_.end())
    scarce.from = result_.displaced[replaced->second].pod->spec.node_name;
  const auto is_the_same = [&](const ScarcePlacement& other) {
    return other.workload == scarce.workload && other.node == scarce.node;
  };
  if (std::ranges::none_of(noted, is_the_same)) noted.push_back(scarce);
}

// Returns whether the pod got a node or began to preempt.
bool SimulatedCluster::try_to_place(const Pod& pod, Waiting& entry, std::size_t queued) {
  const bool replaces = replacements_.contains(&pod);
  const bool only_filters = has_batch_scheduler(scheduler_, world(), pod);
  if (only_filters) {
    note_unknown(Unknown::of(Unmodelled::batch_scheduler, pod.spec.scheduler_name));
  } else if (scheduler_.profile_for(pod) == nullptr) {
    if (!replaces) return false;
    note_unknown(Unknown::of(Unmodelled::other_scheduler, pod.spec.scheduler_name));
  }
  const bool awaits_victims = std::ranges::any_of(entry.victims, [&](const ObjectRef& victim) {
    const Pod* named = world().pod(victim.ns, victim.name);
    return named != nullptr && named->meta.terminating();
  });
  const std::set<Symbol> pinned = pin_.empty() ? std::set<Symbol>() : std::set{pin_};
  const bool is_in_a_crowd =
      scenario_.takes_shortcuts() && (scenario_.is_one_of_many || queued > crowd || turn_ > crowd ||
                                      scenario_.drained.size() + scenario_.lost.size() > 16);
  // A soft spread rule costs a count of all the pod's like, so deep in a crowd nodes are not scored.
  const bool scores = !is_in_a_crowd || turn_ <= crowd;
  Placement placement =
      scheduler_.place(world(), pod,
                       {.turn = turn_++,
                        .tie_seed = order_.tie_seed,
                        .may_preempt = !awaits_victims && !only_filters,
                        .only = pin_.empty() || !entry.matters ? nullptr : &pinned,
                        .enough = is_in_a_crowd ? (scores ? scored_in_a_crowd : unscored_in_a_crowd) : 0,
                        .scores = scores,
                        .tries_newest_node = is_in_a_crowd && scenario_.surge > 0});
  spend(placement.evaluations);
  if (placement.node == nullptr) return false;
  result_.unknowns.merge(placement.unknowns);
  if (placement.tied) note_choice();
  if (placement.victims.empty()) {
    if (placement.tied && may_take_contested_node(pod)) placement.node = world().node(order_.contested_node)->node;
    note_scarcity(pod, placement);
    bind(pod, *placement.node, Waiting(entry));
    return true;
  }
  // Past this, each victim's replacement must be landing where it is in the way again. In a crowd, other pods often
  // take the room first.
  if (++entry.preemptions > (is_in_a_crowd ? 64 : 8)) {
    note_unknown(Unknown::of(Unmodelled::repeated_preemption));
    return false;
  }
  entry.victims.clear();
  for (const Pod* victim : placement.victims) entry.victims.push_back(ref_to(*victim));
  if (replaces) result_.displaced[replacements_.at(&pod)].replacement_preempts = true;
  Pod nominated = pod;
  nominated.status.nominated_node = placement.node->meta.name;
  swap_pod(pod, std::move(nominated));
  margin_.note_preemption();
  for (const Pod* victim : placement.victims) evict(*victim, Disruption::preempted);
  return true;
}

bool SimulatedCluster::schedule() {
  if (scheduled_at_ == epoch_) return false;
  if (schedule_queued_pods()) return true;
  // Among equals any pod may come first: the oldest has waited longest, but the newest is not backing off.
  std::vector<std::tuple<std::int64_t, std::uint64_t, const Pod*>> queue;
  const bool is_long = waiting_.size() > long_queue && scenario_.takes_shortcuts();
  ++passes_;
  any_backs_off_ = false;
  for (const auto& [pod, entry] : waiting_) {
    if (entry.failed_at == epoch_ || entry.is_not_requeued || entry.group) continue;
    const bool has_one_node = waiting_.size() > crowd && entry.failed_at >= 0 &&
                              controller_traits_of(*pod).one_pod_per_node && pod->spec.affinity->pod.required.empty() &&
                              pod->spec.affinity->anti.required.empty();
    if (has_one_node && !opened_.contains(daemon_node(*pod))) continue;
    if (is_long && !has_one_node && entry.retry_at > passes_ && entry.victims.empty()) {
      any_backs_off_ = true;
      continue;
    }
    std::uint64_t among_equals = order_.queue == Order::Queue::newest_first ? ~entry.arrival : entry.arrival;
    if (order_.queue == Order::Queue::shuffled) among_equals *= 0x9e3779b97f4a7c15U * (2 * order_.tie_seed + 1);
    if (is_meant_to_lose(*pod)) among_equals |= std::uint64_t{1} << 63U;
    queue.emplace_back(-std::int64_t{pod->priority()}, among_equals, pod);
  }
  std::sort(queue.begin(), queue.end());
  spend(std::ssize(waiting_) / 8 + 2 * std::ssize(queue));
  scheduled_at_ = epoch_;

  const bool rivals_go_first = order_.queue != Order::Queue::newest_first && !queue.empty();
  bool changed = rivals_go_first && let_rivals_in(std::get<const Pod*>(queue[0])->priority());
  std::size_t turns = order_.stopping == Order::Stopping::last ? 1 + queue.size() / 16 : queue.size();
  Failures failures(world());
  const Pod* last_success = nullptr;
  for (const auto& [priority, rank, pod] : queue) {
    const auto entry = waiting_.find(pod);
    if (entry == waiting_.end() || is_out_of_work()) continue;
    if (last_success != nullptr && !met_a_choice_ && !have_same_needs(world(), *pod, *last_success)) note_choice();
    const bool is_hopeless = failures.has_the_like_of(*pod);
    if (is_hopeless || is_binding_held(*pod) || !try_to_place(*pod, entry->second, queue.size())) {
      entry->second.failed_at = epoch_;
      entry->second.back_off = std::clamp<std::int64_t>(2 * entry->second.back_off, 1, longest_back_off);
      entry->second.retry_at = passes_ + entry->second.back_off;
      failures.note(*pod, is_hopeless || entry->second.victims.empty());
      continue;
    }
    if (failures.has_just_failed()) note_choice();
    changed = true;
    last_success = pod;
    failures.note_success();
    if (--turns == 0) return true;
  }
  changed = let_rivals_in(std::nullopt) || changed;
  opened_.clear();
  return changed;
}

// Once nothing else can happen, every back-off runs out. So no pod ends Pending that would fit.
bool SimulatedCluster::end_queue_back_offs() {
  if (!std::exchange(any_backs_off_, false)) return false;
  for (auto& entry : waiting_) entry.second.retry_at = 0;
  scheduled_at_ = -1;
  return true;
}

void SimulatedCluster::note_unnoticed_departure(const Pod& leaving) {
  if (!behaviours().misses_departure_of_repelling_pod || order_.retries_eagerly || world().tested_label_keys().empty())
    return;
  const auto note = [&](const Pod& pod, Waiting& entry) {
    spend(1);
    if ((entry.failed_at < 0 && is_simulated(pod)) || entry.is_not_requeued) return;
    entry.is_not_requeued = is_overlooked(TermMatcher(scheduler_.cycle_for(world(), pod)), pod, leaving);
    any_not_requeued_ = any_not_requeued_ || entry.is_not_requeued;
  };
  if (any_with_several_rules_) {
    spend(std::ssize(waiting_) / 4);
    for (auto& [pod, entry] : waiting_) {
      if (has_several_rules(*pod->spec.affinity)) note(*pod, entry);
    }
  }
  for (const PodAffinityTerm& term : leaving.spec.affinity->anti.required) {
    if (!term.selector || waiting_.empty()) continue;
    world().for_each_entry(*term.selector, namespace_to_search(term, leaving.meta.ns), [&](const PodEntry& other) {
      const auto entry = other.is_bound() ? waiting_.end() : waiting_.find(other.pod);
      if (entry != waiting_.end()) note(*other.pod, entry->second);
    });
  }
}

}  // namespace why
