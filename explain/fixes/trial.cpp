#include "explain/fixes/trial.h"

namespace why {
namespace {

constexpr int most_extra_steps = 4;
constexpr std::int64_t work_of_a_command = 100;

// What the outcome shows to be missing.
ExtraSteps amended(ExtraSteps extra_steps, const Forecast& outcome) {
  if (!outcome.reached) {
    extra_steps.awaits_rollouts = outcome.varies;
    return extra_steps;
  }
  for (const ObjectRef& object : outcome.backing_off) {
    if (!extra_steps.nudged.insert(object).second) extra_steps.looped.insert(object);
  }
  extra_steps.not_requeued.insert(outcome.not_requeued.begin(), outcome.not_requeued.end());
  return extra_steps;
}

}  // namespace

std::optional<Trial> try_out(const SearchRequest& request, std::vector<Proposal> parts, std::int64_t& work_left,
                             Orders orders) {
  std::vector<Change> changes;
  for (const Proposal& part : parts) changes.insert(changes.end(), part.changes.begin(), part.changes.end());
  const Setting setting{request.scheduler.behaviours(), request.scenario, request.in_file};
  const auto play = [&](Plan plan, Orders played) {
    Scenario scenario = request.scenario;
    scenario.script = plan.script;
    work_left -= work_of_a_command * (5 + std::ssize(plan.script));
    Forecast outcome = simulate(request.scheduler, scenario, played, work_left);
    work_left -= outcome.work;
    return Trial{parts, std::move(plan), std::move(scenario), std::move(outcome)};
  };

  const std::optional<Plan> plain = make_plan(setting, changes);
  if (!plain) return std::nullopt;
  if (orders == Orders::one) return play(*plain, orders);
  ExtraSteps extra_steps;
  Trial trial = play(*plain, orders);
  std::optional<Plan> slow;  // The first that got there in the end.
  for (int round = 0; round < most_extra_steps && (!trial.outcome.reached || trial.outcome.is_slow()); ++round) {
    if (trial.outcome.reached && !slow) slow = trial.plan;
    const ExtraSteps more = amended(extra_steps, trial.outcome);
    if (more == extra_steps) break;
    extra_steps = more;
    std::optional<Plan> plan = make_plan(setting, changes, extra_steps);
    if (!plan || (!trial.outcome.reached && plan->script.size() == trial.plan.script.size())) break;
    trial = play(std::move(*plan), orders);
  }
  if (trial.outcome.reached && !trial.outcome.is_slow()) return trial;
  if (!slow && trial.outcome.reached) slow = trial.plan;
  return slow ? play(std::move(*slow), Orders::until_failure) : trial;
}

}  // namespace why
