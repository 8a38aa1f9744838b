#include "plugin/render/summaries.h"

#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/owners/ownership.h"
#include "plugin/render/phrases.h"

namespace why {
namespace {

template <class Enum, std::size_t count>
std::string_view nth(const std::array<std::string_view, count>& words, Enum value) {
  return words.at(static_cast<std::size_t>(value));
}

// Why no old pod leaves to make room for the new one.
std::string why_none_leaves(const WorkloadReport& entry) {
  const Workload& workload = *entry.workload;
  const Progress& finish = entry.forecast.finish;
  if (entry.ref.kind == Kind::stateful_set) {
    return finish.desired > 1 && workload.spec.pod_management_policy != "Parallel"
               ? "A StatefulSet goes one pod at a time, so the rest wait for this one."
               : "";
  }
  if (finish.outdated == 0 || workload.spec.strategy.type == "Recreate") return "";
  if (entry.ref.kind == Kind::daemon_set) {
    const RollingLimits limits = daemon_set_limits(workload, finish.desired);
    if (limits.surge > 0) return "With maxSurge, the old pod on a node stays until the new one is ready beside it.";
    return fmt::format("Nodes without a ready pod use up maxUnavailable ({}), so no further node is updated.",
                       limits.unavailable);
  }
  const int unavailable = deployment_limits(workload).unavailable;
  const IntOrString written = workload.spec.strategy.rolling.max_unavailable.value_or(IntOrString{0, "25%"});
  if (unavailable > 0)
    return fmt::format("No more old pods may stop: maxUnavailable allows {}, and that many are not ready already.",
                       unavailable);
  const std::string arithmetic =
      written.is_percentage() ? fmt::format("{} of {}, which rounds down to 0", written.str(), finish.desired) : "0";
  return fmt::format("No old pod may stop before a new one is ready: maxUnavailable is {}.", arithmetic);
}

std::string what_holds_it(const Forecast& outlook, const std::vector<std::size_t>& pods, const Report& report) {
  if (pods.empty())
    return outlook.obstacles.empty() ? "" : capitalised(phrase_of(outlook.obstacles[0], outlook.end).detail) + ".";
  const PodReport& first = report.pods[pods[0]];
  std::string who = first.subject == PodReport::Subject::new_pod ? "The next pod" : first.pod->meta.name.str();
  if (first.subject == PodReport::Subject::replacement)
    who = fmt::format("The replacement of {}", full_name(first.pod->meta));
  std::string_view trouble = first.subject == PodReport::Subject::existing ? "has no node" : "would have no node";
  if (first.verdict == PodReport::Verdict::starting) trouble = "cannot start";
  if (first.verdict == PodReport::Verdict::rejected) trouble = "cannot be created";
  // "No node fits" would only repeat that it has none.
  const std::string cause = summary_of(first);
  constexpr std::string_view repetition = "No node fits";
  if (cause.starts_with(repetition)) return fmt::format("{} fits no node{}", who, cause.substr(repetition.size()));
  return fmt::format("{} {}. {}", who, trouble, cause);
}

std::string how_it_ends_well(const Forecast& drain) {
  if (drain.displaced.empty()) return " has nothing to evict.";
  std::vector<std::string> lost;
  for (const Displacement& each : drain.displaced) {
    if (!each.is_replaced) lost.push_back(full_name(each.pod->meta));
  }
  if (!lost.empty()) return fmt::format(" will finish, but no controller brings back {}.", some_of(lost));
  return fmt::format(" will finish, and {} again.", all_of_them(std::ssize(drain.displaced), "pod") +
                                                        (drain.displaced.size() == 1 ? " runs" : " run"));
}

std::string joined(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return fmt::format("{}", fmt::join(sentences, " "));
}

constexpr std::string_view tie_caveat =
    "Other orders of events end otherwise: it depends on how the scheduler and the controllers break ties.";

}  // namespace

std::string_view name_of(PodReport::Verdict verdict) {
  return nth(std::to_array<std::string_view>({"unschedulable", "preempts", "fits", "gated", "no-scheduler", "starting",
                                              "rejected", "not-pending", "unknown"}),
             verdict);
}
std::string_view name_of(WorkloadReport::Verdict verdict) {
  return nth(std::to_array<std::string_view>({"complete", "progressing", "stuck", "paused", "unknown"}), verdict);
}
std::string_view name_of(DrainReport::Verdict verdict) {
  return nth(std::to_array<std::string_view>({"clean", "strands", "blocked", "unknown"}), verdict);
}
std::string_view name_of(Risk risk) { return nth(std::to_array<std::string_view>({"low", "medium", "high"}), risk); }
std::string_view name_of(Goal goal) {
  return nth(std::to_array<std::string_view>({"pod-scheduled", "rollout-completes", "drain-finishes", "drain-clean"}),
             goal);
}

std::string summary_of(const Fix& fix) {
  return fmt::format("{}{}{}.", capitalised(fix.summary), fix.effect.empty() ? "" : ": ", fix.effect);
}

std::string headline_of(const WorkloadReport& entry) {
  using WorkloadVerdict = WorkloadReport::Verdict;
  const Forecast& outlook = entry.forecast;
  const Progress& start = outlook.start;
  const Progress& finish = outlook.finish;
  const std::string name = entry.ref.str();
  const std::string now = fmt::format("{} of {} ready", start.ready, counted(start.desired, "pod"));
  const bool is_rollout = start.outdated > 0;
  if (entry.verdict == WorkloadVerdict::complete) return fmt::format("{} is complete: {}.", name, now);
  if (entry.verdict == WorkloadVerdict::paused)
    return fmt::format("{} is {}, with {}.", name, entry.workload->spec.paused ? "paused" : "suspended", now);
  if (entry.verdict == WorkloadVerdict::unknown)
    return fmt::format("{} {}: {} now.", name, outlook.varies ? "may finish, or may stall" : "cannot be judged", now);
  if (entry.verdict == WorkloadVerdict::progressing) {
    const std::string_view will = entry.is_hypothetical ? "would" : "will";
    if (start.desired == 0) return fmt::format("{} {} be left with no pods, as asked.", name, will);
    if (!is_rollout) {
      return fmt::format("{} {} run: there is room for {}.", name, will, all_of_them(start.desired, "pod"));
    }
    return fmt::format("The rollout of {} {} finish, with {}.", name, will,
                       show_fewest_ready(outlook.fewest_ready.value_or(0), start.desired));
  }
  const bool is_there = outlook.placed == 0 && outlook.restarted == 0 && !entry.is_hypothetical;
  const std::string_view stalls = entry.is_hypothetical ? "would stall" : "will stall";
  if (!is_rollout)
    return fmt::format("{} {} at {} of {} ready.", name, is_there ? "is stuck" : stalls, finish.ready,
                       counted(finish.desired, "pod"));
  return fmt::format("The rollout of {} {} at {} of {} updated, with {} ready to serve.", name,
                     is_there ? "is deadlocked" : stalls, finish.updated, counted(finish.desired, "pod"), finish.ready);
}

std::string summary_of(const WorkloadReport& entry, const Report& report) {
  const Forecast& outlook = entry.forecast;
  if (entry.verdict == WorkloadReport::Verdict::paused)
    return outlook.reached ? "" : "Its template has changed, and nothing rolls out until it is resumed.";
  const bool is_unknown = entry.verdict == WorkloadReport::Verdict::unknown;
  const std::string doubts = is_unknown && !outlook.doubts.empty() ? "The answer depends on what we cannot see: " +
                                                                         doubts_text(outlook.doubts, *report.cluster)
                                                                   : "";
  if (outlook.reached) {
    const std::string_view slow =
        "Each step may take five minutes: this scheduler does not retry a pod when the pod that repelled it leaves.";
    const std::string assumed =
        outlook.assumptions.empty()
            ? ""
            : fmt::format("That assumes that {}.", listed({outlook.assumptions.begin(), outlook.assumptions.end()}));
    return joined({is_unknown ? doubts : assumed, std::string(outlook.overlooked.empty() ? "" : slow)});
  }
  return joined({what_holds_it(outlook, entry.pods, report), why_none_leaves(entry),
                 std::string(outlook.varies ? tie_caveat : ""), doubts});
}

std::string summary_of(const DrainReport& entry, const Report& report) {
  const Forecast& outlook = entry.forecast;
  std::vector<std::string> nodes;
  for (const Symbol name : entry.nodes) nodes.push_back(name.str());
  const std::string drain = fmt::format("The drain of {}", nodes.size() > 3 ? some_of(nodes) : listed(nodes));
  const std::string held = entry.pods.empty() ? "" : what_holds_it(outlook, entry.pods, report);
  const std::string obstacle = outlook.obstacles.empty() ? "" : phrase_of(outlook.obstacles[0], outlook.end).detail;
  switch (entry.verdict) {
    case DrainReport::Verdict::clean: return drain + how_it_ends_well(outlook);
    case DrainReport::Verdict::strands:
      return joined({fmt::format("{} will finish, but leave {} without a node.", drain,
                                 counted(std::max<std::int64_t>(std::ssize(outlook.stranded), 1), "pod")),
                     held});
    case DrainReport::Verdict::blocked:
      return joined({fmt::format("{} will never finish: {}.", drain, obstacle), held});
    case DrainReport::Verdict::unknown: break;
  }
  if (outlook.varies)
    return joined({drain + " may end badly.", obstacle.empty() ? "" : capitalised(obstacle) + ".", held,
                   std::string(tie_caveat)});
  return joined({drain + " cannot be judged.", held,
                 outlook.doubts.empty()
                     ? ""
                     : "The answer depends on what we cannot see: " + doubts_text(outlook.doubts, *report.cluster)});
}

}  // namespace why
