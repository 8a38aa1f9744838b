// The fast paths against naive ones, on random clusters.
#include <rapidcheck/catch.h>
#include <catch2/catch.hpp>
#include <random>

#include "tests/unit/scheduler/twin.h"

namespace why::twin {
namespace {

template <class... Options>
std::string one_of(const Options&... options) {
  return *rc::gen::resize(100, rc::gen::element<std::string>(options...));
}

std::string any_node(std::string_view name) { return node(name, one_of("zone: x", "zone: y", "")); }

std::string any_pod(std::string_view name, std::string_view on) {
  const std::string term = fmt::format("topologyKey: {}, labelSelector: {{matchLabels: {{app: {}}}}}",
                                       one_of("zone", "kubernetes.io/hostname"), one_of("api", "db"));
  const std::string rule = one_of(
      "hostNetwork: false", "hostNetwork: false",
      "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + term + "}]}}",
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + term + "}]}}",
      "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 9, podAffinityTerm: {" +
          term + "}}]}}",
      "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + term + "}]",
      "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, " + term + "}]");
  return pod(name,
             fmt::format("nodeName: '{}', priority: {}, {}, {}", on, one_of("0", "1", "2"), rule,
                         asks(one_of("", "cpu: 1", "cpu: 2, memory: 1Gi", "cpu: 3", "memory: 5Gi"))),
             fmt::format("labels: {{app: {}}}", one_of("api", "db")));
}

// By name. The pod to judge is `p`.
std::map<std::string, std::string> any_cluster() {
  std::map<std::string, std::string> objects{{"p", any_pod("p", "")}};
  for (const char* name : {"a", "b", "c"}) objects[name] = any_node(name);
  for (int i = *rc::gen::inRange(0, 10); i > 0; --i) {
    const std::string name = fmt::format("x{}", i);
    objects[name] = any_pod(name, one_of("a", "b", "c"));
  }
  return objects;
}

Objects values_of(const std::map<std::string, std::string>& by_name) {
  Objects objects;
  for (const auto& entry : by_name) objects.push_back(entry.second);
  return objects;
}

const Scheduler& newest_run() {
  static const Scheduler scheduler({34, 3});
  return scheduler;
}

std::string digest_of(const WhatIf& world) {
  return digest(newest_run().decide(world, *world.pod("default", "p")), newest_run().behaviours());
}

std::string digest_of(const Objects& objects) { return digest_of(WhatIf(cluster_of(objects), {})); }

TEST_CASE("the twin's answer depends on nothing but the objects") {
  rc::prop("their order does not matter", [] {
    const Objects objects = values_of(any_cluster());
    Objects shuffled = objects;
    std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(*rc::gen::arbitrary<unsigned>()));
    RC_ASSERT(digest_of(objects) == digest_of(shuffled));
  });

  rc::prop("a WhatIf equals a cluster built with its changes, and leaves its original alone", [] {
    std::map<std::string, std::string> objects = any_cluster();
    const Cluster cluster = cluster_of(values_of(objects));
    const WhatIf original(cluster, {});
    const std::string before = digest_of(original);
    WhatIf changed = original;
    for (int step = *rc::gen::inRange(1, 8); step > 0; --step) {
      const std::string name = one_of("x1", "x2", "x3", "y1", "y2", "a", "d");
      if (name.size() == 1) {
        objects[name] = any_node(name);
        changed.put_node(*cluster_of({objects[name]}).all<Node>()[0]);
        continue;
      }
      if (objects.erase(name) > 0) changed.remove_pod(*changed.pod("default", name));
      if (*rc::gen::arbitrary<bool>()) continue;
      objects[name] = any_pod(name, objects.contains("d") ? one_of("a", "d") : one_of("a", "b"));
      changed.add_pod(*cluster_of({objects[name]}).all<Pod>()[0]);
    }
    RC_ASSERT(digest_of(changed) == digest_of(values_of(objects)));
    RC_ASSERT(digest_of(original) == before);
  });

  rc::prop("placing a pod quickly agrees with judging every node", [] {
    const Cluster cluster = cluster_of(values_of(any_cluster()));
    const WhatIf world(cluster, {});
    const Decision decision = newest_run().decide(world, *world.pod("default", "p"));
    const Placement placement = newest_run().place(world, *world.pod("default", "p"));
    const Preemption expected =
        decision.preemption.value_or(Preemption{decision.best_nodes.empty() ? nullptr : decision.best_nodes[0]});
    RC_ASSERT((placement.node == expected.node && placement.victims == expected.victims));
  });
}

TEST_CASE("a placed pod keeps the devices that it was given") {
  const auto claim = [](std::string_view name) {
    return object("ResourceClaim", name, "spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu}}]}}");
  };
  const Cluster cluster = cluster_of(
      {node("a"), node("b"), object("DeviceClass", "gpu"), claim("mine"), claim("yours"),
       object("ResourceSlice", "s", "spec: {driver: d, nodeName: b, pool: {name: b}, devices: [{name: g0}]}"),
       pod("p", "resourceClaims: [{name: c, resourceClaimName: mine}]"),
       pod("q", "resourceClaims: [{name: c, resourceClaimName: yours}]"),
       pod("sharer", "resourceClaims: [{name: c, resourceClaimName: mine}]")});
  WhatIf world(cluster, {});
  const auto node_for = [&](Symbol name) { return newest_run().place(world, *world.pod("default", name)).node; };
  const Node* b = cluster.find<Node>({}, "b");
  REQUIRE(node_for("q") == b);
  newest_run().reserve(world, *world.pod("default", "p"), *b);
  CHECK(node_for("q") == nullptr);
  CHECK(node_for("sharer") == b);
}

}  // namespace
}  // namespace why::twin
