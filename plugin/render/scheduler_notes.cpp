#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/scheduler/reasons.h"
#include "explain/workloads/health.h"
#include "plugin/render/notes.h"
#include "plugin/render/summaries.h"

// Notes on what the scheduler recorded, and on preemption.
namespace why {
namespace {

std::string fate_of(const Displacement& each) {
  if (!each.is_replaced) return "has no controller, and is gone for good";
  if (each.replacement == nullptr) return "is not replaced";
  if (!each.replacement->is_bound()) return "is replaced by a pod that stays Pending";
  return fmt::format("{} on {}", each.replacement_preempts ? "preempts in turn" : "runs again", each.new_node());
}

std::string why_no_preemption(const PodReport& entry) {
  if (entry.decision.ineligible == Ineligible::policy_never) return "its preemptionPolicy is Never";
  if (entry.decision.ineligible != Ineligible::no) return "it waits for its earlier victims to go";
  std::map<NodeVerdict::Eviction, std::int64_t> counts;
  for (const NodeVerdict& node : entry.decision.nodes) ++counts[node.eviction];
  const std::int64_t no_victims = counts[NodeVerdict::Eviction::no_victims];
  const std::int64_t not_enough = counts[NodeVerdict::Eviction::not_enough];
  std::string none_lower =
      fmt::format("nothing in its way has a lower priority (its own is {})", entry.judged->priority());
  if (not_enough == 0 && no_victims > 0) return none_lower;
  if (not_enough > 0)
    return fmt::format("evicting every pod of lower priority would not be enough on {}", counted(not_enough, "node"));
  return counts[NodeVerdict::Eviction::not_helpful] > 0 ? "evicting pods changes none of this" : "";
}

}  // namespace

std::string likely_disagreement(const PodReport& entry, const Report& report) {
  if (entry.recorded == nullptr || entry.agrees() == std::nullopt || entry.verdict == PodReport::Verdict::gated)
    return "";
  const std::string_view recorded = entry.recorded->message;
  if (recorded.empty()) return "";
  if (entry.decision.message ? *entry.decision.message == recorded : entry.agrees() == true) return "";
  if (const std::vector<std::string> foreign = foreign_reasons(recorded); !foreign.empty()) {
    return fmt::format(
        "no default plugin writes \"{}\", so the scheduler has a plugin or an extender that we cannot run", foreign[0]);
  }
  if (entry.recorded->reason == "SchedulerError")
    return "the scheduler met an error, as when a volume fails to bind, and will retry";
  if (entry.recorded->reason == "SchedulingGated") return "its gates have just been lifted";
  if (!recorded.starts_with("0/") && !recorded.starts_with("no nodes"))
    return "it was written by a scheduler other than kube-scheduler";
  if (recorded.find("scheduler-enforced") != std::string_view::npos && !report.has_scheduler_configuration) {
    return "the scheduler's profile adds a node affinity; pass its configuration with --scheduler-config";
  }
  if (!recorded.starts_with(fmt::format("0/{} ", entry.decision.nodes.size()))) {
    return fmt::format("the cluster has changed since: it now has {}",
                       counted(static_cast<std::int64_t>(entry.decision.nodes.size()), "node"));
  }
  return fmt::format(
      "the cluster has changed since its last attempt, which can be five minutes old{}",
      report.has_scheduler_configuration ? "" : "; or its profile is not the default one (see --scheduler-config)");
}

std::vector<std::string> preemption_notes(const PodReport& entry) {
  const std::optional<Preemption>& preemption = entry.decision.preemption;
  if (!preemption) {
    const bool was_tried =
        entry.decision.outcome == Decision::Outcome::unschedulable && entry.decision.blockers.empty();
    const std::string why_not =
        was_tried && entry.verdict != PodReport::Verdict::unknown ? why_no_preemption(entry) : "";
    return why_not.empty() ? std::vector<std::string>()
                           : std::vector{fmt::format("Preemption does not help: {}.", why_not)};
  }
  std::vector<std::string> notes;
  for (const Displacement& each : entry.aftermath) {
    if (notes.size() == 6) {
      notes.push_back(fmt::format("And {} more are evicted.", entry.aftermath.size() - 6));
      break;
    }
    notes.push_back(fmt::format("Victim {} (priority {}) {}.", show_pod(*each.pod, entry.pod->meta.ns),
                                each.pod->priority(), fate_of(each)));
  }
  if (!entry.aftermath_doubts.empty()) {
    notes.push_back("What becomes of the victims is not certain: " +
                    doubts_text(entry.aftermath_doubts, entry.world.cluster()));
  }
  if (preemption->budget_violations > 0)
    notes.emplace_back("That breaks a PodDisruptionBudget: the scheduler avoids it only where it can.");
  if (preemption->arbitrary)
    notes.emplace_back("The choice is a tie, so the scheduler may pick another node or other victims.");
  return notes;
}

}  // namespace why
