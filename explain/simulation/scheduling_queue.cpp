#include "explain/scheduler/plugins/affinity_terms.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/scheduler/reasons.h"
#include "explain/simulation/simulated_cluster.h"
#include "explain/workloads/owners/ownership.h"

// The scheduler's queue in a simulation.
namespace why {
namespace {

// A test that is cheap enough for every Pending pod of the cluster.
bool might_fit(const Pod& pod, const PodLoad& load, const NodeState* state) {
  if (state == nullptr) return false;
  const auto has_room = [&](std::int64_t Amounts::*resource) {
    return load.request.*resource <=
           std::max<std::int64_t>(0, wrapping_subtract(state->allocatable.*resource, state->requested.*resource));
  };
  return has_room(&Amounts::cpu) && has_room(&Amounts::memory) && selects_node(pod.spec, *state->node) &&
         tolerates_node(pod.spec, *state->node);
}

// A pod that matches its own affinity may go anywhere, but only once no other pod matches it.
bool is_last_friend(const TermMatcher& matcher, const Pod& pod, const Pod& leaving) {
  return std::ranges::all_of(pod.spec.affinity->pod.required, [&](const PodAffinityTerm& term) {
    if (!matcher.own_term_matches(term, pod) || !matcher.own_term_matches(term, leaving)) return false;
    bool has_others = false;
    matcher.for_each_match(term, [&](const Pod& other, const Node&) { has_others = has_others || &other != &leaving; });
    return !has_others;
  });
}

// The StatefulSet of `pod`, if it has pods to create once this one runs.
std::optional<ObjectRef> set_that_waits_for(const WhatIf& world, const Pod& pod) {
  const std::optional<ObjectRef> ref = workload_of(world, pod);
  const Workload* set = ref && ref->kind == Kind::stateful_set ? world.workload(*ref) : nullptr;
  return set != nullptr && std::ssize(world.pods_controlled_by(*ref)) < set->replicas() ? ref : std::nullopt;
}

}  // namespace

bool have_same_needs(const Pod& left, const Pod& right) {
  const auto storage = [](const Pod& pod) {
    std::vector<std::pair<Symbol, Shared<VolumeSource>>> sources;
    for (const Volume& volume : pod.spec.volumes) {
      if (*volume.source != VolumeSource{}) sources.emplace_back(pod.claim_of(volume), volume.source);
    }
    return sources;
  };
  const auto needs = [](const Pod& pod) {
    const PodSpec& s = pod.spec;
    return std::tie(pod.meta.ns, pod.meta.labels, s.containers, s.init_containers, s.node_selector, s.affinity,
                    s.tolerations, s.spread, s.scheduler_name, s.priority, s.preemption_policy, s.overhead, s.resources,
                    s.gates, s.resource_claims, pod.status.resource_claims, pod.status.nominated_node);
  };
  return needs(left) == needs(right) && storage(left) == storage(right);
}

// Other Pending pods want the room that opens too. Those of no lower priority are assumed to get there first.
void SimulatedCluster::let_rivals_in() {
  if (opened_.empty() || waiting_.empty()) return;
  const std::int32_t priority = waiting_.front().pod->priority();
  std::unordered_set<const Pod*> own;
  for (const Waiting& entry : waiting_) own.insert(entry.pod);
  const Pod* last_failure = nullptr;
  for (const Pod* rival : std::vector(world().unbound_pods())) {
    if (own.contains(rival) || rival->priority() < priority || !rival->is_active()) continue;
    if (last_failure != nullptr && have_same_needs(*rival, *last_failure)) continue;
    const PodLoad& load = *world().resident(*rival).load;
    result_.evaluations += 1 + static_cast<std::int64_t>(opened_.size() / 16);
    Placement placement;
    if (scheduler_.profile_for(*rival) != nullptr &&
        std::ranges::any_of(opened_, [&](Symbol name) { return might_fit(*rival, load, world().node(name)); })) {
      placement =
          scheduler_.place(world(), *rival, {.tie_seed = order_.tie_seed, .may_preempt = false, .only = &opened_});
      result_.evaluations += placement.evaluations;
    }
    last_failure = placement.node == nullptr ? rival : nullptr;
    if (placement.node == nullptr) continue;
    // Its controller is not played, and the pods that follow could take the room before a drain needs it.
    if (const auto set = scenario_.drained.empty() ? std::nullopt : set_that_waits_for(world(), *rival))
      result_.doubts.insert({{}, fmt::format("the room that further pods of {} will take", set->str())});
    bind(*rival, *placement.node, false, nullptr);
    ++result_.rivals_placed;
  }
  opened_.clear();
}

// Returns whether the pod got a node or began to preempt.
bool SimulatedCluster::try_to_place(Waiting& entry) {
  const Pod& pod = *entry.pod;
  const std::set<Symbol> pinned{pin_};
  const bool awaits_victims = std::ranges::any_of(entry.victims, [&](const Pod* victim) {
    return world().pod(victim->meta.ns, victim->meta.name) != nullptr &&
           !is_simulated(*world().pod(victim->meta.ns, victim->meta.name));
  });
  if (scheduler_.profile_for(pod) == nullptr) {
    if (entry.replaces) result_.doubts.insert({{}, fmt::format("the scheduler {}", pod.spec.scheduler_name)});
    if (!entry.replaces) return false;
  }
  Placement placement = scheduler_.place(
      world(), pod, {turn_++, order_.tie_seed, !awaits_victims, pin_.empty() || entry.replaces ? nullptr : &pinned});
  result_.evaluations += placement.evaluations;
  if (placement.node == nullptr) return false;
  result_.doubts.merge(placement.doubts);
  if (placement.tied) note_choice();
  if (placement.victims.empty()) {
    bind(pod, *placement.node, entry.faulty, &entry);
    entry.pod = nullptr;
    return true;
  }
  if (++entry.preemptions > 8) {  // Each victim's replacement lands where it is in the way again.
    result_.doubts.insert({{}, "a pod that preempts again and again"});
    return false;
  }
  Pod nominated = pod;
  nominated.status.nominated_node = placement.node->meta.name;
  entry.pod = &world().replace_pod(pod, std::move(nominated));
  entry.victims = placement.victims;
  if (entry.replaces) {
    result_.displaced[*entry.replaces].replacement = entry.pod;
    result_.displaced[*entry.replaces].replacement_preempts = true;
  }
  return true;
}

// Among equals any pod may come first: the oldest has waited longest, but the newest is not backing off.
void SimulatedCluster::sort_queue() {
  const auto rank = [&](const Waiting& entry) {
    std::uint64_t among_equals = order_.queue == Order::Queue::newest_first ? ~entry.arrival : entry.arrival;
    if (order_.queue == Order::Queue::shuffled) among_equals *= 0x9e3779b97f4a7c15U * (2 * order_.tie_seed + 1);
    return std::pair(-std::int64_t{entry.pod->priority()}, among_equals);
  };
  std::sort(waiting_.begin(), waiting_.end(), [&](const Waiting& a, const Waiting& b) { return rank(a) < rank(b); });
}

bool SimulatedCluster::schedule(bool subjects_too) {
  sort_queue();
  let_rivals_in();

  const bool all_alike = met_a_choice_ || std::ranges::all_of(waiting_, [&](const Waiting& entry) {
                           return have_same_needs(*entry.pod, *waiting_[0].pod);
                         });
  bool changed = false;
  const Waiting* last_failure = nullptr;
  std::vector<const Pod*> victims;
  for (Waiting& entry : waiting_) {
    if (entry.failed_at == epoch_ || (!subjects_too && !entry.replaces)) continue;
    const bool is_hopeless =
        last_failure != nullptr && last_failure->failed_at == epoch_ && have_same_needs(*entry.pod, *last_failure->pod);
    if (is_hopeless || !try_to_place(entry)) {
      entry.failed_at = epoch_;
      last_failure = &entry;
      continue;
    }
    changed = true;
    if (!all_alike) note_choice();  // Another pod might have had that room.
    if (entry.pod != nullptr) victims = entry.victims;
    if (!victims.empty() || order_.stopping == Order::Stopping::last) break;
  }
  std::erase_if(waiting_, [](const Waiting& entry) { return entry.pod == nullptr; });
  for (const Pod* victim : victims) evict(*victim, Displacement::Cause::preempted);
  return changed;
}

// When a pod leaves, the scheduler retries those whose anti-affinity terms all match it. It misses a pod that only some
// terms kept away, one that the leaving pod's own rule barred, and one that may now be the first of its group.
void SimulatedCluster::note_unnoticed_departure(const Pod& leaving) {
  if (!behaviours().misses_departure_of_repelling_pod) return;
  for (Waiting& entry : waiting_) {
    const Affinity& own = *entry.pod->spec.affinity;
    const bool waits_to_be_first = entry.failed_at >= 0 && !own.pod.required.empty();
    if (leaving.spec.affinity->anti.required.empty() && own.anti.required.size() < 2 && !waits_to_be_first) continue;
    const TermMatcher matcher(scheduler_.cycle_for(world(), *entry.pod));
    const auto is_about_it = [&](const PodAffinityTerm& term) { return matcher.own_term_matches(term, leaving); };
    if (!own.anti.required.empty() && std::ranges::all_of(own.anti.required, is_about_it)) continue;
    const auto objects = [&](const PodAffinityTerm& term) { return matcher.matches_pod(term, leaving.meta.ns); };
    entry.is_overlooked = entry.is_overlooked || std::ranges::any_of(own.anti.required, is_about_it) ||
                          std::ranges::any_of(leaving.spec.affinity->anti.required, objects) ||
                          (waits_to_be_first && is_last_friend(matcher, *entry.pod, leaving));
  }
}

// A pod that names its node skips the scheduler, but the kubelet repeats some of the checks.
bool SimulatedCluster::kubelet_would_admit(const Pod& pod) {
  WhatIf without = world();
  without.remove_pod(pod);
  const NodeState* state = without.node(pod.spec.node_name);
  if (state == nullptr) return false;
  Attempt attempt(scheduler_.cycle_for(without, pod));
  for (const Blocker& blocker : attempt.check(*state, Attempt::Depth::everything).blockers) {
    const auto* taint = blocker.as<UntoleratedTaint>();
    if (blocker.plugin != Plugin::node_resources_fit && blocker.plugin != Plugin::node_ports &&
        blocker.plugin != Plugin::node_affinity && (taint == nullptr || taint->taint->effect != "NoExecute")) {
      continue;
    }
    result_.obstacles.emplace_back(StartupFault{
        StartupFault::What::refused, &pod, {}, name_of(blocker.plugin), reason_of(blocker.evidence, behaviours())});
    return false;
  }
  return true;
}

}  // namespace why
