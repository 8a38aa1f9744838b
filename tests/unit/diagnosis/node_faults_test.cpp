#include <catch2/catch.hpp>

#include "explain/workloads/health.h"
#include "tests/unit/diagnosis/incident.h"

// Faults of a pod that has a node. The messages are those of the kubelet and containerd.
namespace why::incident {
namespace {

const std::string scheduled_an_hour_ago =
    "conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: '" + hour_ago + "'}]";

State root_with_warning(const std::string& status, const std::string& reason, const std::string& message,
                        const std::string& pod_spec = "") {
  return Incident(node("a"), workload("Deployment", "web", {{"a", status}}, pod_spec),
                  warning("Pod", "web-0", reason, message))
      .chain_of("web-0")
      .root()
      .state;
}

std::string unready_for_an_hour() {
  return "phase: Running, conditions: [{type: Ready, status: 'False', lastTransitionTime: '" + hour_ago +
         "'}], containerStatuses: [{name: c, ready: false, state: {running: {startedAt: '" + hour_ago + "'}}}]";
}

TEST_CASE("a sandbox that times out for another workload too is the fault of the runtime") {
  const std::string timeout =
      "Failed to create pod sandbox: rpc error: code = DeadlineExceeded desc = context deadline exceeded";
  const auto root_with_other_on = [&](const std::string& node_name) {
    const std::string stuck = waiting("ContainerCreating");
    return Incident(node("a"), node("b"), workload("Deployment", "web", {{"a", stuck}}),
                    workload("Deployment", "mail", {{node_name, stuck}}),
                    warning("Pod", "web-0", "FailedCreatePodSandBox", timeout),
                    warning("Pod", "mail-0", "FailedCreatePodSandBox", timeout))
        .chain_of("web-0")
        .root()
        .state;
  };
  CHECK(root_with_other_on("a") == State::runtime_hangs);
  CHECK(root_with_other_on("b") == State::sandbox_times_out);
}

TEST_CASE("probes that time out in three workloads of a node show an overloaded node") {
  const auto [count, state] = GENERATE(table<int, State>({{2, State::probe_times_out}, {3, State::node_overloaded}}));
  Objects objects{node("a")};
  for (int i = 0; i < count; ++i) {
    const std::string name = "app" + std::to_string(i);
    std::ranges::copy(workload("Deployment", name, {{"a", unready_for_an_hour()}},
                               "containers: [{name: c, image: app, readinessProbe: {httpGet: {port: 80}}}]"),
                      std::back_inserter(objects));
    objects.push_back(warning("Pod", name + "-0", "Unhealthy",
                              "Readiness probe failed: Get \"http://10.0.0.1:80/\": context deadline exceeded"));
  }
  CHECK(Incident(objects).chain_of("app0-0").root().state == state);
}

TEST_CASE("an exec probe that cannot run is told from one that fails") {
  const std::string probed = "containers: [{name: c, image: app, readinessProbe: {exec: {command: [check]}}}]";
  CHECK(root_with_warning(unready_for_an_hour(), "Unhealthy",
                          "Readiness probe errored: exec: \"check\": executable file not found in $PATH",
                          probed) == State::probe_command_fails);
  CHECK(root_with_warning(unready_for_an_hour(), "Unhealthy", "Readiness probe failed: replica lags", probed) !=
        State::probe_command_fails);
}

TEST_CASE("a crash loop with a failed postStart hook is the fault of the hook") {
  CHECK(root_with_warning(crashing(), "FailedPostStartHook", "PostStartHook failed") == State::hook_fails);
}

TEST_CASE("a Warning that no table has is quoted, unless it never stops a pod") {
  const std::string silent = waiting("ContainerCreating") + ", " + scheduled_an_hour_ago;
  CHECK(root_with_warning(silent, "QzxRefused", "refused") == State::kubelet_warns);
  CHECK(root_with_warning(silent, "DNSConfigForming", "limits were exceeded") == State::not_started);
}

TEST_CASE("a pod that was bound as its node restarted has been missed by the kubelet") {
  const auto [ready_since, state] = GENERATE(table<std::string, State>(
      {{"2026-06-01T11:02:00Z", State::forgotten}, {"2026-05-01T00:05:00Z", State::not_started}}));
  const Incident incident(
      object("Node", "a",
             "status: {conditions: [{type: Ready, status: 'True', lastTransitionTime: '" + ready_since + "'}]}",
             "creationTimestamp: '2026-05-01T00:00:00Z'"),
      workload("Deployment", "web", {{"a", "phase: Pending, " + scheduled_an_hour_ago}}));
  CHECK(incident.chain_of("web-0").root().state == state);
}

TEST_CASE("a path in the runtime's error is the subject") {
  const Chain chain =
      Incident(node("a"), workload("Deployment", "web",
                                   {{"a", waiting("CreateContainerError",
                                                  "failed to mkdir \"/opt/x\": mkdir /opt/x: read-only file system")}},
                                   host_path("/opt/x")))
          .chain_of("web-0");
  CHECK(chain.root().state == State::host_path_read_only);
  CHECK(chain.root().subject == "/opt/x");
  CHECK(root_with_warning(waiting("ContainerCreating"), "FailedCreatePodSandBox",
                          "fork/exec /usr/bin/qzx-runtime: no such file or directory") ==
        State::runtime_binary_missing);
}

TEST_CASE("an unready pod whose containers are all ready has a stale condition") {
  std::string status = unready_for_an_hour();
  status.replace(status.find("ready: false"), std::string_view("ready: false").size(), "ready: true");
  CHECK(Incident(node("a"), workload("Deployment", "web", {{"a", status}})).chain_of("web-0").root().state ==
        State::ready_condition_stale);
}

TEST_CASE("one unready pod among Ready ones is told from a revision that never works") {
  const auto root_beside = [](const std::string& sibling, std::size_t siblings) {
    std::vector<Member> pods(1 + siblings, {"a", sibling});
    pods[0].status = unready_for_an_hour();
    return Incident(node("a"), workload("Deployment", "web", pods)).chain_of("web-0").root().state;
  };
  CHECK(root_beside(ready, 2) == State::unready_alone);
  CHECK(root_beside(unready_for_an_hour(), 2) == State::not_ready);
  CHECK(root_beside(ready, 1) == State::not_ready);  // It may be the standby.
}

TEST_CASE("a ReadWriteOnce volume in use on another node needs no event to be found") {
  const auto [mode, is_held] = GENERATE(table<std::string, bool>({{"ReadWriteOnce", true}, {"ReadWriteMany", false}}));
  const Incident incident(
      node("a"), node("b"),
      workload("Deployment", "web", {{"a", waiting("ContainerCreating") + ", " + scheduled_an_hour_ago}, {"b"}},
               "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"),
      object("PersistentVolumeClaim", "data", "spec: {volumeName: pv1}"),
      object("PersistentVolume", "pv1", "spec: {accessModes: [" + mode + "], csi: {driver: qzx.example}}"));
  CHECK((incident.chain_of("web-0").root().state == State::held_by_other_pod) == is_held);
}

TEST_CASE("the holder of one volume is not the cause of another's failure") {
  const auto [volume, is_held] = GENERATE(table<std::string, bool>({{"pv1", true}, {"certs", false}}));
  const Incident incident(
      node("a"), node("b"),
      workload("Deployment", "web", {{"a", waiting("ContainerCreating")}, {"b"}},
               "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: certs, csi: {driver: x}}]"),
      object("PersistentVolumeClaim", "data", "spec: {volumeName: pv1}"),
      object("PersistentVolume", "pv1", "spec: {accessModes: [ReadWriteOnce], csi: {driver: qzx.example}}"),
      warning("Pod", "web-0", "FailedMount", "MountVolume.SetUp failed for volume \"" + volume + "\" : refused"));
  const WhatIf world = incident.world();
  const std::optional<StartupFault> fault = startup_fault(world, *world.pod("default", "web-0"));
  CHECK((fault.value_or(StartupFault{}).holder != nullptr) == is_held);
}

TEST_CASE("foregroundDeletion on a stopped pod is left to the garbage collector") {
  const Incident incident(
      node("a"),
      twin::pod("p", "nodeName: a", "finalizers: [foregroundDeletion], deletionTimestamp: '" + hour_ago + "'",
                "phase: Running"));
  CHECK(incident.chain_of("p").root().state == State::not_collected);
}

TEST_CASE("a finalizer without a controller is orphaned once the pod's node has gone") {
  const auto [node_name, state] =
      GENERATE(table<std::string, State>({{"a", State::held_by_finalizer}, {"gone", State::orphaned_finalizer}}));
  const Incident incident(
      node("a"),
      twin::pod("p", "nodeName: " + node_name,
                "finalizers: [qzx.example/cleanup], deletionTimestamp: '" + hour_ago + "'", "phase: Running"));
  CHECK(incident.chain_of("p").root().state == state);
}

// The root cause of a crashing pod on node a, beside a Ready one of an older revision with the same `spec`.
State root_beside_old_pod(const std::string& spec, const std::string& node_name, const std::string& crash) {
  Objects web = workload("Deployment", "web", {{"a", crash}}, spec);
  const auto owner = [](std::string_view kind, std::string_view name) {
    return fmt::format("ownerReferences: [{{apiVersion: apps/v1, kind: {}, name: {}, controller: true}}]", kind, name);
  };
  web.push_back(object("ReplicaSet", "old", "spec: {replicas: 1, selector: {matchLabels: {app: web}}}",
                       owner("Deployment", "web")));
  web.push_back(twin::pod("old-0", spec + ", nodeName: " + node_name,
                          "labels: {app: web}, " + owner("ReplicaSet", "old"), ready));
  return Incident(node("a"), node("b"), web).chain_of("web-0").root().state;
}

TEST_CASE("a new pod on the host's network that crashes beside the old one clashes with it") {
  CHECK(root_beside_old_pod("hostNetwork: true", "a", crashing()) == State::clashes_with_old_pod);
  CHECK(root_beside_old_pod("hostNetwork: true", "b", crashing()) == State::crashing);
}

TEST_CASE("a new pod that shares a PVC with the old one clashes with it only if it speaks of a lock") {
  const auto root_after = [](const std::string& message) {
    return root_beside_old_pod("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]", "a",
                               crashing("exitCode: 1, message: '" + message + "'"));
  };
  CHECK(root_after("cannot take /data/node.lock") == State::clashes_with_old_pod);
  CHECK(root_after("the database is locked") == State::clashes_with_old_pod);
  CHECK(root_after("bad block size, and the clock is behind") == State::crashing);
}

}  // namespace
}  // namespace why::incident
