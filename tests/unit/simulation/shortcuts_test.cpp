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
