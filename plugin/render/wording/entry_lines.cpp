#include "plugin/render/wording/entry_lines.h"

#include "explain/diagnosis/dependencies/steps/daemon_sets.h"
#include "explain/diagnosis/states/pod_state.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"
#include "plugin/render/wording/autoscaler_lines.h"
#include "plugin/render/wording/causes/chain_lines.h"
#include "plugin/render/wording/causes/comparison_lines.h"
#include "plugin/render/wording/forecast_lines.h"
#include "plugin/render/wording/headlines.h"
#include "plugin/render/wording/notes.h"
#include "plugin/render/wording/object_names.h"
#include "plugin/render/wording/obstacle_phrases.h"
#include "plugin/render/wording/pod_lines.h"
#include "plugin/render/wording/prose.h"
#include "plugin/render/wording/queues/queue_lines.h"

namespace why {
namespace {

// "Pod web-0 and 2 more: unschedulable for 12m."
Statement held_pod_statement(const PodDiagnosis& pod, Symbol home) {
  const std::string others = pod.count > 1 ? fmt::format(" and {} more", pod.count - 1) : "";
  if (pod.subject == PodDiagnosis::Subject::replacement)
    return fmt::format("The replacement of {}{} {}.", show_any_pod(pod.world, *pod.pod, home), others, state_of(pod));
  return fmt::format("{}{}{} {}.", pod_as_subject(pod.world, *pod.pod, home), others,
                     pod.subject == PodDiagnosis::Subject::existing ? ":" : "", state_of(pod));
}

// The words of a fault say "the pod", so one that is not a held pod's has its pod named first.
Statements obstacle_statements(const Obstacle& obstacle, const WhatIf& world, Symbol home) {
  Statements statements;
  if (const auto* fault = std::get_if<StartupFault>(&obstacle)) {
    const Pod& pod = *fault->pod;
    const std::string subject = pod_as_subject(world, pod, home);
    statements.emplace_back(
        is_simulated(pod) || fault->recorded_on != nullptr
            ? fmt::format("{} would not start on {}.", subject, show_node(world, pod.spec.node_name))
            : fmt::format("{}: {}.", subject, state_on_node(pod, world)));
  }
  append(statements, phrase_of(obstacle, world).statements);
  return statements;
}

// What a workload that is not stuck waits for, when its pods have their nodes.
Statements starting_pod_statements(const Entry& entry) {
  const WhatIf& world = entry.assessment.scenario.world;
  const Pod* pod =
      entry.workload() != nullptr && entry.stuck() == false ? first_unready_pod(world, entry.workload()->ref) : nullptr;
  const Workload* job = entry.stuck() == false && entry.ref.kind == Kind::job ? world.workload(entry.ref) : nullptr;
  if (pod == nullptr && job != nullptr && job->status.start_time.is_set() && entry.assessment.forecast.start.ready > 0)
    return {fmt::format("The Job has run{}. Only its log shows whether it makes progress.",
                        for_how_long(world.now(), job->status.start_time))};
  if (pod == nullptr || !pod->is_bound()) return {};
  return {fmt::format("Pod {}: {}.", pod->meta.name, state_on_node(*pod, world)), why_still_starting(*pod)};
}

// Each other kind of obstacle, and each other cause of a held pod, once.
Lines other_cause_lines(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  Lines lines;
  std::set<std::string> told{brief_cause_of(entry)};
  if (const Obstacle* leading = assessment.leading_obstacle())
    told.insert(phrase_of(*leading, assessment.forecast.end).label);
  const auto add = [&](Statements statements) {
    lines.push_back({"Also", std::move(statements), lines.size() < 2 ? Weight::evidence : Weight::detail});
  };
  for (const PodDiagnosis& pod : assessment.held) {
    const bool is_news = told.insert(brief_cause_of(pod)).second;
    if (pod.obstacle) told.insert(phrase_of(*pod.obstacle, pod.world).label);
    if (!is_news) continue;
    Statements statements{held_pod_statement(pod, entry.ref.ns)};
    append(statements, cause_of(pod));
    add(std::move(statements));
  }
  for (const Obstacle& obstacle : assessment.obstacles) {
    if (told.insert(phrase_of(obstacle, assessment.forecast.end).label).second)
      add(obstacle_statements(obstacle, assessment.forecast.end, entry.ref.ns));
  }
  return lines;
}

// Which nodes get no pod of a DaemonSet, by each reason.
Line skipped_nodes_line(const WorkloadFacts& workload, const WhatIf& world) {
  std::map<std::pair<State, Symbol>, std::vector<std::string>> nodes;
  for (const Link& each : exclusions_of(world, workload.ref))
    nodes[{each.state, each.subject}].push_back(show_node(world, *each.host));
  Line line{.label = "Skipped", .weight = Weight::evidence};
  for (const auto& [reason, names] : nodes) {
    line.statements.emplace_back(fmt::format("No pod is created on {}: the DaemonSet {} {}.", some_of(names),
                                             reason.first == State::kept_off_by_taint ? "does not tolerate" : "selects",
                                             reason.second));
  }
  return line;
}

// A rollout that will finish has still failed for whoever waits on it.
Line deadline_line(const WorkloadFacts& workload, const WhatIf& world) {
  const Condition* progress = find_condition(conditions_of(world, workload.ref), "Progressing");
  if (progress == nullptr || progress->reason != "ProgressDeadlineExceeded") return {};
  return {"Deadline",
          {"The rollout has passed its progressDeadlineSeconds, so kubectl rollout status and helm --wait report a "
           "failure.",
           "It goes on regardless. If such waits are normal here, raise that deadline."}};
}

// The first fix shows the same command, if it is the repair of the root cause.
Line confirm_line(const Entry& entry) {
  const Chain& chain = entry.assessment.chain;
  if (!chain.empty()) {
    const std::vector<Fix>& fixes = entry.remedies->fixes;
    if (!chain.root().log || (!fixes.empty() && fixes[0].parts[0].root_cause)) return {};
    return {.label = "Confirm", .kubectl = log_arguments(*chain.root().log)};
  }
  const PodDiagnosis* pod = entry.assessment.first_held();
  const Obstacle* obstacle = entry.assessment.leading_obstacle();
  if (obstacle == nullptr && pod != nullptr && pod->obstacle) obstacle = &*pod->obstacle;
  if (obstacle == nullptr) return {};
  return {.label = "Confirm", .kubectl = command_to_confirm(*obstacle)};
}

Lines root_cause_lines(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  const Chain& chain = assessment.chain;
  const Time now = assessment.scenario.world.now();
  Lines lines = chain.empty() ? Lines() : evidence_lines(chain, now, entry.ref.ns);
  if (chain.is_partial) lines.insert(lines.begin(), {"Also", root_statements(chain, now, entry.ref.ns)});
  if (assessment.change) lines.push_back(changed_line(*assessment.change, now));
  return lines;
}

Statements leading_statements(const Entry& entry, const Obstacle& obstacle) {
  const Assessment& assessment = entry.assessment;
  Statements own = obstacle_statements(obstacle, assessment.forecast.end, entry.ref.ns);
  if (!assessment.chain.is_the_cause()) return own;
  Statements statements = root_statements(assessment.chain, assessment.scenario.world.now(), entry.ref.ns);
  // The chain does not show what a lost component, or a workload's own condition, means for the question.
  const auto* recorded = std::get_if<RecordedTrouble>(&obstacle);
  if (std::holds_alternative<ComponentDown>(obstacle) || (recorded != nullptr && recorded->object.kind == Kind::job))
    append(statements, own);
  return statements;
}

// Whether the chain ends at the pod itself, so that where a replacement would fit does not matter yet.
bool has_own_fault_on_node(const PodDiagnosis& pod) { return pod.pod->is_bound() && pod.chain.links.size() == 1; }

void add_lines(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

}  // namespace

Statements cause_of(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  if (const Obstacle* obstacle = entry.assessment.leading_obstacle()) return leading_statements(entry, *obstacle);
  const PodDiagnosis* pod = assessment.first_held();
  if (pod == nullptr) return starting_pod_statements(entry);
  Statements statements;
  if (entry.as<DrainFacts>() != nullptr) statements.push_back(held_pod_statement(*pod, {}));
  if (const WorkloadFacts* workload = entry.workload(); workload != nullptr && workload->is_equivalent)
    statements.emplace_back(
        fmt::format("Its pods request no less than {}, which is unschedulable.", pod->pod->meta.name));
  append(statements, cause_of(*pod));
  return statements;
}

std::string brief_cause_of(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  if (assessment.chain.is_the_cause()) return brief_root_of(assessment.chain);
  if (const Obstacle* obstacle = entry.assessment.leading_obstacle())
    return phrase_of(*obstacle, assessment.forecast.end).label;
  if (assessment.deadlock) return "deadlock with " + show_object(assessment.deadlock->other.job, entry.ref.ns);
  if (const PodDiagnosis* pod = assessment.first_held()) return brief_cause_of(*pod);
  if (entry.as<PodFacts>() != nullptr) return "no controller recreates it";
  if (entry.workload() != nullptr && entry.workload()->verdict == WorkloadFacts::Verdict::paused) return "paused";
  if (entry.stuck() == false) return entry.as<DrainFacts>() != nullptr ? "will finish" : "preempts other pods";
  if (!entry.stuck()) return "unknown";
  return assessment.forecast.unschedulable_pods.empty() ? "pods are not replaced" : "unschedulable";
}

Lines lines_of(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  const bool is_about_a_pod = entry.as<PodFacts>() != nullptr;
  const PodDiagnosis* pod =
      entry.assessment.leading_obstacle() == nullptr || is_about_a_pod ? assessment.first_held() : nullptr;
  const bool pod_is_unknown =
      pod != nullptr && pod->verdict == PodDiagnosis::Verdict::unknown && !pod->chain.is_the_cause();
  const Statements cause = cause_of(entry);

  Lines lines;
  if (!pod_is_unknown) lines.push_back({entry.stuck() == false ? "Status" : "Cause", cause});
  add_lines(lines, queue_lines(assessment, entry.ref.ns));
  add_lines(lines, root_cause_lines(entry));
  if (pod != nullptr && pod->obstacle && std::holds_alternative<NotAdmitted>(*pod->obstacle)) pod = nullptr;
  if (pod != nullptr) {
    lines.push_back(scheduler_line(*pod));
    // That the autoscaler's objects were not read is in a warning too.
    const bool is_unread = pod->autoscaler && !pod->autoscaler->unread.empty() && pod->autoscaler->event == nullptr;
    lines.push_back({"Autoscaler", autoscaler_statements(*pod), is_unread ? Weight::detail : Weight::essential});
    if (!pod->chain.empty() && is_about_a_scale_up(pod->chain.root().state)) lines.back().weight = Weight::wide_only;
    if (lines[lines.size() - 2].weight != Weight::essential) std::swap(lines[lines.size() - 2], lines.back());
  }
  if (pod_is_unknown) lines.push_back({"Unknown", cause});
  if (pod != nullptr && entry.as<WorkloadFacts>() != nullptr)
    lines.push_back({"Affected", {held_pod_statement(*pod, entry.ref.ns)}});
  if (const WorkloadFacts* workload = entry.workload()) {
    Statements statements;
    if (is_about_a_pod)
      statements.emplace_back(fmt::format("{}: {}.", workload->ref.str(), state_of(*workload, assessment)));
    append(statements, rollout_statements(*workload, assessment));
    lines.push_back({is_about_a_pod ? "Workload" : "Rollout", statements});
    lines.push_back(held_back_line(*workload, assessment.scenario.world));
    if (entry.stuck() == false) {
      lines.push_back(skipped_nodes_line(*workload, assessment.scenario.world));
      lines.push_back(deadline_line(*workload, assessment.scenario.world));
    }
  }
  if (pod != nullptr) {
    add_lines(lines, notes_on(*pod));
    // Where an autoscaler is the reason, that preemption cannot help is beside the point.
    const bool has_pools = pod->autoscaler && !pod->autoscaler->pools.empty();
    if (pod->decision.preemption || (entry.stuck() != false && !has_pools && !has_own_fault_on_node(*pod)))
      lines.push_back(preemption_line(*pod));
  }
  if (entry.as<LossFacts>() == nullptr) {
    add_lines(lines, other_cause_lines(entry));
  } else if (entry.parts.empty() && entry.stuck() != false) {
    lines.push_back(lost_pods_line(assessment.forecast));
  }
  const bool victims_are_named =
      (is_about_a_pod && pod != nullptr && pod->decision.preemption) || assessment.other_workload_harmed() != nullptr;
  if (!victims_are_named) add_lines(lines, side_effect_lines(assessment.forecast));
  if (const auto* drain = entry.as<DrainFacts>()) add_lines(lines, drain_lines(*drain, assessment.forecast));
  if (const Statements unknown = unknown_statements(assessment); unknown != cause)
    lines.push_back({"Unknown", unknown});
  if (entry.stuck() == false) lines.push_back(assumptions_line(assessment));
  lines.push_back(confirm_line(entry));
  return lines;
}

const PodDiagnosis* pod_for_table(const Entry& entry) {
  const QueueDiagnosis* queue = entry.assessment.queue.get();
  if (queue != nullptr && queue->verdict->is_an_obstacle() && queue->verdict->cause != QueueCause::reported)
    return queue->misfit && queue->verdict->system != QueueSystem::kueue ? &*queue->misfit : nullptr;
  const PodDiagnosis* pod = entry.assessment.first_held();
  if (pod == nullptr || pod->decision.nodes.empty()) return nullptr;
  if (pod->is_judged_by_filters_alone) return pod;
  // Where a pod has its node, or none is looked for, the other nodes are beside the point.
  const bool is_past_the_scheduler =
      (pod->obstacle && pod->decision.outcome == Decision::Outcome::fits) || has_own_fault_on_node(*pod);
  return is_past_the_scheduler || pod->verdict == PodDiagnosis::Verdict::starting ? nullptr : pod;
}

PodCount pods_after(const Entry& entry) {
  if (entry.as<WorkloadFacts>() == nullptr)
    return {.ready = 0, .desired = std::max<std::int64_t>(entry.held_count(), 1)};
  return {.ready = entry.assessment.finish().ready, .desired = entry.assessment.finish().desired};
}

}  // namespace why
