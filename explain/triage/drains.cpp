#include "explain/model/text.h"
#include "explain/simulation/drain.h"
#include "explain/triage/advice.h"
#include "explain/triage/context.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// The workload whose readiness the drain puts at stake.
std::optional<ObjectRef> workload_at_stake(const Forecast& outlook) {
  for (const Obstacle& obstacle : outlook.obstacles) {
    if (const auto* budget = std::get_if<BudgetExhausted>(&obstacle)) return workload_of(outlook.end, *budget->pods[0]);
  }
  return outlook.stranded.empty() ? std::nullopt : workload_of(outlook.end, *outlook.stranded[0]);
}

void take_stock(TriageContext& context, DrainReport& entry) {
  std::vector<std::string> with_data;
  for (const Symbol name : entry.nodes) {
    for (const Resident& resident : context.world.node(name)->residents) {
      const Pod& pod = *resident.pod;
      if (stays_through_drain(pod)) {
        ++entry.staying;
      } else if (std::ranges::any_of(pod.spec.volumes,
                                     [](const Volume& volume) { return volume.source->empty_dir.has_value(); })) {
        with_data.push_back(full_name(pod.meta));
      }
    }
  }
  if (with_data.empty()) return;
  context.report.warnings.push_back(
      {"emptydir-data", fmt::format("the drain deletes the emptyDir data of {}", some_of(with_data, 10))});
}

void warn_of_returning_pods(Report& report, const DrainReport& entry) {
  std::vector<std::string> returning;
  for (const Displacement& each : entry.forecast.displaced) {
    if (each.replacement != nullptr && std::ranges::count(entry.nodes, each.replacement->spec.node_name) > 0) {
      returning.push_back(full_name(each.pod->meta));
    }
  }
  if (returning.empty()) return;
  report.warnings.push_back(
      {"returns-to-drained-node",
       fmt::format("the cordon does not keep the replacement of {} off what is drained", some_of(returning, 10))});
}

DrainReport::Verdict drain_verdict(const Report& report, const DrainReport& entry) {
  using DrainVerdict = DrainReport::Verdict;
  const Forecast& outlook = entry.forecast;
  const bool all_known =
      std::ranges::all_of(entry.pods, [&](std::size_t position) { return report.pods[position].stuck.has_value(); });
  const bool is_blocked_anyway =
      !outlook.drain_finished && std::ranges::any_of(outlook.obstacles, [](const Obstacle& obstacle) {
        return std::holds_alternative<UnmanagedPod>(obstacle) || std::holds_alternative<OverlappingBudgets>(obstacle);
      });
  if (is_blocked_anyway) return DrainVerdict::blocked;
  if (outlook.varies || !all_known) return DrainVerdict::unknown;
  // Unread pods and budgets cannot unblock a drain, though they may block one that seems to finish.
  const auto can_only_worsen = [](const Doubt& doubt) {
    return doubt.unread == Kind::budget || doubt.unread == Kind::pod;
  };
  if (!outlook.drain_finished && std::ranges::all_of(outlook.doubts, can_only_worsen)) return DrainVerdict::blocked;
  if (!outlook.doubts.empty()) return DrainVerdict::unknown;
  return outlook.reached ? DrainVerdict::clean : DrainVerdict::strands;
}

}  // namespace

void triage_drain(TriageContext& context, std::vector<Symbol> nodes) {
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  Scenario scenario{.world = context.world, .goal = Goal::drain_clean, .drained = nodes};
  DrainReport entry{nodes, forecast(context.scheduler, scenario)};
  take_stock(context, entry);
  warn_of_returning_pods(context.report, entry);
  entry.pods = report_held_pods(context, context.world, entry.forecast);
  entry.verdict = drain_verdict(context.report, entry);
  if (entry.verdict != DrainReport::Verdict::unknown) entry.stuck = entry.verdict != DrainReport::Verdict::clean;
  if (!entry.forecast.reached) {
    if (!entry.forecast.drain_finished) scenario.goal = Goal::drain_finishes;
    scenario.workload = workload_at_stake(entry.forecast);
    entry.remedies = context.search(scenario, entry.forecast);
  }
  if (!entry.pods.empty()) add_advice(context.report.pods[entry.pods[0]], entry.remedies);
  for (const std::size_t position : entry.pods) context.report.pods[position].remedies = entry.remedies;
  context.report.drains.push_back(std::move(entry));
}

}  // namespace why
