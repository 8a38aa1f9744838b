#include "explain/fixes/trial.h"

namespace why {
namespace {

constexpr int most_amendments = 4;
constexpr std::int64_t work_of_a_command = 100;

// What the outcome shows to be missing.
Amendments amended(Amendments amendments, const Forecast& outcome) {
  if (!outcome.reached) {
    amendments.awaits_rollouts = outcome.varies;
    return amendments;
  }
  for (const ObjectRef& object : outcome.dormant) {
    if (!amendments.nudged.insert(object).second) amendments.looped.insert(object);
  }
  amendments.overlooked.insert(outcome.overlooked.begin(), outcome.overlooked.end());
  return amendments;
}

}  // namespace

std::optional<Trial> try_out(const SearchRequest& request, std::vector<Proposal> parts, std::int64_t& budget) {
  std::vector<Change> changes;
  for (const Proposal& part : parts) changes.insert(changes.end(), part.changes.begin(), part.changes.end());
  const Setting setting{request.scheduler.behaviours(), request.scenario, request.in_file};
  const auto play = [&](Plan plan, Orders orders) {
    Scenario scenario = request.scenario;
    scenario.script = plan.script;
    budget -= work_of_a_command * (5 + std::ssize(plan.script));
    Forecast outcome = forecast(request.scheduler, scenario, orders, budget);
    budget -= outcome.work;
    return Trial{parts, std::move(plan), std::move(scenario), std::move(outcome)};
  };

  const std::optional<Plan> plain = make_plan(setting, changes);
  if (!plain) return std::nullopt;
  Amendments amendments;
  Trial trial = play(*plain, Orders::until_slow);
  std::optional<Plan> slow;  // The first that got there in the end.
  for (int round = 0; round < most_amendments && (!trial.outcome.reached || trial.outcome.is_slow()); ++round) {
    if (trial.outcome.reached && !slow) slow = trial.plan;
    const Amendments more = amended(amendments, trial.outcome);
    std::optional<Plan> plan = more != amendments ? make_plan(setting, changes, amendments = more) : std::nullopt;
    if (!plan || (!trial.outcome.reached && plan->script.size() == trial.plan.script.size())) break;
    trial = play(std::move(*plan), Orders::until_slow);
  }
  if (trial.outcome.reached && !trial.outcome.is_slow()) return trial;
  if (!slow && trial.outcome.reached) slow = trial.plan;
  return slow ? play(std::move(*slow), Orders::until_failure) : trial;
}

std::size_t fingerprint_of(const SearchRequest& request, const Proposal& proposal) {
  const std::optional<Plan> plan =
      make_plan({request.scheduler.behaviours(), request.scenario, request.in_file}, proposal.changes);
  // An edit that only makes sense after another compiles to nothing by itself.
  return plan ? fingerprint_of(plan->script) : std::hash<std::string>{}(proposal.kind);
}

}  // namespace why
