#pragma once

#include "explain/triage/triage.h"
#include "tests/unit/scheduler/twin.h"

// Small clusters with workloads, for tests of the simulator and of what stands on it.
namespace why::built {

using twin::Objects;

inline Objects operator+(Objects one, const Objects& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

// A Deployment with its ReplicaSet, and a ready pod labelled app=NAME on each of `nodes`; "" leaves that pod Pending.
inline Objects deployment(std::string_view name, double cpu, const std::vector<std::string>& nodes,
                          std::string_view more_of_pod = "", std::string_view more_of_deployment = "") {
  const auto owned_by = [](std::string_view kind, std::string_view owner) {
    return fmt::format("ownerReferences: [{{apiVersion: apps/v1, kind: {0}, name: {1}, uid: {1}, controller: true}}]",
                       kind, owner);
  };
  const std::string pod = twin::asks(fmt::format("cpu: {}", cpu)) + std::string(more_of_pod);
  const auto spec = [&](std::string_view labels, std::string_view more) {
    return fmt::format(
        "spec: {{replicas: {0}, selector: {{matchLabels: {1}}}, template: {{metadata: {{labels: {1}}}, spec: "
        "{{{2}}}}}{3}}}",
        nodes.size(), labels, pod, more);
  };
  const std::string set = fmt::format("{}-1", name);
  const std::string labels = fmt::format("{{app: {}, pod-template-hash: h1}}", name);
  Objects objects{twin::object("Deployment", name, spec(fmt::format("{{app: {}}}", name), more_of_deployment)),
                  twin::object("ReplicaSet", set, spec(labels, ""), owned_by("Deployment", name))};
  for (const std::string& node : nodes) {
    objects.push_back(twin::pod(fmt::format("{}-{}", set, objects.size() - 2),
                                node.empty() ? pod : fmt::format("{}, nodeName: {}", pod, node),
                                fmt::format("labels: {}, {}", labels, owned_by("ReplicaSet", set)),
                                node.empty() ? "phase: Pending" : "phase: Running"));
  }
  return objects;
}

inline constexpr std::string_view crash_looping =
    "phase: Running, conditions: [{type: Ready, status: 'False'}], containerStatuses: [{name: c, state: {waiting: "
    "{reason: CrashLoopBackOff}}}]";

// Gives the Running pods among `objects` this status instead.
inline Objects with_pod_status(Objects objects, std::string_view status) {
  constexpr std::string_view running = "phase: Running";
  for (std::string& object : objects) {
    if (const std::size_t at = object.find(running); at != std::string::npos)
      object.replace(at, running.size(), status);
  }
  return objects;
}

inline std::string pdb(std::string_view app, std::string_view limit) {
  return twin::object("PodDisruptionBudget", app,
                      fmt::format("spec: {{selector: {{matchLabels: {{app: {}}}}}, {}}}", app, limit));
}

// With 4 CPUs, like twin::node.
inline std::string closed_node(std::string_view name, std::string_view spec) {
  return twin::object("Node", name,
                      fmt::format("spec: {{{}}}, status: {{allocatable: {{cpu: 4, memory: 8Gi, pods: 110}}}}", spec),
                      fmt::format("labels: {{kubernetes.io/hostname: {}}}", name));
}

inline constexpr std::string_view reserved = "taints: [{key: reserved, effect: NoSchedule}]";

inline ObjectRef deployment_ref(Symbol name) { return {Kind::deployment, "default", name}; }

class Built {
 public:
  explicit Built(Cluster cluster) : cluster_(std::move(cluster)) { cluster_.kubernetes_version = "1.34"; }
  explicit Built(const Objects& objects) : Built(twin::cluster_of(objects)) {}

  Scenario scenario() const { return {.world = WhatIf(cluster_, scheduler_.behaviours().request_rules())}; }
  const Scheduler& scheduler() const { return scheduler_; }
  Forecast play(const Scenario& scenario) const { return simulate(scheduler_, scenario); }
  Report ask(std::vector<Target> targets) const {
    return triage(cluster_, {.targets = std::move(targets), .ns = "default"});
  }

  Report ask_with(Question question) const {
    question.ns = "default";
    return triage(cluster_, question);
  }

 private:
  static Release release() { return Release::parse("1.34").value_or(Release{}); }

  Cluster cluster_;
  Scheduler scheduler_{release(), {}};
};

}  // namespace why::built
