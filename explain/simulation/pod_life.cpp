#include "explain/admission/limit_ranges.h"
#include "explain/admission/pod_security.h"
#include "explain/model/names.h"
#include "explain/scheduler/attempt.h"
#include "explain/scheduler/reasons.h"
#include "explain/simulation/simulated_cluster.h"
#include "explain/workloads/claims.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

// What the API server and the kubelets do with the pods of a simulation.

namespace why {

// A refusal that a controller recorded stands until what was read shows that it is over. One that may be about the
// template stands for every later template too, since we cannot run the rule behind it.
std::optional<Refusal> SimulatedCluster::refusal_of(const Admitted& admitted, const std::vector<Pvc>& claims) {
  const Pod& pod = admitted.pod;
  if (admitted.refusal) return admitted.refusal;
  for (const Pvc& claim : claims) {
    if (auto refusal = limit_range_refusal(world(), claim)) return refusal;
  }
  if (auto refusal = quota_refusal(world(), claims)) return refusal;
  if (auto refusal = quotas_.refusal(world(), pod)) return refusal;
  if (syncing_ == nullptr) return std::nullopt;
  const ObjectRef controller_ref = *controller_of(pod.meta);
  const auto [entry, is_new] = recorded_refusals_.try_emplace(controller_ref);
  if (is_new) entry->second = standing_refusal(world(), syncing_->controller->ref(), controller_ref);
  const std::optional<Refusal>& recorded = entry->second;
  const auto subject = scenario_.subjects.find(syncing_->controller->ref());
  const bool is_rewritten = subject != scenario_.subjects.end() && subject->second.new_template;
  if (recorded && recorded->cause == Refusal::Cause::pod_security && is_rewritten && can_judge_security(world(), pod))
    return std::nullopt;
  const bool is_over = !recorded || is_ours_to_judge(world(), *recorded, pod.meta.ns);
  return is_over ? std::nullopt : recorded;
}

void SimulatedCluster::refuse(Refusal refusal, const ObjectRef& controller_ref) {
  if (syncing_ == nullptr) {
    bare_refusals_.push_back(std::move(refusal));
    return;
  }
  syncing_->refusals.push_back(std::move(refusal));
  refused_.insert(syncing_->controller->ref());
  if (backing_off_.contains(controller_ref)) asleep_.insert(controller_ref);
}

bool SimulatedCluster::may_create(Kind kind, const ObjectRef& controller_ref, const Pod& sample) {
  std::optional<Refusal> refusal = count_refusal(world(), kind, controller_ref.ns);
  if (!refusal && !is_asleep(controller_ref)) return true;
  refused_.insert(controller_ref);
  if (!refusal) return false;
  Pod pod = sample;
  pod.meta.ns = controller_ref.ns;
  pod.meta.simulated = true;
  pod.meta.owners = std::vector<OwnerReference>{
      {controller_ref.kind_name(), controller_ref.name, {}, info(controller_ref.kind).api_version, true}};
  refusal->pod = &world().keep(std::move(pod));
  refuse(std::move(*refusal), controller_ref);
  return false;
}

bool SimulatedCluster::create(Admitted admitted, const std::vector<Pvc>& claims, bool faulty) {
  Pod& pod = admitted.pod;
  const ObjectRef controller_ref = controller_of(pod.meta).value_or(ref_to(pod));
  pod.meta.uid = fmt::format("simulated-{}", ++names_given_);
  pod.meta.simulated = true;
  result_.unknowns.merge(admitted.unknowns);
  spend(30);
  if (std::optional<Refusal> refusal = refusal_of(admitted, claims)) {
    refusal->pod = &world().keep(std::move(pod));
    refuse(std::move(*refusal), controller_ref);
    return false;
  }
  if (syncing_ != nullptr && is_asleep(controller_ref)) refused_.insert(syncing_->controller->ref());
  if ((syncing_ != nullptr && is_asleep(controller_ref)) || is_out_of_work()) return false;

  // A quota that had room for a pod has room for its replacement.
  const bool replaces = admitted.is_replacement || (syncing_ != nullptr && !syncing_->unreplaced.empty());
  if (++growth_ > 0 && !replaces && !world().knows(Kind::quota, pod.meta.ns)) note_unknown({Kind::quota, {}});
  for (const Pvc& claim : claims) {
    if (!submit_pvc(world(), behaviours(), claim)) continue;
    assume(Assumption::What::volumes_provisioned, claim.class_name());
    result_.provisioned_classes.insert(claim.class_name());
  }
  kueue_.prepare(pod);
  create_own_claims(world(), pod);
  const Pod& created = world().add_pod(std::move(pod));
  quotas_.record(world(), created, 1);
  result_.is_idle = false;
  if (syncing_ != nullptr && !syncing_->unreplaced.empty()) {
    std::deque<std::size_t>& open = syncing_->unreplaced;
    const auto original = std::ranges::find_if(open, [&](std::size_t position) {
      const Pod& other = *result_.displaced[position].pod;
      if (controller_traits_of(created).one_pod_per_node) return daemon_node(other) == daemon_node(created);
      return !is_replaced_in_place(other) || other.meta.name == created.meta.name;
    });
    if (original != open.end()) {
      result_.displaced[*original].replacement = &created;
      replacements_[&created] = *original;
      open.erase(original);
    }
  }
  adopt(created, faulty);
  return true;
}

void SimulatedCluster::adopt(const Pod& pod, bool faulty) {
  if (!world().contains(pod) || !pod.is_active() || pod.is_ready()) return;
  if (!pod.is_bound()) {
    const auto [entry, is_new] = waiting_.try_emplace(&pod, Waiting{.faulty = faulty, .arrival = ++arrivals_});
    if (!is_new) return;
    const bool is_named = named_pods_.contains(ref_to(pod));
    const Participant* owner = is_named ? nullptr : participant_of(pod);
    Waiting& waiting = waiting_.at(&pod);
    waiting.matters = is_named || (owner != nullptr && owner->outcome.is_subject);
    waiting.is_in_flight = owner != nullptr && owner->is_in_flight;
    waiting.group = gang_to_play(pod);
    any_queued_ = any_queued_ || waiting.group || has_admission_gate(pod);
    any_with_several_rules_ = any_with_several_rules_ || has_several_rules(*pod.spec.affinity);
    scheduled_at_ = -1;
    return;
  }
  const std::optional<StartupFault> fault = startup_fault(world(), pod);
  if (fault && fault->holder != nullptr) attaching_[&pod] = fault->holder;
  if (!faulty && !fault && (!is_simulated(pod) || kubelet_would_admit(pod))) start(pod);
}

const Pod& SimulatedCluster::swap_pod(const Pod& old, Pod replacement) {
  const Pod& now = world().replace_pod(old, std::move(replacement));
  const auto rekey = [&](auto& map) {
    if (auto entry = map.extract(&old)) {
      entry.key() = &now;
      map.insert(std::move(entry));
    }
  };
  rekey(waiting_);
  rekey(attaching_);
  rekey(replacements_);
  if (const auto entry = replacements_.find(&now); entry != replacements_.end())
    result_.displaced[entry->second].replacement = &now;
  return now;
}

void SimulatedCluster::amend(const Pod& pod, Pod amended) {
  quotas_.record(world(), pod, -1);
  const Pod& now = swap_pod(pod, std::move(amended));
  quotas_.record(world(), now, 1);
  if (const auto entry = waiting_.find(&now); entry != waiting_.end()) entry->second.is_not_requeued = false;
  ++epoch_;
}

void SimulatedCluster::start(const Pod& pod) {
  Pod running = pod;
  running.status = {
      .phase = names::running, .start_time = world().now(), .resource_claims = pod.status.resource_claims};
  attaching_.erase(&pod);
  assume(Assumption::What::pods_become_ready);
  result_.is_idle = false;
  count_ready(swap_pod(pod, std::move(running)), 1);
}

void SimulatedCluster::count_ready(const Pod& pod, int delta) {
  make_owner_due(pod);
  Participant* owner = participant_of(pod);
  if (owner == nullptr || !pod.is_ready() || is_on_dead_node(world(), pod)) return;
  owner->ready += delta;
  owner->outcome.fewest_ready = std::min(owner->outcome.fewest_ready, owner->ready);
}

void SimulatedCluster::terminate(const Pod& pod) {
  result_.is_idle = false;
  count_ready(pod, -1);
  waiting_.erase(&pod);
  attaching_.erase(&pod);
  if (const auto entry = replacements_.extract(&pod)) {
    result_.displaced[entry.mapped()].replacement = nullptr;
    participant_of(pod)->unreplaced.push_back(entry.mapped());
  }
  if (!pod.is_bound()) {
    remove(pod);
    return;
  }
  spend(20);
  Pod leaving = pod;
  leaving.meta.deleted = {world().now().seconds + 30};
  terminating_.push_back(&world().replace_pod(pod, std::move(leaving)));
  note_choice();  // It may be gone before or after the next pod is tried.
  ++epoch_;
}

void SimulatedCluster::retire(const Pod& pod) {
  if (!world().contains(pod) || pod.meta.terminating()) return;
  result_.restarted += pod.is_bound() && !is_simulated(pod) && syncing_->outcome.is_subject ? 1 : 0;
  terminate(pod);
}

void SimulatedCluster::evict(const Pod& given, Disruption cause) {
  Participant* owner = participant_of(given);
  const Pod* pod = world().pod(given.meta.ns, given.meta.name);  // Its controller may have started it on joining.
  if (pod == nullptr || pod->meta.uid != given.meta.uid) return;
  if (pod->meta.terminating()) {
    if (std::ranges::count(terminating_, pod) == 0) terminating_.push_back(pod);
    return;
  }
  margin_.note_eviction(*pod);
  const bool is_replaced = owner != nullptr && owner->controller->notice_disruption(*pod, cause);
  if (!replacements_.contains(pod) && (pod->is_bound() || (!is_replaced && owner != nullptr))) {
    if (is_replaced) owner->unreplaced.push_back(result_.displaced.size());
    result_.displaced.push_back({.pod = pod,
                                 .cause = cause,
                                 .is_replaced = is_replaced,
                                 .is_of_a_subject = owner != nullptr && owner->outcome.is_subject});
  }
  terminate(*pod);
}

void SimulatedCluster::force_out(const Pod& pod) {
  evict(pod, Disruption::deleted);
  const Pod* leaving = world().pod(pod.meta.ns, pod.meta.name);
  if (leaving == nullptr || !leaving->meta.terminating()) return;
  std::erase(terminating_, leaving);
  remove(*leaving);
}

// A pod that was terminating before the run is of no concern unless its workload takes part or its node is drained.
void SimulatedCluster::note_finalizers(const Pod& leaving) {
  if (leaving.meta.finalizers.empty()) return;
  if (existing_participant_of(leaving) == nullptr && std::ranges::count(scenario_.drained, leaving.spec.node_name) == 0)
    return;
  for (const Symbol finalizer : leaving.meta.finalizers) {
    // The Job controller removes its own finalizer as soon as the pod has stopped.
    if (finalizer != "batch.kubernetes.io/job-tracking") assume(Assumption::What::finalizer_removed, finalizer);
  }
}

bool SimulatedCluster::finish_terminating() {
  spend(std::ssize(terminating_) / 4);
  bool changed = false;
  for (const Pod* pod : std::exchange(terminating_, {})) {
    if (!world().contains(*pod)) continue;
    if (is_stuck_terminating(world(), *pod)) {
      terminating_.push_back(pod);
      continue;
    }
    note_finalizers(*pod);
    remove(*pod);
    changed = true;
  }
  return changed;
}

void SimulatedCluster::remove(const Pod& pod) {
  // A pod that was on its way out before is no reason for its controller to join in, unless it waits for that.
  const bool was_leaving = world().cluster().find<Pod>(pod.meta.ns, pod.meta.name) == &pod && pod.meta.terminating();
  const std::optional<ObjectRef> owner = was_leaving ? top_controller_of(world(), pod) : std::nullopt;
  if (!was_leaving || is_replaced_in_place(pod) || (owner && participants_.contains(*owner))) make_owner_due(pod);
  if (pod.is_bound()) note_unnoticed_departure(pod);
  world().remove_pod(pod);
  quotas_.record(world(), pod, -1);
  release_devices(world(), pod);
  kueue_.release(pod);
  if (pod.is_bound()) opened_.insert(pod.spec.node_name);
  --growth_;
  note_edit();
  std::vector<const Pod*> freed;
  for (const auto& entry : attaching_) {
    if (entry.second->meta.name == pod.meta.name) freed.push_back(entry.first);
  }
  std::sort(freed.begin(), freed.end(), ByName{});
  for (const Pod* each : freed) {
    attaching_[each] = held_volume(world(), *each).holder;
    if (attaching_[each] == nullptr) start(*each);
  }
}

// A pod that names its node skips the scheduler, but the kubelet repeats some of the checks.
bool SimulatedCluster::kubelet_would_admit(const Pod& pod) {
  WhatIf without = world();
  without.remove_pod(pod);
  const NodeState* state = without.node(pod.spec.node_name);
  if (state == nullptr) return false;
  spend(static_cast<std::int64_t>(world().node_count()) + names_given_);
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
