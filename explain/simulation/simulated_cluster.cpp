#include "explain/simulation/simulated_cluster.h"

#include "explain/workloads/claims.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/pod_factory.h"

namespace why {
namespace {

Pod started(Pod pod, const WhatIf& world, bool ready) {
  pod.status = {
      .phase = ready ? "Running" : "Pending", .start_time = world.now(), .resource_claims = pod.status.resource_claims};
  return pod;
}

}  // namespace

SimulatedCluster::SimulatedCluster(const Scheduler& scheduler, const Scenario& scenario, const Order& order)
    : scheduler_(scheduler),
      scenario_(scenario),
      order_(order),
      result_{scenario.world},
      opened_(scenario.opened),
      pin_(scenario.pin) {
  for (const Pod* pod : scenario.workload ? pods_of(world(), *scenario.workload) : std::vector<const Pod*>()) {
    ready_ += pod->is_active() && pod->is_ready() ? 1 : 0;
  }
  if (scenario.workload) {
    result_.fewest_ready = ready_;
    result_.start = result_.finish = {.desired = world().workload(*scenario.workload)->replicas(), .ready = ready_};
  }
  for (const Pod* pod : world().terminating_pods()) {
    if (scenario.others_finish_terminating || is_played(*pod)) terminating_.push_back(pod);
  }
}

bool SimulatedCluster::is_played(const Pod& pod) const {
  return played_workload_of(scenario_, world(), pod).has_value();
}

void SimulatedCluster::count_ready(const Pod& pod, int delta) {
  if (!result_.fewest_ready || !pod.is_ready() || workload_of(world(), pod) != scenario_.workload) return;
  ready_ += delta;
  result_.fewest_ready = std::min(*result_.fewest_ready, ready_);
}

bool SimulatedCluster::create(Admitted admitted, const std::vector<VolumeClaim>& claims, bool faulty) {
  Pod& pod = admitted.pod;
  pod.meta.uid = fmt::format("{}{}", simulated_uid_prefix, ++names_given_);
  result_.doubts.merge(admitted.doubts);
  result_.evaluations += 10;
  if (!admitted.refusal) admitted.refusal = quotas_.refusal(world(), pod, claims);
  if (admitted.refusal) {
    admitted.refusal->pod = &world().keep(std::move(pod));
    refusals_.push_back(std::move(*admitted.refusal));
    return false;
  }
  const bool grows = ++growth_ > 0 && !admitted.is_replacement;
  if (grows && !world().knows(Kind::quota, pod.meta.ns)) result_.doubts.insert({Kind::quota, {}});
  for (const VolumeClaim& claim : claims) {
    if (submit_claim(world(), behaviours(), claim)) result_.assumptions.insert("new volumes are provisioned");
  }
  create_own_claims(world(), pod);
  const Pod& created = world().add_pod(std::move(pod));
  quotas_.record(world(), created, 1);
  result_.is_idle = false;
  adopt(created, faulty);
  return true;
}

void SimulatedCluster::adopt(const Pod& pod, bool faulty) {
  if (!pod.is_active() || pod.is_ready()) return;
  if (!pod.is_bound()) {
    const bool is_new = std::ranges::count(waiting_, &pod, &Waiting::pod) == 0;
    if (is_new) waiting_.push_back({.pod = &pod, .faulty = faulty, .arrival = ++arrivals_});
    return;
  }
  if (faulty || startup_fault(world(), pod)) return;
  if (is_simulated(pod) && !kubelet_would_admit(pod)) return;
  result_.assumptions.insert("new pods become ready");
  result_.is_idle = false;
  count_ready(world().replace_pod(pod, started(pod, world(), true)), 1);
}

void SimulatedCluster::terminate(const Pod& pod) {
  if (!world().contains(pod) || pod.meta.terminating()) return;
  result_.is_idle = false;
  count_ready(pod, -1);
  std::erase_if(waiting_, [&](const Waiting& entry) { return entry.pod == &pod; });
  if (!pod.is_bound()) return remove(pod);
  Pod leaving = pod;
  leaving.meta.deleted = {world().now().seconds + 30};
  terminating_.push_back(&world().replace_pod(pod, std::move(leaving)));
  note_choice();  // It may be gone before or after the next pod is tried.
  ++epoch_;
}

void SimulatedCluster::evict(const Pod& pod, Displacement::Cause cause) {
  if (!world().contains(pod)) return;
  if (pod.meta.terminating()) {
    if (std::ranges::count(terminating_, &pod) == 0) terminating_.push_back(&pod);
    return;
  }
  const bool is_replaced = !is_bare(world(), pod);
  if (is_replaced && !is_played(pod)) to_replace_.push_back(result_.displaced.size());
  if (pod.is_bound() || !is_played(pod)) result_.displaced.push_back({&pod, cause, is_replaced});
  terminate(pod);
}

void SimulatedCluster::force_out(const Pod& pod) {
  // A StatefulSet or DaemonSet has been waiting for it to go, and only now replaces it.
  const bool awaits_it = pod.is_controlled_by(Kind::stateful_set) || pod.is_controlled_by(Kind::daemon_set);
  if (pod.meta.terminating() && awaits_it && !is_bare(world(), pod) && !is_played(pod)) {
    to_replace_.push_back(result_.displaced.size());
    result_.displaced.push_back({&pod, Displacement::Cause::deleted, true});
  }
  evict(pod, Displacement::Cause::deleted);
  const Pod* leaving = world().pod(pod.meta.ns, pod.meta.name);
  if (leaving == nullptr) return;
  std::erase(terminating_, leaving);
  note_unnoticed_departure(*leaving);
  remove(*leaving);
}

void SimulatedCluster::set_cordon(Symbol name, bool cordoned) {
  const NodeState* state = world().node(name);
  if (state == nullptr || state->node->spec.unschedulable == cordoned) return;
  world().put_node(with_cordon(*state->node, cordoned));
  opened_.insert(name);
  ++epoch_;
}

bool SimulatedCluster::create_replacements() {
  return std::erase_if(to_replace_, [&](std::size_t position) {
           const Pod& original = *result_.displaced[position].pod;
           const bool keeps_name = original.is_controlled_by(Kind::stateful_set) || original.is_mirror();
           const bool waits_for_it = keeps_name || original.is_controlled_by(Kind::daemon_set);
           if (waits_for_it && world().pod(original.meta.ns, original.meta.name) != nullptr) return false;
           Admitted copy{replacement_for(world(), original)};
           if (!keeps_name) copy.pod.meta.name = fresh_name(original.meta.controller()->name);
           const Symbol name = copy.pod.meta.name;
           const bool is_bound = copy.pod.is_bound();
           copy.is_replacement = true;
           const bool created = create(std::move(copy), {}, !original.is_ready() && startup_fault(world(), original));
           if (created && !is_bound) waiting_.back().replaces = position;
           if (created) result_.displaced[position].replacement = world().pod(original.meta.ns, name);
           return created;
         }) > 0;
}

bool SimulatedCluster::can_finish_terminating(const Pod& pod) const {
  // A Job's own finalizer goes as soon as the pod has stopped.
  const auto lingers = [](Symbol finalizer) { return finalizer != "batch.kubernetes.io/job-tracking"; };
  return !has_overstayed(world(), pod) && std::ranges::none_of(*pod.meta.finalizers, lingers);
}

bool SimulatedCluster::finish_terminating() {
  return std::erase_if(terminating_, [&](const Pod* pod) {
           if (!can_finish_terminating(*pod)) return false;
           note_unnoticed_departure(*pod);
           remove(*pod);
           return true;
         }) > 0;
}

void SimulatedCluster::remove(const Pod& pod) {
  world().remove_pod(pod);
  quotas_.record(world(), pod, -1);
  release_devices(world(), pod);
  if (pod.is_bound()) opened_.insert(pod.spec.node_name);
  --growth_;
  ++epoch_;
}

std::vector<const Pod*> SimulatedCluster::waiting() const {
  std::vector<const Pod*> pods;
  pods.reserve(waiting_.size());
  for (const Waiting& entry : waiting_) pods.push_back(entry.pod);
  return pods;
}

std::vector<const Pod*> SimulatedCluster::awaited_victims() const {
  std::vector<const Pod*> pods;
  for (const Waiting& entry : waiting_) {
    std::copy_if(entry.victims.begin(), entry.victims.end(), std::back_inserter(pods),
                 [&](const Pod* victim) { return world().contains(*victim) && has_overstayed(world(), *victim); });
  }
  return pods;
}

bool SimulatedCluster::is_bystander(const Pod& pod) const {
  return std::ranges::any_of(waiting_, [&](const Waiting& entry) { return entry.pod == &pod && entry.replaces; });
}

void SimulatedCluster::bind(const Pod& pod, const Node& node, bool faulty, const Waiting* entry) {
  if (entry != nullptr && !entry->replaces) {
    if (result_.placed == 0) {
      result_.first_placed = &pod;
      result_.before_first_placement = world();
    }
    pin_ = {};
  }
  scheduler_.reserve(world(), pod, node);
  Pod bound = started(pod, world(), !faulty && !node.is_down());
  bound.spec.node_name = node.meta.name;
  const Pod& placed = world().replace_pod(pod, std::move(bound));
  count_ready(placed, 1);
  ++epoch_;
  if (entry == nullptr) return;
  result_.is_idle = false;
  if (entry->is_overlooked) result_.overlooked.insert(workload_of(world(), placed).value_or(ref_to(placed)));
  if (entry->replaces) result_.displaced[*entry->replaces].replacement = &placed;
  if (entry->replaces && scenario_.drained.empty()) return;
  ++result_.placed;
  result_.landed.insert(node.meta.name);
  if (scenario_.workload || !scenario_.drained.empty()) result_.assumptions.insert("new pods become ready");
}

}  // namespace why
