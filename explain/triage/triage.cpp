#include "explain/triage/triage.h"

#include "explain/triage/advice.h"
#include "explain/triage/context.h"
#include "explain/triage/unread_kinds.h"

namespace why {
namespace {

Release release_of(const Cluster& cluster, std::vector<Warning>& warnings) {
  std::optional<Release> release = Release::parse(cluster.kubernetes_version);
  if (!release) {
    for (const Node* node : cluster.all<Node>())
      release = std::max(release, Release::parse(node->status.system.kubelet_version));
  }
  if (!release) {
    warnings.push_back(
        {"version-assumed",
         fmt::format("nothing shows the Kubernetes version, so {} is assumed; set it with --kubernetes-version",
                     newest_release.str())});
    return newest_release;
  }
  const Release nearest = std::clamp(*release, oldest_release, newest_release);
  if (nearest != *release) {
    warnings.push_back({"version-out-of-range",
                        fmt::format("Kubernetes {} is outside the releases that are modelled; judging it as {}",
                                    release->str(), nearest.str())});
  }
  return *release;
}

void triage_targets(TriageContext& context) {
  const Question& question = context.question;
  std::set<ObjectRef> targets;
  std::vector<Symbol> nodes;
  for (const Target& target : question.targets) {
    if (target.kind == Kind::node) {
      nodes.push_back(target.name);
    } else {
      targets.insert({target.kind, question.ns, target.name});
    }
  }
  context.searches_left = targets.size() + (nodes.empty() ? 0 : 1);
  for (const ObjectRef& ref : targets) {
    if (ref.kind == Kind::pod) {
      triage_pod(context, *context.world.cluster().find<Pod>(ref.ns, ref.name));
      continue;
    }
    Scenario scenario = workload_scenario(context, ref, {}, Goal::rollout_completes);
    if (question.replicas) {
      Workload resized = *scenario.world.workload(ref);
      (ref.kind == Kind::job ? resized.spec.parallelism : resized.spec.replicas) = question.replicas;
      scenario.world.put_workload(ref.kind, resized);
      scenario.played[ref].rescaled = true;
    }
    triage_workload(context, scenario);
  }
  if (!nodes.empty()) triage_drain(context, std::move(nodes));
}

// A reason that no default plugin gives shows a rule that we cannot run, and so cannot prove anything against.
void withdraw_proofs(Report& report) {
  const auto withdraw = [&](const std::vector<std::size_t>& pods, Remedies& remedies) {
    for (const std::size_t position : pods) {
      const std::string rule = unknown_rule(report.pods[position]);
      if (rule.empty()) continue;
      for (Fix& fix : remedies.fixes) {
        if (std::exchange(fix.proven, false))
          fix.assumptions.insert(fix.assumptions.begin(), fmt::format("the rule behind \"{}\" allows it too", rule));
      }
    }
  };
  for (std::size_t i = 0; i < report.pods.size(); ++i) withdraw({i}, report.pods[i].remedies);
  for (WorkloadReport& entry : report.workloads) withdraw(entry.pods, entry.remedies);
  for (DrainReport& entry : report.drains) withdraw(entry.pods, entry.remedies);
}

void warn_of_foreign_scorers(const Scheduler& scheduler, Report& report) {
  for (const PodReport& entry : report.pods) {
    const Profile* profile = entry.decision.best_nodes.empty() ? nullptr : scheduler.profile_for(*entry.judged);
    if (profile == nullptr || profile->foreign_scorers.empty()) continue;
    report.warnings.push_back({"unmodelled-scorer", fmt::format("the ranking leaves out {}, which cannot be run here",
                                                                fmt::join(profile->foreign_scorers, ", "))});
  }
}

}  // namespace

Remedies TriageContext::search(const Scenario& scenario, const Forecast& outlook) {
  const std::int64_t share = budget / static_cast<std::int64_t>(std::max<std::size_t>(searches_left, 1));
  std::int64_t left = share;
  // A large survey has room for the best fix of each entry, but not for alternatives.
  const bool best_only = report.is_survey && share < 100 * static_cast<std::int64_t>(world.node_count());
  Remedies remedies = find_fixes({scheduler, scenario, outlook, in_file, best_only ? 1 : most_fixes_shown}, left);
  budget -= share - left;
  searches_left -= searches_left > 0 ? 1 : 0;
  return remedies;
}

Report triage(const Cluster& cluster, const Question& question,
              const std::optional<SchedulerConfiguration>& configuration) {
  Report report{.cluster = &cluster,
                .has_scheduler_configuration = configuration.has_value(),
                .ns = question.all_namespaces ? Symbol() : question.ns,
                .on_node = question.on_node,
                .warnings = cluster.warnings};
  report.release = release_of(cluster, report.warnings);
  report.behaviours = Behaviours::of(report.release);
  const WhatIf world(cluster, report.behaviours.request_rules());
  // Evidence may point into a profile, so the scheduler lives as long as the report's worlds do.
  const Scheduler& scheduler = world.keep(Scheduler(report.release, configuration.value_or(SchedulerConfiguration{})));
  TriageContext context{question, scheduler, world, report};
  if (question.manifest) {
    triage_manifest(context, *question.manifest);
  } else if (!question.targets.empty()) {
    triage_targets(context);
  } else {
    report.is_survey = true;
    triage_everything(context);
  }
  withdraw_proofs(report);
  warn_of_foreign_scorers(scheduler, report);
  warn_of_unread_kinds(report);
  report.missed = world.missed();
  std::sort(report.warnings.begin(), report.warnings.end());
  report.warnings.erase(std::unique(report.warnings.begin(), report.warnings.end()), report.warnings.end());
  return report;
}

}  // namespace why
