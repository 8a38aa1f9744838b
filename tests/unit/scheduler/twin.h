#pragma once

#include <string>
#include <vector>

#include "explain/scheduler/scheduler.h"

// Small clusters for tests of the twin. Objects and their parts are YAML in flow style, in the namespace `default`.
namespace why::twin {

using Objects = std::vector<std::string>;

// `rest` is more members, such as "spec: {...}".
std::string object(std::string_view kind, std::string_view name, std::string_view rest = "",
                   std::string_view meta = "");
// With 4 CPUs, 8Gi and its host name as a label.
std::string node(std::string_view name, std::string_view labels = "", std::string_view status = "");
// With one container, unless `spec` lists its own.
std::string pod(std::string_view name, std::string_view spec = "", std::string_view meta = "",
                std::string_view status = "");
// A `spec` member: one container with these requests.
std::string asks(std::string_view requests);

Cluster cluster_of(const Objects& objects);

// The decision about the pod named `p`. A KubeSchedulerConfiguration among the objects configures the scheduler.
class Judged {
 public:
  explicit Judged(const Objects& objects, std::string_view release = "1.34", const std::vector<Kind>& unread = {});

  const Decision& decision() const { return decision_; }
  // "fits a b", "preempts a: x y", "unschedulable", "gated" or "unknown".
  std::string outcome() const;
  std::string message() const { return decision_.message.value_or("none"); }
  // Weighted; -1 if the plugin skips the pod.
  std::int64_t score(std::string_view node_name, Plugin plugin) const;

 private:
  Cluster cluster_;
  Scheduler scheduler_;
  WhatIf world_;
  Decision decision_;
};

// All of a decision that a report shows, as text.
std::string digest(const Decision& decision, const Behaviours& behaviours);

}  // namespace why::twin
