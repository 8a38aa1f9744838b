// The shortcuts of a large cluster are held against the plain path, on seeded fleets in which no two workloads are
// alike.
#include <catch2/catch.hpp>
#include <random>

#include "explain/fixes/large_search.h"
#include "explain/simulation/independent_parts.h"
#include "explain/simulation/replacement_in_kind.h"
#include "tests/unit/simulation/built.h"

namespace why::built {
namespace {

// Two pools in three zones. Workloads differ in size, priority, anti-affinity, spread and PDB.
class RandomFleet {
 public:
  RandomFleet(unsigned seed, std::size_t size)
      : size_(size), taken_(size), engine_(seed), percent_full_(50 + static_cast<int>(below(30))) {
    for (std::size_t i = 0; i < size; ++i)
      objects_.push_back(twin::node(name_of(i), fmt::format("pool: p{}, {}: z{}", pool_at(i), names::zone, i % 3)));
    for (int number = 0; used_[0] + used_[1] < 40 * percent_full_ * static_cast<int>(size); ++number)
      add_app(fmt::format("a{}", number));
  }

  // Each Deployment is decoded with one pod, which is then copied.
  Cluster cluster() const {
    Cluster cluster = twin::cluster_of(objects_);
    for (Workload& each : cluster.table<Deployment>().objects) each.spec.replicas = replicas_of(each);
    for (Workload& each : cluster.table<ReplicaSet>().objects) each.spec.replicas = replicas_of(each);
    for (const Pod& model : std::exchange(cluster.table<Pod>().objects, {})) {
      for (const std::size_t home : homes_.at(model.meta.labels->get("app"))) {
        Pod pod = model;
        pod.meta.name = pod.meta.uid = fmt::format("{}-{}", model.meta.name, home);
        pod.spec.node_name = name_of(home);
        pod.spec.tolerations =
            std::vector<Toleration>{{"node.kubernetes.io/unreachable", names::exists, {}, names::no_execute, 300}};
        cluster.add(std::move(pod));
      }
    }
    cluster.finish();
    return cluster;
  }

  std::vector<Symbol> every_fifth_node() const {
    std::vector<Symbol> nodes;
    for (std::size_t i = 0; i < size_; i += 5) nodes.emplace_back(name_of(i));
    return nodes;
  }

 private:
  static std::string name_of(std::size_t node) { return fmt::format("n{:03}", node); }
  int pool_at(std::size_t node) const { return node < size_ * 7 / 9 ? 0 : 1; }
  std::size_t below(std::size_t bound) { return engine_() % bound; }
  int replicas_of(const Workload& workload) const {
    return static_cast<int>(homes_.at(workload.spec.pod_template.meta.labels->get("app")).size());
  }

  void add_app(const std::string& app) {
    const int pool = used_.at(0) * 2 <= used_.at(1) * 7 ? 0 : 1;  // The emptier.
    const int millicores = 100 + 50 * static_cast<int>(below(8) * below(5));
    std::vector<std::size_t> homes;
    for (std::size_t wanted = 3 + 3 * below(pool == 0 ? 6 : 3), tries = 0; homes.size() < wanted && tries < 200;
         ++tries) {
      const std::size_t node = 3 * below(size_ / 3) + homes.size() % 3;
      if (pool_at(node) != pool || taken_.at(node) + millicores > 4000 || std::ranges::count(homes, node) > 0) continue;
      taken_.at(node) += millicores;
      used_.at(static_cast<std::size_t>(pool)) += millicores;
      homes.push_back(node);
    }
    if (homes.empty()) return;
    const std::string own = fmt::format("labelSelector: {{matchLabels: {{app: {}}}}}", app);
    const auto rules = std::to_array<std::string>(
        {"", "",
         fmt::format(", affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
                     "[{{topologyKey: {}, {}}}]}}}}",
                     names::hostname, own),
         fmt::format(
             ", topologySpreadConstraints: [{{maxSkew: 1, topologyKey: {}, whenUnsatisfiable: DoNotSchedule, {}}}]",
             names::zone, own)});
    const bool is_important = below(4) == 0;
    const std::string more = fmt::format(", nodeSelector: {{pool: p{}}}{}{}", pool, rules.at(below(rules.size())),
                                         is_important ? ", priorityClassName: high, priority: 10" : "");
    objects_ = std::move(objects_) + deployment(app, millicores / 1000.0, {"n000"}, more);
    if (below(2) == 0) objects_.push_back(pdb(app, "maxUnavailable: 1"));
    homes_[app] = std::move(homes);
  }

  std::size_t size_;
  std::vector<int> taken_;  // Millicores, by node.
  std::mt19937 engine_;
  int percent_full_;
  Objects objects_{twin::object("PriorityClass", "high", "value: 10")};
  std::array<int, 2> used_{};  // By pool.
  std::map<Symbol, std::vector<std::size_t>> homes_;
};

bool is_sure_success(const Forecast& forecast) { return forecast.reached && !forecast.has_untried_orders; }

// How many scenarios the fast path called a sure success, and in how many the plain path failed.
struct Tally {
  int fast_successes = 0;
  int plain_failures = 0;
};

void hold_against_the_plain_path(const RandomFleet& fleet, unsigned seed, Tally& tally) {
  const Built built(fleet.cluster());
  Scenario scenario = built.scenario();
  const bool is_a_loss = seed % 2 == 0;
  (is_a_loss ? scenario.lost : scenario.drained) = fleet.every_fifth_node();
  if (!is_a_loss) scenario.goal = Goal::drain_clean;
  Scenario plain = scenario;
  plain.is_plain = true;
  const Forecast judge = simulate(built.scheduler(), plain, Orders::until_failure, 10 * work_of_a_forecast);

  std::vector<Forecast> parts;
  const bool is_split = is_a_loss && is_large_disruption(scenario);
  for (const NodePart& part :
       is_split ? independent_parts(built.scheduler(), scenario.world) : std::vector<NodePart>(1)) {
    scenario.part = part;
    parts.push_back(built.play(scenario));
  }
  const Forecast fast = joined(parts);
  CAPTURE(seed, judge.varies, judge.unschedulable_pods.size());
  if (is_sure_success(fast)) CHECK(judge.reached);
  tally.fast_successes += is_sure_success(fast) ? 1 : 0;
  tally.plain_failures += judge.reached ? 0 : 1;
}

void hold_seeds_against_the_plain_path(std::size_t nodes, unsigned first, unsigned count) {
  Tally tally;
  for (unsigned seed = first; seed < first + count; ++seed)
    hold_against_the_plain_path(RandomFleet(seed, nodes), seed, tally);
  CHECK(tally.fast_successes > 0);
  CHECK(tally.plain_failures > 0);
}

TEST_CASE("no shortcut turns a drain or a loss that fails into a success") {
  hold_seeds_against_the_plain_path(108, 0, 8);
}

TEST_CASE("no shortcut does so on many more fleets", "[.sweep]") { hold_seeds_against_the_plain_path(108, 8, 400); }

TEST_CASE("nor where hundreds of pods move", "[.large-sweep]") { hold_seeds_against_the_plain_path(432, 0, 60); }

TEST_CASE("the parts of a loss account for every pod of the lost nodes, once") {
  const RandomFleet fleet(0, 108);
  const Built built(fleet.cluster());
  Scenario scenario = built.scenario();
  scenario.lost = fleet.every_fifth_node();
  std::vector<Forecast> parts;
  for (const NodePart& part : independent_parts(built.scheduler(), scenario.world)) {
    scenario.part = part;
    parts.push_back(simulate(built.scheduler(), scenario, Orders::one));
  }
  REQUIRE(parts.size() == 2);
  const Forecast whole = joined(parts);
  std::multiset<Symbol> expected;
  for (const Symbol node : scenario.lost) {
    for (const Resident& each : scenario.world.node(node)->residents) expected.insert(each.pod->meta.name);
  }
  std::multiset<Symbol> lost;
  for (const Displacement& each : whole.displaced) {
    if (each.cause == Disruption::node_lost) lost.insert(each.pod->meta.name);
    if (each.replacement != nullptr) CHECK(whole.end.pod("default", each.replacement->meta.name) != nullptr);
  }
  CHECK(lost == expected);
}

TEST_CASE("full nodes that are replaced one at a time by their like need no margin") {
  // Each node is full with one pod of 3 CPUs and one of 1.
  const auto is_in_kind = [](int surge, const Objects& more = {}) {
    const std::vector<std::string> nodes{"a", "b", "c"};
    const Built built(Objects{twin::node("a"), twin::node("b"), twin::node("c")} + deployment("large", 3, nodes) +
                      deployment("small", 1, nodes) + more);
    Scenario upgrade = built.scenario();
    upgrade.goal = Goal::drain_clean;
    upgrade.drained = {"a", "b", "c"};
    const Forecast outcome =
        built.play({.world = upgrade.world, .goal = upgrade.goal, .drained = upgrade.drained, .surge = 1});
    upgrade.surge = surge;
    std::int64_t work = 0;
    return outcome.reached && is_replaced_in_kind(built.scheduler(), upgrade, outcome, work);
  };
  CHECK(is_in_kind(1));
  CHECK_FALSE(is_in_kind(2));
  CHECK_FALSE(is_in_kind(1, deployment("rival", 1, {""})));
}

TEST_CASE("a pod in a crowd takes the victims of the full decision") {
  const Built built(RandomFleet(1, 108).cluster());
  WhatIf world = built.scenario().world;
  int preemptions = 0;
  for (std::size_t i = 0; i < world.cluster().all<Pod>().size(); i += 20) {
    Pod larger = *world.cluster().all<Pod>()[i];
    larger.meta.name = fmt::format("larger-{}", i);
    larger.spec.node_name = {};
    larger.spec.priority = 100;
    larger.spec.containers.edit()[0].resources.requests[names::cpu] =
        Quantity::of_millis(4000 - static_cast<std::int64_t>(i));
    WhatIf with_it = world;
    const Pod& pod = with_it.add_pod(std::move(larger));
    const Decision plain = built.scheduler().decide(with_it, pod);
    if (!plain.preemption) continue;
    const Placement fast = built.scheduler().place(with_it, pod, {.enough = 2, .scores = false});
    CHECK(fast.node == plain.preemption->node);
    CHECK(fast.victims == plain.preemption->victims);
    ++preemptions;
  }
  CHECK(preemptions > 5);
}

TEST_CASE("pools are independent until something ties their pods together") {
  const std::string near_web =
      ", affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: "
      "{matchLabels: {app: web}}}]}}";
  const std::string quota = twin::object("ResourceQuota", "q", "spec: {hard: {pods: 9}}");
  const std::string in_b = ", nodeSelector: {pool: b}";
  const auto count_parts = [](const std::string& rules_of_db, const Objects& more = {}) {
    const Built built(Objects{twin::node("a", "pool: a, zone: z"), twin::node("b", "pool: b, zone: z")} + more +
                      deployment("web", 1, {"a"}, ", nodeSelector: {pool: a}") +
                      deployment("db", 1, {"b"}, rules_of_db));
    return independent_parts(built.scheduler(), built.scenario().world).size();
  };
  CHECK(count_parts(in_b) == 2);
  CHECK(count_parts("") == 1);
  CHECK(count_parts(in_b + near_web) == 1);
  CHECK(count_parts(in_b, {quota}) == 1);
  CHECK(count_parts(in_b, deployment("idle", 1, {""})) == 1);
}

}  // namespace
}  // namespace why::built
