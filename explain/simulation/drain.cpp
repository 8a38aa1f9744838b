#include "explain/simulation/drain.h"

#include <utility>
#include "explain/autoscalers/pool_templates.h"
#include "explain/autoscalers/pools.h"
#include "explain/simulation/disruption_blocks.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/operators.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/pdbs.h"

namespace why {
namespace {

// KubeVirt keeps this Warning on a VirtualMachineInstance whose evictionStrategy it cannot follow.
const Event* not_migratable_event(const WhatIf& world, Symbol ns, const OwnerReference& vm) {
  for (const Event* event : world.cluster().in_namespace<Event>(ns)) {
    const bool is_about_vm = event->object.kind == vm.kind && event->object.name == vm.name &&
                             (event->object.uid.empty() || event->object.uid == vm.uid);
    if (is_about_vm && event->type == "Warning" &&
        event->message.view().find("not migratable") != std::string_view::npos)
      return event;
  }
  return nullptr;
}

}  // namespace

bool stays_through_drain(const Pod& pod, const Behaviours& behaviours) {
  if (pod.is_mirror()) return true;
  return pod.is_controlled_by(Kind::daemon_set) &&
         (!behaviours.drain_checks_daemon_set_group || controller_of(pod.meta)->custom.empty());
}

bool needs_force(const WhatIf& world, const Pod& pod, const Behaviours& behaviours) {
  if (!stays_through_drain(pod, behaviours)) return pod.meta.controller() == nullptr;
  return !pod.is_mirror() && world.find<DaemonSet>(pod.meta.ns, pod.meta.controller()->name) == nullptr &&
         world.cluster().knows(Kind::daemon_set, pod.meta.ns);
}

Drain::Drain(SimulatedCluster& cluster)
    : cluster_(cluster),
      nodes_(cluster.scenario().drained),
      surge_(cluster.scenario().surge),
      dead_zones_(surge_ ? dead_zones(cluster.world()) : std::set<Symbol>()) {
  if (!cluster.world().knows(Kind::pod)) cluster.note_unknown({Kind::pod, {}});
  note_karpenter_blocks();
  if (surge_) return;
  for (const Symbol name : nodes_) cluster.edit_node(name, [](Node& node) { node = with_cordon(node, true); });
}

// The drain is played on regardless, so that whatever would stop it next is found too.
void Drain::note_karpenter_blocks() {
  const WhatIf& world = cluster_.world();
  bool has_noted_a_budget = false;
  for (const Symbol name : nodes_) {
    const NodeState& node = *world.node(name);
    const bool is_replaced = surge_ && !node.node->meta.terminating();
    const std::vector<DisruptionBlocked> blocks =
        is_replaced ? blocks_on_replacement(world, node) : blocks_on_deletion(world, node);
    for (const DisruptionBlocked& block : blocks) {
      if (block.by == DisruptionBlocked::By::budget && std::exchange(has_noted_a_budget, true)) continue;
      note(block, name);
    }
  }
}

void Drain::begin_batch() {
  for (; next_ < nodes_.size() && std::cmp_less(batch_.size(), std::max(surge_.value_or(1), 1)); ++next_)
    batch_.push_back(nodes_[next_]);
  if (surge_) {
    for (const Symbol name : batch_) {
      const Node& old = *cluster_.world().node(name)->node;
      if (surge_ > 0 && !dead_zones_.contains(zone_of(old)))
        cluster_.add_node(cluster_.world().derived<PoolTemplates>().like(old));
      cluster_.edit_node(name, [](Node& node) { node = with_cordon(node, true); });
    }
  }
  for (const Symbol name : batch_) list_pods_of(name);
  std::ranges::sort(listed_, {}, &Listed::ref);
  if (cluster_.order().evicts_in_reverse) std::reverse(listed_.begin(), listed_.end());
  if (listed_.size() > 1) cluster_.note_choice();
}

void Drain::end_batch() {
  for (const Symbol name : std::exchange(batch_, {})) {
    if (surge_ == 0) cluster_.edit_node(name, [](Node& node) { node = with_cordon(node, false); });
    if (surge_ > 0) cluster_.remove_node(name);
  }
}

// kubectl evicts nothing from a node with a pod that needs --force, and goes on to the next.
void Drain::list_pods_of(Symbol node) {
  const WhatIf& world = cluster_.world();
  std::vector<const Pod*> pods;
  const std::size_t earlier = obstacles_.size();
  for (const Resident& resident : world.node(node)->residents) {
    const Pod& pod = *resident.pod;
    const bool stays = stays_through_drain(pod, cluster_.behaviours());
    if (!stays) pods.push_back(&pod);
    if (needs_force(world, pod, cluster_.behaviours()))
      note(stays ? Obstacle(OrphanedDaemonPod{&pod}) : UnmanagedPod{&pod}, node);
  }
  if (obstacles_.size() > earlier && !surge_) return;
  for (const Pod* pod : finished_pods_stuck_terminating(world)) {
    if (pod->spec.node_name == node && !stays_through_drain(*pod, cluster_.behaviours()))
      note(StuckTerminating{pod}, node);
  }
  for (const Pod* pod : pods) {
    if (!may_be_evicted_by_migration(*pod) && !surge_) continue;
    listed_.push_back({ref_to(*pod), pod->meta.uid, pdbs_of(world, *pod)});
    // A budget recovers when its other pods get a node or become ready.
    for (const Pdb* pdb : listed_.back().pdbs) {
      if (!watched_pdbs_.insert(ref_to(*pdb)).second) continue;
      std::vector<const Pod*> unready;
      world.for_each_matching(*pdb->spec.selector, pdb->meta.ns, [&](const Pod& other) {
        if (!other.is_ready() && other.spec.node_name != node) unready.push_back(&other);
      });
      for (const Pod* other : unready) {
        if (cluster_.participant_of(*other) == nullptr) cluster_.adopt(*other, false);
      }
    }
  }
}

const Pod* Drain::pod_of(const Listed& listed) const {
  const Pod* pod = cluster_.world().pod(listed.ref.ns, listed.ref.name);
  return pod != nullptr && pod->meta.uid == listed.uid ? pod : nullptr;
}

// Returns false for the pod of a VM that is known not to be migratable. Of any other VM that stays unknown.
bool Drain::may_be_evicted_by_migration(const Pod& pod) {
  const OwnerReference* owner = pod.meta.controller();
  const auto migrates_it = [&](const Operator& row) { return row.migrates_on_eviction && owner->kind == row.via_kind; };
  if (owner == nullptr || !pod.is_active() || std::ranges::none_of(known_operators(), migrates_it)) return true;
  if (const Event* event = not_migratable_event(cluster_.world(), pod.meta.ns, *owner)) {
    if (!is_simulated(pod)) note(NotMigratable{.pod = &pod, .vm = owner->name, .event = event}, pod.spec.node_name);
    return false;
  }
  cluster_.note_unknown(Unknown::of(Unmodelled::vm_migration, owner->name));
  return true;
}

std::optional<LeaderMove> Drain::leader_move_of(const Pod& pod) {
  const WhatIf& world = cluster_.world();
  const bool is_by_karpenter = surge_ && cloud_of(*world.node(pod.spec.node_name)->node) == Cloud::karpenter;
  return leader_move(world, pod, !is_by_karpenter);
}

// Returns whether the pod was a leader, and its operator has demoted or deleted it.
bool Drain::let_operator_move(const Pod& pod) {
  const std::optional<LeaderMove> move = leader_move_of(pod);
  if (!move || move->what == LeaderMove::What::overdue) return false;
  if (move->what == LeaderMove::What::deletion) {
    cluster_.result().deleted_leaders.push_back(&pod);
    cluster_.assume(Assumption::What::leader_deleted, move->by->name);
    cluster_.evict(pod, Disruption::drained);
    return true;
  }
  cluster_.result().switched_over.push_back(&pod);
  cluster_.assume(Assumption::What::switchover, move->by->name);
  const Switchover& roles = move->by->switchover;
  const auto give_role = [&](const Pod& member, Symbol role) {
    Pod relabelled = member;
    relabelled.meta.labels.edit()[roles.label] = role;
    cluster_.amend(member, std::move(relabelled));
  };
  give_role(pod, roles.follower);
  give_role(*move->successor, roles.leader);
  return true;
}

bool Drain::try_to_evict(Listed& listed) {
  const WhatIf& world = cluster_.world();
  const Pod* pod = pod_of(listed);
  if (pod == nullptr || pod->meta.terminating()) return false;
  cluster_.spend(listed.pdbs.empty() ? 5 : 50);
  if (!listed.pdbs.empty()) {
    if (let_operator_move(*pod)) {
      if (const Pod* moved = pod_of(listed)) listed.pdbs = pdbs_of(world, *moved);
      return true;
    }
    const auto is_edited = [&](const Pdb* pdb) { return world.find<Pdb>(pdb->meta.ns, pdb->meta.name) != pdb; };
    if (std::ranges::any_of(listed.pdbs, is_edited)) listed.pdbs = pdbs_of(world, *pod);
    if (listed.pdbs.size() == 1 && cluster_.is_asleep(ref_to(*listed.pdbs[0]))) return false;
  }
  std::optional<Obstacle> obstacle = eviction_obstacle(world, *pod, listed.pdbs, cluster_.result().unknowns);
  if (obstacle) {
    if (!std::holds_alternative<OverlappingPdbs>(*obstacle)) return false;
    // Overlapping PDBs are an error, which kubectl does not retry.
    note(std::move(*obstacle), pod->spec.node_name);
    if (!surge_) {
      listed.ref = {};
      return true;
    }
  }
  cluster_.evict(*pod, Disruption::drained);
  return true;
}

bool Drain::act() {
  if (batch_.empty()) {
    if (next_ == nodes_.size()) return false;
    begin_batch();
    return true;
  }
  bool changed = false;
  for (Listed& listed : listed_) changed = try_to_evict(listed) || changed;
  std::erase_if(listed_, [&](const Listed& listed) { return pod_of(listed) == nullptr; });
  if (!listed_.empty()) return changed;
  // A node takes minutes to come up, so the evicted pods are replaced and scheduled before the next one does.
  if (surge_ && (changed || cluster_.schedule())) return true;
  end_batch();
  return true;
}

void Drain::note(Obstacle obstacle, Symbol node) {
  if (obstacles_.empty()) cluster_.result().stops_at = node;
  const auto* exhausted = std::get_if<PdbExhausted>(&obstacle);
  for (Obstacle& other : obstacles_) {
    auto* earlier = std::get_if<PdbExhausted>(&other);
    if (exhausted != nullptr && earlier != nullptr && earlier->pdb == exhausted->pdb) {
      earlier->pods.push_back(exhausted->pods[0]);
      return;
    }
  }
  const std::optional<OwningOperator> owner = exhausted != nullptr ? operator_of(*exhausted->pdb) : std::nullopt;
  if (owner && owner->known != nullptr && owner->known->lifts_its_pdb && cluster_.world().node_count() > 1 &&
      !holds_last_replica(cluster_.world(), *owner->known, *exhausted->pods[0]))
    cluster_.note_unknown(Unknown::of(Unmodelled::operator_lifts_pdb, owner->known->name));
  obstacles_.push_back(std::move(obstacle));
}

bool Drain::give_up() {
  const std::vector<Listed> held = std::exchange(listed_, {});
  for (const Listed& listed : held) {
    const Pod* pod = pod_of(listed);
    if (pod == nullptr) continue;
    if (pod->meta.terminating()) note(StuckTerminating{pod}, pod->spec.node_name);
    std::optional<Obstacle> obstacle = eviction_obstacle(cluster_.world(), *pod, cluster_.result().unknowns);
    if (!obstacle) continue;
    note(std::move(*obstacle), pod->spec.node_name);
    const std::optional<LeaderMove> move = leader_move_of(*pod);
    if (move && move->what == LeaderMove::What::overdue) {
      note(SwitchoverOverdue{.pod = pod, .operator_name = move->by->name, .cordoned = move->cordoned},
           pod->spec.node_name);
    }
  }
  if (!surge_ || held.empty()) {
    next_ = held.empty() ? next_ : nodes_.size();
    return false;
  }
  for (const Listed& listed : held) {
    if (const Pod* pod = pod_of(listed)) cluster_.evict(*pod, Disruption::drained);
    if (const Pod* pod = pod_of(listed)) cluster_.force_out(*pod);
  }
  return true;
}

}  // namespace why
