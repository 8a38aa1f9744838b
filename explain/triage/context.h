#pragma once

#include "explain/triage/question.h"
#include "explain/triage/report.h"

namespace why {

// One question being answered: what the parts of triage share. Each function below adds its entries to `report`.
struct TriageContext {
  const Question& question;
  const Scheduler& scheduler;
  WhatIf world;
  Report& report;
  std::set<ObjectRef> in_file;

  // The node evaluations left for all searches, and how many searches may yet want a share.
  std::int64_t budget = 6'000'000;
  std::size_t searches_left = 1;

  Remedies search(const Scenario& scenario, const Forecast& outlook);
};

// diagnosis.cpp

// The verdict on a pod of `world`, without fixes.
PodReport diagnose(const TriageContext& context, const WhatIf& world, const Pod& pod);

// pods.cpp

// Counts `pod` into the report, at `first` or later, on a pod with the very same needs; nothing if there is none.
std::optional<std::size_t> fold_into_twin(TriageContext& context, const Pod& pod, Symbol shown_name, std::size_t first);
// Adds a report, or folds it into one of a like pod at position `first` or later. Returns its position.
std::size_t file_report(TriageContext& context, PodReport entry, std::size_t first);
// Reports the pods that hold up a forecast, and returns their positions.
std::vector<std::size_t> report_held_pods(TriageContext& context, const WhatIf& start, const Forecast& forecast);
void triage_pod(TriageContext& context, const Pod& pod);
// The fixes for a pod that does not have a workload to speak for it.
void find_pod_fixes(TriageContext& context, PodReport& entry);

// waiting.cpp

// Puts "wait" first, if a scale-up is under way or the pod gets a node once something that is happening ends.
void add_waiting_fix(const TriageContext& context, const PodReport& entry, Remedies& remedies);

// workloads.cpp

// Whether some of its pods are of an older revision.
bool is_rolling_out(const WhatIf& world, const ObjectRef& ref);
Scenario workload_scenario(const TriageContext& context, const ObjectRef& ref, const Update& update, Goal goal);
// With `only_if_stuck`, adds nothing for a workload that is well. Returns the entry if it made one.
WorkloadReport* triage_workload(TriageContext& context, const Scenario& scenario, bool only_if_stuck = false);

// drains.cpp, survey.cpp, manifest.cpp

void triage_drain(TriageContext& context, std::vector<Symbol> nodes);
void triage_everything(TriageContext& context);
void triage_manifest(TriageContext& context, const Cluster& manifest);

}  // namespace why
