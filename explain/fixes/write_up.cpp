#include "explain/fixes/write_up.h"

#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

void add_sentence(std::string& text, const std::string& sentence) {
  if (text.find(sentence) == std::string::npos) text += (text.empty() ? "" : " ") + sentence;
}

// Names every pod that the fix evicts, and what becomes of it.
void note_displaced(const Trial& trial, Fix& fix) {
  std::map<std::string, std::vector<std::string>> by_fate;
  for (const Displacement& each : trial.outcome.displaced) {
    const bool is_placed = each.runs_again();
    if (played_workload_of(trial.plan.scenario, trial.plan.scenario.world, *each.pod)) continue;
    if (each.cause == Displacement::Cause::drained && is_placed) continue;
    std::string fate = each.is_replaced ? "Evicted and left Pending" : "Lost for good, having no controller";
    const bool loses_data = std::ranges::any_of(
        each.pod->spec.volumes, [](const Volume& volume) { return volume.source->empty_dir.has_value(); });
    if (is_placed) fate = loses_data ? "Restarted elsewhere, without emptyDir data" : "Restarted elsewhere";
    by_fate[fate].push_back(full_name(each.pod->meta));
    if (is_placed || each.cause == Displacement::Cause::drained) continue;
    fix.risk = Risk::high;
    if (each.cause == Displacement::Cause::preempted) fix.harm = std::max(fix.harm, Harm::gives_up);
  }
  // A drain can finish although a workload that the fix edits is left short.
  std::map<ObjectRef, std::int64_t> left_short;
  for (const Pod* pod : trial.outcome.stranded) {
    if (const auto owner = played_workload_of(trial.plan.scenario, trial.outcome.end, *pod)) ++left_short[*owner];
  }
  for (const auto& [owner, count] : left_short)
    by_fate["Left Pending"].push_back(fmt::format("{} of {}", counted(count, "pod"), owner.str()));
  for (const auto& [fate, pods] : by_fate)
    add_sentence(fix.tradeoff, fmt::format("{}: {}.", fate, fmt::join(pods, ", ")));
}

std::string effect_of(const SearchRequest& request, const Trial& trial) {
  const Forecast& outcome = trial.outcome;
  const Goal goal = request.scenario.goal;
  const int desired = outcome.finish.desired;
  const int fewest = outcome.fewest_ready.value_or(0);
  const std::string at_worst = fewest > 0 && desired > 0 ? ", with " + show_fewest_ready(fewest, desired) : "";
  const bool replaces_pods = outcome.restarted > 0 || request.outlook.start.outdated > 0;
  if (goal == Goal::rollout_completes && replaces_pods) return "the rollout finishes" + at_worst;
  if (goal == Goal::rollout_completes) return all_of_them(desired, "pod") + (desired == 1 ? " runs" : " run");
  if (goal != Goal::pod_scheduled) return "the drain finishes" + at_worst;
  if (!request.scenario.pin.empty()) return fmt::format("it then fits on {}", request.scenario.pin);
  if (outcome.restarted > 0)
    return fmt::format("every pod gets a node, after restarting {}{}", counted(outcome.restarted, "pod"), at_worst);
  if (outcome.placed > 1) return all_of_them(outcome.placed, "waiting pod") + " get a node";
  if (outcome.landed.empty()) return "no pod waits";
  return outcome.landed.size() == 1 ? fmt::format("the pod runs on {}", *outcome.landed.begin())
                                    : "the pod gets a node";
}

// A controller that was refused backs off, and a change of quota does not wake it.
void wake_controllers(const SearchRequest& request, const Trial& trial, Fix& fix) {
  const WhatIf& world = request.scenario.world;
  for (const Obstacle& obstacle : request.outlook.obstacles) {
    const auto* refusal = std::get_if<Refusal>(&obstacle);
    const OwnerReference* owner = refusal != nullptr ? refusal->pod->meta.controller() : nullptr;
    const std::optional<Kind> kind = owner != nullptr ? kind_named(owner->kind) : std::nullopt;
    const std::optional<ObjectRef> workload = kind ? workload_of(world, *refusal->pod) : std::nullopt;
    if (!workload || request.in_file.contains(*workload)) continue;
    const auto played = trial.plan.scenario.played.find(*workload);
    if (played != trial.plan.scenario.played.end() &&
        (played->second.new_template || !played->second.rollback_to.empty()))
      continue;
    // If an old pod has to go first, one nudge would come too early.
    const bool waits_for_room = std::ranges::count(fix.parts, "raise-quota") == 0 && workload->kind == Kind::deployment;
    const WakeControllerStep wake{{*kind, workload->ns, owner->name}, std::to_string(world.now().seconds)};
    fix.steps.push_back(waits_for_room ? Step(NudgeLoopStep{*workload, wake}) : Step(wake));
    return;
  }
}

// Returns false for what `kubectl rollout status` cannot watch.
bool nudge_until_rolled_out(const WhatIf& world, const ObjectRef& ref, Fix& fix) {
  const Workload* workload = world.workload(ref);
  const bool has_status =
      ref.kind == Kind::deployment || ref.kind == Kind::stateful_set || ref.kind == Kind::daemon_set;
  if (!has_status || workload == nullptr || !workload->spec.selector || workload->spec.selector->empty()) return false;
  auto* loop = fix.steps.empty() ? nullptr : std::get_if<NudgeLoopStep>(&fix.steps.back());
  if (loop == nullptr || loop->workload != ref)
    loop = &std::get<NudgeLoopStep>(fix.steps.emplace_back(NudgeLoopStep{ref}));
  loop->unscheduled = workload->spec.selector->str();
  add_sentence(fix.tradeoff,
               "The loop matters: this scheduler does not retry a pod when the pod that repelled it leaves.");
  return true;
}

// A loop that is pasted before the drain would wait in vain for a rollout that needs the drain's evictions.
bool rolls_out_without_the_drain(const SearchRequest& request, Scenario scenario) {
  scenario.drained.clear();
  scenario.goal = Goal::rollout_completes;
  return forecast(request.scheduler, scenario, Orders::until_failure).reached;
}

void wake_scheduler(const SearchRequest& request, const Trial& trial, Fix& fix) {
  const Scenario& scenario = trial.plan.scenario;
  bool all_are_nudged = true;
  for (const ObjectRef& ref : trial.outcome.overlooked) {
    const bool is_watched = request.in_file.empty() && (ref == scenario.workload || scenario.played.contains(ref));
    all_are_nudged = is_watched && nudge_until_rolled_out(scenario.world, ref, fix) && all_are_nudged;
  }
  if (all_are_nudged) {
    const bool loops_in_a_drain = !trial.outcome.overlooked.empty() && !scenario.drained.empty();
    if (loops_in_a_drain && !rolls_out_without_the_drain(request, scenario))
      fix.assumptions.emplace_back("the drain runs at the same time as the loop");
    return;
  }
  // Victims leave only after the commands have run, so no command can follow them.
  if (std::ranges::count(trial.outcome.displaced, Displacement::Cause::preempted, &Displacement::cause) > 0) {
    fix.assumptions.emplace_back("the scheduler retries it once its victims have gone, which may take five minutes");
    return;
  }
  for (const auto& entry : scenario.played) {
    if (entry.first != scenario.workload) fix.steps.emplace_back(AwaitStep{entry.first});
  }
  // Any pod that is made anew is tried at once.
  const auto is_recreation = [](const Step& step) {
    const auto* patch = std::get_if<PatchStep>(&step);
    return patch != nullptr && patch->how == PatchStep::How::recreate && patch->object.kind == Kind::pod;
  };
  const bool recreates = std::ranges::any_of(fix.steps, is_recreation);
  std::stable_partition(fix.steps.begin(), fix.steps.end(), [&](const Step& step) { return !is_recreation(step); });
  if (recreates) return;
  for (const Pod* pod : request.outlook.stranded) {
    if (is_simulated(*pod)) continue;
    if (is_bare(scenario.world, *pod)) {
      PodSpec unmerged = pod->spec;
      unmerge_label_keys(unmerged, *pod->meta.labels);
      fix.steps.emplace_back(
          PatchStep{ref_to(*pod), PatchMaker::between(pod->spec, unmerged, {"spec"}), PatchStep::How::recreate});
    } else {
      fix.steps.emplace_back(DeleteStep{{ref_to(*pod)}});
    }
    add_sentence(fix.tradeoff, "The Pending pod is made anew, or this scheduler would not retry it for five minutes.");
  }
}

}  // namespace

std::string describe(const Doubt& doubt) {
  if (!doubt.unread) return fmt::format("{} is not modelled", doubt.not_modelled);
  return fmt::format("{} were not read{}", info(*doubt.unread).plural,
                     doubt.unread == Kind::pod ? " in every namespace" : "");
}

Solution write_up(const SearchRequest& request, Trial trial) {
  const Forecast& outcome = trial.outcome;
  Fix fix{.harm = Harm::none,
          .goal = request.scenario.goal,
          .fewest_ready = outcome.fewest_ready,
          .steps = trial.plan.steps,
          .new_nodes = trial.plan.new_nodes};
  std::vector<std::string> orders;
  for (const Proposal& part : trial.parts) {
    fix.parts.push_back(part.kind);
    orders.push_back(part.summary);
    fix.harm = std::max(fix.harm, part.harm);
    fix.risk = std::max(fix.risk, part.risk);
    add_sentence(fix.tradeoff, part.tradeoff);
  }
  fix.kind = fmt::format("{}", fmt::join(fix.parts, "+"));
  if (orders.size() > 1) orders.back().insert(0, "and ");
  fix.summary = fmt::format("{}", fmt::join(orders, ", "));
  fix.effect = effect_of(request, trial);
  if (outcome.fewest_ready == 0 && request.outlook.start.ready > 0) {
    fix.risk = Risk::high;
    add_sentence(fix.tradeoff, "For a while none of its pods serves.");
  }
  note_displaced(trial, fix);
  if (outcome.rivals_placed > 0)
    add_sentence(fix.tradeoff,
                 fmt::format("That allows for {} Pending too.", counted(outcome.rivals_placed, "other pod")));
  for (const std::string& warning : trial.plan.warnings) add_sentence(fix.tradeoff, warning);
  fix.assumptions = trial.plan.unproven_because;
  wake_controllers(request, trial, fix);
  wake_scheduler(request, trial, fix);

  for (const Doubt& doubt : outcome.doubts)
    fix.assumptions.push_back(fmt::format("nothing is amiss, though {}", describe(doubt)));
  fix.proven = fix.assumptions.empty() && !(fix.steps.empty() && fix.new_nodes.empty());
  fix.assumptions.insert(fix.assumptions.end(), outcome.assumptions.begin(), outcome.assumptions.end());
  return {std::move(fix), std::move(trial)};
}

Fix finish_fix(const SearchRequest& request, Solution solution) {
  Fix& fix = solution.fix;
  const Forecast& outcome = solution.trial.outcome;
  std::set<Symbol> unlocked = outcome.landed;
  if (outcome.before_first_placement) {
    const WhatIf& world = *outcome.before_first_placement;
    Attempt attempt(request.scheduler.cycle_for(world, *outcome.first_placed));
    for (std::size_t i = 0; i < world.node_count() && fix.goal == Goal::pod_scheduled && request.scenario.pin.empty();
         ++i) {
      if (attempt.passes(world.node_at(i))) unlocked.insert(world.node_at(i).name());
    }
  }
  fix.unlocks.assign(unlocked.begin(), unlocked.end());
  if (fix.goal == Goal::pod_scheduled && outcome.placed == 1 && outcome.restarted == 0 && unlocked.size() > 1) {
    fix.effect = fmt::format("the pod fits on {}", counted(static_cast<std::int64_t>(unlocked.size()), "node"));
  }
  if (fix.goal == Goal::drain_finishes && outcome.stranded.empty()) {
    Scenario stricter = solution.trial.plan.scenario;
    stricter.goal = Goal::drain_clean;
    if (forecast(request.scheduler, stricter, Orders::until_failure).reached) fix.goal = Goal::drain_clean;
  }
  return std::move(fix);
}

}  // namespace why
