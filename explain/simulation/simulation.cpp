#include "explain/simulation/simulation.h"

#include "explain/simulation/drain.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// Small cases, where one tie often decides, are run in every order; large ones stop after this much work.
constexpr std::int64_t enough_work = 30'000;

std::unique_ptr<Controller> make_controller(SimulatedCluster& stage, const ObjectRef& ref, const Update& update) {
  if (ref.kind == Kind::deployment) return make_deployment_controller(stage, ref, update);
  if (ref.kind == Kind::stateful_set) return make_stateful_set_controller(stage, ref, update);
  if (ref.kind == Kind::daemon_set) return make_daemon_set_controller(stage, ref, update);
  return make_replica_controller(stage, ref, update);
}

class Run {
 public:
  Run(const Scheduler& scheduler, const Scenario& scenario, const Order& order)
      : scenario_(scenario), stage_(scheduler, scenario, order) {
    for (const auto& [ref, update] : scenario.played) {
      if (!stage_.world().knows(Kind::pod, ref.ns)) stage_.result().doubts.insert({Kind::pod, {}});
      Controller& controller = *controllers_.emplace_back(make_controller(stage_, ref, update));
      if (ref == scenario.workload) stage_.result().start = controller.progress();
      controller.begin();
    }
    for (const ObjectRef& ref : scenario.pods) {
      if (const Pod* pod = stage_.world().pod(ref.ns, ref.name)) stage_.adopt(*pod);
    }
  }

  Forecast play() {
    for (const Pod* pod : scenario_.forced) stage_.force_out(*pod);
    for (const Relocation& relocation : scenario_.relocations) relocate(relocation);
    for (const Pod* pod : scenario_.deleted) stage_.evict(*pod, Displacement::Cause::deleted);
    if (!scenario_.opened.empty() && !stage_.waiting().empty() && !controllers_.empty()) {
      stage_.note_choice();
      while (stage_.order().scheduler_goes_first && stage_.schedule()) continue;
    }
    if (!scenario_.drained.empty()) begin_drain();
    settle();
    conclude();
    return std::move(stage_.result());
  }

  bool met_a_choice() const { return stage_.met_a_choice(); }

 private:
  void relocate(const Relocation& relocation) {
    const NodeState* state = stage_.world().node(relocation.node);
    const bool was_cordoned = state == nullptr || state->node->spec.unschedulable;
    stage_.set_cordon(relocation.node, true);
    for (const Pod* pod : relocation.pods) stage_.evict(*pod, Displacement::Cause::deleted);
    while (stage_.create_replacements() || stage_.schedule(false) || stage_.finish_terminating()) continue;
    stage_.set_cordon(relocation.node, was_cordoned);
  }

  void begin_drain() {
    if (!scenario_.deleted.empty()) stage_.finish_terminating();  // `kubectl delete` waits for that.
    if (!controllers_.empty()) stage_.note_choice();              // Their rollouts race the drain.
    if (stage_.order().cordons_early) {
      for (const Symbol node : scenario_.drained) stage_.set_cordon(node, true);
    }
    if (stage_.order().drain_waits_for_fix) settle();
    drain_.emplace(stage_, scenario_.drained);
  }

  bool let_controllers_act() {
    stage_.clear_refusals();
    bool changed = stage_.create_replacements();
    for (; submitted_ < scenario_.submitted.size() && stage_.create(scenario_.submitted[submitted_]); ++submitted_)
      changed = true;
    for (const auto& controller : controllers_) changed = controller->act() || changed;
    return (drain_ && drain_->act()) || changed;
  }

  // Controllers are quick and pods slow to start, so controllers do all that they can before a pod is placed.
  void settle() {
    const Order::Stopping stopping = stage_.order().stopping;
    while (!stage_.is_swamped()) {
      if (let_controllers_act() || (stopping == Order::Stopping::at_once && stage_.finish_terminating())) continue;
      const bool placed = stage_.schedule();
      if (placed && stopping == Order::Stopping::last) continue;
      if (!stage_.finish_terminating() && !placed) return;
    }
    stage_.result().doubts.insert({{}, "a simulation of this size"});
  }

  bool has_reached(const Controller& controller) {
    const Progress progress = controller.progress();
    Forecast& result = stage_.result();
    if (controller.ref() == scenario_.workload) result.finish = progress;
    const std::vector<const Pod*> pods = pods_of(stage_.world(), controller.ref());
    const bool all_bound = progress.bound >= progress.desired && std::ranges::all_of(pods, [](const Pod* pod) {
                             return pod->is_bound() || !pod->is_active();
                           });
    if (scenario_.goal == Goal::drain_finishes) return true;
    if (scenario_.goal == Goal::rollout_completes ? progress.is_complete() && all_bound : all_bound) return true;

    if (controller.broken_release()) result.obstacles.emplace_back(*controller.broken_release());
    for (const Pod* pod : pods) {
      if (pod->meta.terminating()) {
        result.obstacles.emplace_back(StuckTerminating{pod});
      } else if (const auto fault = startup_fault(stage_.world(), *pod)) {
        const bool is_told = controller.broken_release() && fault->follows_the_release();
        if (!is_told) result.obstacles.emplace_back(*fault);
      }
    }
    return false;
  }

  void conclude() {
    Forecast& result = stage_.result();
    bool reached = result.obstacles.empty() && submitted_ == scenario_.submitted.size();
    result.obstacles.insert(result.obstacles.end(), stage_.refusals().begin(), stage_.refusals().end());
    for (const auto& controller : controllers_) reached = has_reached(*controller) && reached;
    for (const Pod* pod : stage_.waiting()) {
      const bool is_asked_about = std::ranges::count(scenario_.pods, ref_to(*pod)) > 0 || stage_.is_played(*pod);
      if (drain_ || is_asked_about || !stage_.is_bystander(*pod)) result.stranded.push_back(pod);
    }
    std::stable_sort(result.stranded.begin(), result.stranded.end(), [](const Pod* a, const Pod* b) {
      return is_simulated(*a) != is_simulated(*b) ? is_simulated(*b) : ByName{}(a, b);
    });
    for (const Pod* pod : stage_.awaited_victims()) result.obstacles.emplace_back(StuckTerminating{pod});
    for (const Relocation& relocation : scenario_.relocations) {
      for (const Displacement& each : result.displaced) {
        const bool found_room = each.runs_again() && !each.replacement_preempts;
        if (!found_room && std::ranges::count(relocation.pods, each.pod) > 0) return;
      }
    }
    if (!drain_) {
      result.reached = reached && result.stranded.empty();
      return;
    }
    const std::vector<Obstacle> blocking = drain_->obstacles();
    result.obstacles.insert(result.obstacles.begin(), blocking.begin(), blocking.end());
    result.drain_finished = blocking.empty();
    // A pod that was Pending before is the drain's concern only if it holds up a budget.
    if (result.drain_finished) std::erase_if(result.stranded, [](const Pod* pod) { return !is_simulated(*pod); });
    const bool is_clean = reached && result.stranded.empty() && stage_.refusals().empty();
    result.reached = result.drain_finished && (is_clean || scenario_.goal == Goal::drain_finishes);
  }

  const Scenario& scenario_;
  SimulatedCluster stage_;
  std::vector<std::unique_ptr<Controller>> controllers_;
  std::optional<Drain> drain_;
  std::size_t submitted_ = 0;
};

// Of two runs that both reach the goal, the one that leaves more pods Pending tells the cost.
auto badness_of(const Forecast& run) {
  const auto is_left = [](const Displacement& each) { return !each.runs_again(); };
  return std::tuple(!run.reached, !run.drain_finished, run.reached ? run.stranded.size() : 0,
                    run.reached ? std::ranges::count_if(run.displaced, is_left) : 0);
}

}  // namespace

std::optional<ObjectRef> played_workload_of(const Scenario& scenario, const WhatIf& world, const Pod& pod) {
  const std::optional<ObjectRef> workload = scenario.played.empty() ? std::nullopt : workload_of(world, pod);
  return workload && scenario.played.contains(*workload) ? workload : std::nullopt;
}

Forecast forecast(const Scheduler& scheduler, const Scenario& scenario, Orders orders) {
  Run first(scheduler, scenario, orders_to_try[0]);
  Forecast worst = first.play();
  if (orders == Orders::one) return worst;
  for (std::size_t i = 1; i < orders_to_try.size() && first.met_a_choice() && !worst.varies; ++i) {
    const bool is_enough = worst.evaluations > (i == 1 ? 5 * enough_work : enough_work);
    if (is_enough || (!worst.reached && orders == Orders::until_failure)) break;
    Forecast other = Run(scheduler, scenario, orders_to_try[i]).play();
    const bool varies = other.reached != worst.reached || other.drain_finished != worst.drain_finished;
    if (badness_of(other) > badness_of(worst)) std::swap(worst, other);
    worst.varies = varies;
    worst.evaluations += other.evaluations;
    worst.fewest_ready = std::min(worst.fewest_ready, other.fewest_ready);
    worst.overlooked.merge(other.overlooked);
    worst.landed.merge(other.landed);
    worst.doubts.merge(other.doubts);
  }
  return worst;
}

}  // namespace why
