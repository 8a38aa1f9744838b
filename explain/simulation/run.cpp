#include "explain/simulation/run.h"

#include "explain/admission/dry_runs.h"
#include "explain/simulation/conclusion.h"
#include "explain/simulation/replacement_in_kind.h"
#include "explain/simulation/script_player.h"

namespace why {

Run::Run(const Scheduler& scheduler, const Scenario& scenario, const Background& background, const Order& order,
         std::int64_t most_work)
    : scheduler_(scheduler),
      scenario_(scenario),
      background_(background),
      cluster_(scheduler, scenario, order, most_work) {}

Forecast Run::play() {
  add_subjects(false);
  for (const ObjectRef& ref : scenario_.pods) {
    if (const Pod* pod = world().pod(ref.ns, ref.name)) cluster_.adopt(*pod, false);
  }
  cluster_.find_back_offs();
  if (scenario_.lost.empty()) let_background_join();
  if (is_drain_under_way()) begin_drain();
  const bool script_ended = play_script(cluster_);
  add_subjects(true);
  submit_written_pods();
  if (!scenario_.drained.empty() && !drain_) begin_drain();
  if (!scenario_.lost.empty()) {
    run_to_the_end();
    cluster_.fail_nodes(scenario_.lost);
    let_background_join();
  }
  run_to_the_end();
  conclude(cluster_, drain_ ? &*drain_ : nullptr, background_.baseline ? &*background_.baseline : nullptr);
  result().reached = result().reached && script_ended && !result().is_cut_short;
  return result();
}

bool Run::is_open_to_chance(std::int64_t& work) {
  const auto is_left = [](const Displacement& each) { return each.replacement != nullptr && !each.runs_again(); };
  const std::int64_t unplaced = scenario_.lost.empty() ? std::ssize(result().unschedulable_pods)
                                                       : std::ranges::count_if(result().displaced, is_left);
  if (!cluster_.met_a_choice()) return false;
  if (scenario_.is_plain) return true;
  if (!result().reached && cluster_.margin().is_far_short(unplaced)) return false;
  const Margin& margin = cluster_.margin();
  if (margin.is_small() && !scenario_.is_one_of_many) return true;
  const bool may_evict_again =
      scenario_.surge || std::ranges::count(result().displaced, Disruption::preempted, &Displacement::cause) > 0;
  if (result().reached && may_evict_again && margin.has_a_job_near_its_limit(world())) return true;
  if (margin.is_wide(scheduler_, world(), result().unschedulable_pods, work)) return false;
  return !result().reached || !is_large() || !background_.in_flight.empty() || has_held_a_rollout() ||
         !is_replaced_in_kind(scheduler_, scenario_, result(), work);
}

bool Run::is_large() const {
  return scenario_.takes_shortcuts() && (cluster_.margin().is_large() || scenario_.is_one_of_many);
}

bool Run::has_nodes_to_spare(std::int64_t& work) {
  if (scenario_.is_plain) return false;
  if (!has_nodes_to_spare_) has_nodes_to_spare_ = cluster_.margin().has_nodes_to_spare(scheduler_, world(), work);
  return *has_nodes_to_spare_;
}

void Run::let_background_join() {
  for (const ObjectRef& ref : background_.in_flight.rollouts) cluster_.participant(ref).is_in_flight = true;
  cluster_.await_taint_evictions(background_.in_flight.failed_nodes);
}

// Subjects that are yet to be changed, by -f or --replicas, are changed once the script has run.
void Run::add_subjects(bool hypothetical) {
  for (const auto& [ref, update] : scenario_.subjects) {
    if ((update.new_template || update.rescaled) == hypothetical) cluster_.add_subject(ref);
  }
}

void Run::submit_written_pods() {
  std::vector<Pod> pods = scenario_.written_pods;
  for (Pod& pod : pods) {
    for (const Action& action : scenario_.script) {
      const auto* edit = std::get_if<PatchPod>(&action);
      if (edit != nullptr && (edit->pod == ref_to(pod) || edit->template_spec == pod.spec)) pod.spec = edit->spec;
    }
  }
  if (scenario_.written_owner != nullptr && !cluster_.kueue().admit_written(*scenario_.written_owner, pods)) return;
  for (const Pod& pod : pods) {
    const PodTemplate written{.meta = pod.meta, .spec = pod.spec};
    if (std::optional<Admitted> answered =
            admit_as_dry_run(world(), cluster_.behaviours(), ref_to(pod), written, pod)) {
      cluster_.create(std::move(*answered), {}, false);
      continue;
    }
    Admitted admitted = admit(world(), cluster_.behaviours(), pod);
    if (!world().knows(Kind::limit_range, pod.meta.ns)) admitted.unknowns.insert({Kind::limit_range, {}});
    cluster_.create(std::move(admitted), {}, false);
  }
}

// A cordon is the only trace of a drain, so on cordoned nodes one may be running as the fix is pasted. But kubectl
// gives up at once on a node with a pod that needs --force.
bool Run::is_drain_under_way() {
  if (scenario_.drained.empty() || scenario_.surge || scenario_.script.empty()) return false;
  cluster_.note_choice();
  const auto needs_it = [&](const Resident& each) { return needs_force(world(), *each.pod, cluster_.behaviours()); };
  const auto may_be_draining = [&](Symbol name) {
    const NodeState& node = *world().node(name);
    return node.node->spec.unschedulable && std::ranges::none_of(node.residents, needs_it);
  };
  return cluster_.order().evicts_in_reverse && cluster_.order().retries_eagerly &&
         std::ranges::all_of(scenario_.drained, may_be_draining);
}

void Run::begin_drain() {
  const bool follows_commands = !scenario_.script.empty();
  if (follows_commands && !cluster_.order().evicts_in_reverse) pause(cluster_);
  drain_.emplace(cluster_);
  if (follows_commands) pause(cluster_);
  cluster_.add_actor([this] { return drain_->act(); });
}

void Run::run_to_the_end() {
  do {
    cluster_.settle();
  } while (cluster_.pass_time() || (drain_ && !cluster_.is_out_of_work() && drain_->give_up()));
  result().is_cut_short = cluster_.is_out_of_work();
}

}  // namespace why
