#pragma once

#include "explain/fixes/fix.h"

// The answer to a question, as values. It points into the Cluster, which must outlive it.
namespace why {

// Unset for "unknown".
using Stuck = std::optional<bool>;

struct PodReport {
  enum class Subject { existing, replacement, new_pod };
  enum class Verdict { unschedulable, preempts, fits, gated, no_scheduler, starting, rejected, not_pending, unknown };

  WhatIf world;                 // In which it was judged.
  const Pod* pod = nullptr;     // As the user knows it.
  const Pod* judged = nullptr;  // As the scheduler is shown it: the same pod, or its replacement.
  Subject subject = Subject::existing;
  Verdict verdict = Verdict::unknown;
  Stuck stuck;
  bool is_named = false;
  std::vector<Symbol> alike;
  int count = 1;  // This pod and those like it, including any that do not exist yet.
  Decision decision;
  const Condition* recorded = nullptr;  // PodScheduled, if it is False.
  std::optional<Obstacle> obstacle;     // Why it does not start, is refused, or waits for a victim.
  std::vector<Displacement> aftermath;  // Of its preemption.
  Doubts aftermath_doubts;
  Remedies remedies;

  // Whether our outcome is the one that the scheduler recorded; nothing if either is missing.
  std::optional<bool> agrees() const;
};

struct WorkloadReport {
  enum class Verdict { complete, progressing, stuck, paused, unknown };

  ObjectRef ref;
  const Workload* workload = nullptr;  // As it was judged.
  Forecast forecast;
  Verdict verdict = Verdict::unknown;
  Stuck stuck;
  bool is_hypothetical = false;   // By -f or --replicas.
  std::vector<std::size_t> pods;  // Positions in Report::pods.
  Remedies remedies;
};

struct DrainReport {
  enum class Verdict { clean, strands, blocked, unknown };

  std::vector<Symbol> nodes;
  Forecast forecast;
  Verdict verdict = Verdict::unknown;
  Stuck stuck;
  int staying = 0;  // DaemonSet and static pods.
  std::vector<std::size_t> pods;
  Remedies remedies;
};

struct Report {
  const Cluster* cluster = nullptr;
  Release release;
  Behaviours behaviours;
  bool is_survey = false;      // Nothing was named, so only what is stuck or unknown is listed.
  bool is_incomplete = false;  // A survey that could not read every pod in its scope.
  bool has_scheduler_configuration = false;
  Symbol ns;  // Empty for all.
  Symbol on_node;
  std::set<Kind> missed;  // Unread kinds that were looked for. With them, the answer may be fuller.
  std::vector<Warning> warnings;
  std::vector<PodReport> pods;
  std::vector<WorkloadReport> workloads;
  std::vector<DrainReport> drains;

  // How many pods the entries at these positions stand for.
  int count_of(const std::vector<std::size_t>& positions) const;
  // True if any entry is stuck; else unknown if any is; else false.
  Stuck stuck() const;
};

}  // namespace why
