#include "explain/simulation/simulated_cluster.h"

#include <utility>

#include "explain/simulation/in_flight.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {

SimulatedCluster::SimulatedCluster(const Scheduler& scheduler, const Scenario& scenario, const Order& order,
                                   std::int64_t most_work)
    : scheduler_(scheduler),
      scenario_(scenario),
      order_(order),
      most_work_(most_work),
      result_{scenario.world},
      named_pods_(scenario.pods.begin(), scenario.pods.end()),
      pin_(scenario.pin) {
  for (const Pod& pod : scenario.written_pods) named_pods_.insert(ref_to(pod));
  spend(100 + static_cast<std::int64_t>(world().node_count()) / 2);
  terminating_ = world().terminating_pods();
  std::erase_if(terminating_, [&](const Pod* pod) { return !scenario.plays_pods_on(pod->spec.node_name); });
}

SimulatedCluster::Participant& SimulatedCluster::participant(const ObjectRef& ref) {
  const auto [entry, is_new] = participants_.try_emplace(ref);
  Participant& joined = entry->second;
  if (!is_new) return joined;
  spend(100);
  const auto subject = scenario_.subjects.find(ref);
  joined.outcome.is_subject = subject != scenario_.subjects.end();
  if (joined.outcome.is_subject && (subject->second.new_template || subject->second.rescaled)) kueue_.resubmit(ref);
  joined.controller = make_controller(*this, ref);
  const bool is_held = !joined.outcome.is_subject && may_hold_rollout(scenario_, ref);
  joined.controller->hold_rollout(is_held);
  has_held_a_rollout_ = has_held_a_rollout_ || is_held;
  if (joined.outcome.is_subject) joined.controller->notice(subject->second);
  joined.outcome.start = joined.controller->progress();
  joined.ready = joined.outcome.fewest_ready = joined.outcome.start.ready;
  joined.controller->begin();
  make_due(joined);
  return joined;
}

// A ReplicaSet or Job that was asked about by name is played apart from its parent.
std::optional<ObjectRef> SimulatedCluster::workload_to_play(const Pod& pod) const {
  const std::optional<ObjectRef> direct = controller_of(pod.meta);
  return !direct || scenario_.subjects.contains(*direct) ? direct : top_controller_of(world(), pod);
}

SimulatedCluster::Participant* SimulatedCluster::participant_of(const Pod& pod) {
  if (pod.meta.owners.empty()) return nullptr;
  const auto known = by_owners_.find(pod.meta.owners.identity());
  if (known != by_owners_.end() && known->second.first == pod.meta.ns) return known->second.second;
  const std::optional<ObjectRef> ref = workload_to_play(pod);
  Participant* owner = ref ? &participant(*ref) : nullptr;
  by_owners_[pod.meta.owners.identity()] = {pod.meta.ns, owner};
  return owner;
}

const SimulatedCluster::Participant* SimulatedCluster::existing_participant_of(const Pod& pod) const {
  const std::optional<ObjectRef> ref = workload_to_play(pod);
  const auto found = ref ? participants_.find(*ref) : participants_.end();
  return found != participants_.end() ? &found->second : nullptr;
}

SimulatedCluster::Participant& SimulatedCluster::add_subject(const ObjectRef& ref) {
  if (!world().knows(Kind::pod, ref.ns)) note_unknown({Kind::pod, {}});
  Participant& subject = participant(ref);
  subject.outcome.is_subject = true;
  subject.controller->hold_rollout(false);
  for (const Pod* pod : pods_of(world(), ref)) {
    if (const auto entry = waiting_.find(pod); entry != waiting_.end()) entry->second.matters = true;
  }
  return subject;
}

void SimulatedCluster::notice(const ObjectRef& workload, const Update& update) {
  Participant& edited = participant(workload);
  if (update.new_template || update.rescaled) kueue_.resubmit(workload);
  edited.controller->notice(update);
  touch(workload);
  make_due(edited);
}

void SimulatedCluster::make_due(Participant& participant) {
  if (!std::exchange(participant.is_due, true)) due_.push_back(&participant);
}

// Any change to a pod has its controller look again, back-off or not.
void SimulatedCluster::make_owner_due(const Pod& pod) {
  Participant* owner = participant_of(pod);
  if (owner == nullptr) return;
  if (!asleep_.empty()) asleep_.erase(*controller_of(pod.meta));
  make_due(*owner);
}

void SimulatedCluster::touch(const ObjectRef& controller_ref) {
  if (asleep_.erase(controller_ref) > 0) note_edit();
}

void SimulatedCluster::note_edit() {
  for (const ObjectRef& ref : refused_) make_due(participant(ref));
  ++epoch_;
}

void SimulatedCluster::find_back_offs() {
  while (let_controllers_act()) continue;
  for (const ObjectRef& ref : refused_) {
    for (const Refusal& refusal : participant(ref).refusals) {
      // A Job that is only foretold, such as a CronJob's next, has not tried yet, and no command could name it.
      const ObjectRef controller_ref = *controller_of(refusal.pod->meta);
      if (controller_ref.kind != Kind::job ||
          world().cluster().find<Job>(controller_ref.ns, controller_ref.name) != nullptr)
        backing_off_.insert(controller_ref);
    }
  }
  asleep_ = backing_off_;
}

bool SimulatedCluster::sync(Participant& participant) {
  const ObjectRef& ref = participant.controller->ref();
  participant.is_due = false;
  participant.refusals.clear();
  refused_.erase(ref);
  syncing_ = &participant;
  const bool changed = participant.controller->act();
  syncing_ = nullptr;
  if (changed) make_due(participant);
  if (changed || refused_.contains(ref) || backing_off_.empty()) return changed;
  // A step that is not refused ends the back-off.
  backing_off_.erase(ref);
  for (const ObjectRef& child : world().children_of(ref)) backing_off_.erase(child);
  return false;
}

bool SimulatedCluster::let_controllers_act() {
  if (is_out_of_work()) return false;
  bool changed = !relayed_.empty();
  for (const auto& deed : std::exchange(relayed_, {})) deed();
  for (Participant* each : std::exchange(due_, {})) changed = sync(*each) || changed;
  return (actor_ && actor_()) || changed;
}

// Controllers are quick and pods slow to start, so controllers do all that they can before a pod is placed.
bool SimulatedCluster::step() {
  if (is_out_of_work()) return false;
  spend(5);
  if (let_controllers_act() || (order_.stopping == Order::Stopping::at_once && finish_terminating())) return true;
  const bool placed = schedule();
  return (placed && order_.stopping == Order::Stopping::last) || finish_terminating() || placed || !due_.empty() ||
         end_queue_back_offs();
}

void SimulatedCluster::settle() {
  while (step()) continue;
}

// Across the seeds, each of the first few equals is chosen once.
std::size_t SimulatedCluster::choose(std::size_t equals) {
  if (equals > 1) note_choice();
  const std::size_t seed = order_.tie_seed;
  if (seed < 2) return seed == 0 ? 0 : equals - 1;
  return (seed / 2 + (seed % 2) * choices_++) % equals;
}

}  // namespace why
