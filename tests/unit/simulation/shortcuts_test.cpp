// Each shortcut that large clusters take is held against the plain path, which judges every node for every pod.
#include <catch2/catch.hpp>
#include <random>

#include "explain/simulation/pod_classes.h"
#include "tests/unit/simulation/built.h"

namespace why::built {
namespace {

// Eight nodes, some of them tainted, with 20 pods on them and 12 Pending, of few enough sorts that some are alike.
Objects crowded_cluster(unsigned seed) {
  std::mt19937 engine(seed);
  const auto below = [&](unsigned bound) { return static_cast<unsigned>(engine() % bound); };
  static constexpr std::array rules{
      "", "", ", tolerations: [{key: reserved, operator: Exists}]", ", nodeSelector: {kubernetes.io/hostname: n1}",
      ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a0}}}]}}"};
  Objects objects;
  for (int i = 0; i < 8; ++i) objects.push_back(closed_node(fmt::format("n{}", i), below(3) == 0 ? reserved : ""));
  for (int i = 0; i < 32; ++i) {
    const bool is_bound = i < 20;
    const std::string size = twin::asks(fmt::format("cpu: {}", 1 + below(2) * (is_bound ? 1 : 2)));
    const std::string spec = fmt::format("{}, priority: {}", size, below(2));
    const std::string rule = rules.at(below(rules.size()));
    const std::string home = is_bound ? fmt::format(", nodeName: n{}", below(8)) : "";
    objects.push_back(twin::pod(fmt::format("p{}", i), spec + rule + home,
                                fmt::format("labels: {{app: a{}, task: t{}}}", below(2), i),
                                is_bound ? "phase: Running" : "phase: Pending"));
  }
  return objects;
}

std::vector<bool> fits_of(const Decision& decision) {
  std::vector<bool> fits;
  for (const NodeVerdict& node : decision.nodes) fits.push_back(node.fits);
  return fits;
}

TEST_CASE("a placement in a crowd has the outcome of the full decision") {
  std::set<Decision::Outcome> outcomes;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Built built(crowded_cluster(seed));
    const WhatIf world = built.scenario().world;
    for (const Pod* pod : world.unbound_pods()) {
      CAPTURE(seed, pod->meta.name.str());
      const Decision plain = built.scheduler().decide(world, *pod);
      const Placement fast = built.scheduler().place(world, *pod, {.turn = seed, .enough = 2, .scores = false});
      outcomes.insert(plain.outcome);
      REQUIRE((fast.node == nullptr) == (plain.outcome == Decision::Outcome::unschedulable));
      REQUIRE(fast.victims.empty() == (plain.outcome != Decision::Outcome::preempts));
      if (fast.node == nullptr) continue;
      const NodeVerdict& chosen = *std::ranges::find(plain.nodes, fast.node, &NodeVerdict::node);
      CHECK((fast.victims.empty() ? chosen.fits : chosen.eviction == NodeVerdict::Eviction::helps));
    }
  }
  CHECK(outcomes.size() == 3);
}

// Thirty nodes in two pools and three zones, and pods whose rules go by pool, zone, host and each other.
Objects cluster_of_pools(unsigned seed) {
  std::mt19937 engine(seed);
  const auto below = [&](std::size_t bound) { return engine() % bound; };
  const auto spread = [](std::string_view key, std::string_view more) {
    return fmt::format(
        ", topologySpreadConstraints: [{{maxSkew: 1, topologyKey: {}, whenUnsatisfiable: DoNotSchedule, "
        "labelSelector: {{matchLabels: {{app: a0}}}}{}}}]",
        key, more);
  };
  const auto apart = [](std::string_view key, std::string_view selector) {
    return fmt::format(
        ", affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
        "[{{topologyKey: {}, labelSelector: {{{}}}}}]}}}}",
        key, selector);
  };
  const auto rules =
      std::to_array<std::string>({"", "", "", spread("zone", ""), spread("zone", ", nodeTaintsPolicy: Honor"),
                                  spread("rack", ""), apart("rack", "matchLabels: {app: a1}"),
                                  apart("rack", "matchExpressions: [{key: app, operator: In, values: [a2]}]")});
  static constexpr std::array selectors{"", ", nodeSelector: {pool: p0}", ", nodeSelector: {pool: p1, zone: z0}",
                                        ", nodeSelector: {rack: r7}",
                                        ", tolerations: [{key: reserved, operator: Exists}]"};
  static constexpr std::array states{"", "", "", "unschedulable: true",
                                     "taints: [{key: reserved, effect: NoSchedule}]"};
  Objects objects;
  for (int i = 0; i < 30; ++i) {
    objects.push_back(twin::object(
        "Node", fmt::format("n{}", i),
        fmt::format("spec: {{{}}}, status: {{allocatable: {{cpu: 4, pods: 110}}}}", states.at(below(states.size()))),
        fmt::format("labels: {{pool: p{}, zone: z{}, rack: r{}}}", i % 2, i % 3, i)));
  }
  for (int i = 0; i < 60; ++i) {
    const bool is_bound = i < 45;
    const std::string size = twin::asks(fmt::format("cpu: {}", 2 + below(is_bound ? 1 : 3)));
    const std::string spec = fmt::format("{}, priority: {}", size, below(3));
    const std::string& rule = rules.at(below(rules.size()));
    const std::string place = is_bound ? fmt::format(", nodeName: n{}", i % 30) : selectors.at(below(selectors.size()));
    objects.push_back(twin::pod(fmt::format("p{}", i), spec + rule + place,
                                fmt::format("labels: {{app: a{}}}", below(3)),
                                is_bound ? "phase: Running" : "phase: Pending"));
  }
  return objects;
}

TEST_CASE("a placement that rules out whole classes finds the nodes and the victims of the full decision") {
  std::set<Decision::Outcome> outcomes;
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Built built(cluster_of_pools(seed));
    WhatIf world = built.scenario().world;
    world.remove_node("n3");
    world.put_node(with_cordon(*world.node("n4")->node, seed % 2 == 0));
    for (const Pod* pod : world.unbound_pods()) {
      CAPTURE(seed, pod->meta.name.str());
      const Decision plain = built.scheduler().decide(world, *pod);
      const Placement fast = built.scheduler().place(world, *pod);
      outcomes.insert(plain.outcome);
      REQUIRE((fast.node == nullptr) == (plain.outcome == Decision::Outcome::unschedulable));
      if (plain.outcome == Decision::Outcome::fits) {
        CHECK(std::cmp_equal(fast.feasible, std::ranges::count(fits_of(plain), true)));
        CHECK(std::ranges::count(plain.best_nodes, fast.node) == 1);
      } else if (plain.preemption) {
        CHECK(fast.node == plain.preemption->node);
        CHECK(fast.victims == plain.preemption->victims);
      }
    }
  }
  CHECK(outcomes.size() == 3);
}

TEST_CASE("the index of affinity groups misses no pod whose term selects the labels") {
  const Built built(cluster_of_pools(1));
  const WhatIf world = built.scenario().world;
  int expected = 0;
  for (const Pod* pod : world.unbound_pods()) {
    std::set<const Pod*> indexed;
    world.for_each_affinity_group(*pod->meta.labels, [&](const AffinityGroup& group) {
      world.for_each_entry(group, [&](const PodEntry& each) { indexed.insert(each.pod); });
    });
    for (const Pod* other : world.cluster().all<Pod>()) {
      const std::vector<PodAffinityTerm>& terms = other->spec.affinity->anti.required;
      if (!other->is_bound() || terms.empty() || !selects(terms[0].selector, *pod->meta.labels)) continue;
      CHECK(indexed.contains(other));
      ++expected;
    }
  }
  CHECK(expected > 10);
}

TEST_CASE("pods of one class fit the same nodes, whatever their names and idle labels") {
  int pairs = 0;
  for (unsigned seed = 40; seed < 80; ++seed) {
    const Built built(crowded_cluster(seed));
    const WhatIf world = built.scenario().world;
    for (const Pod* one : world.unbound_pods()) {
      for (const Pod* other : world.unbound_pods()) {
        if (!ByName{}(one, other) || !have_same_needs(world, *one, *other)) continue;
        CAPTURE(seed, one->meta.name.str(), other->meta.name.str());
        const Decision left = built.scheduler().decide(world, *one);
        const Decision right = built.scheduler().decide(world, *other);
        CHECK(fits_of(left) == fits_of(right));
        CHECK(left.message == right.message);
        ++pairs;
      }
    }
  }
  CHECK(pairs > 20);
}

}  // namespace
}  // namespace why::built
