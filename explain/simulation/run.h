#pragma once

#include "explain/simulation/drain.h"
#include "explain/simulation/in_flight.h"
#include "explain/simulation/simulated_cluster.h"

namespace why {

// What goes on beside a scenario.
struct Background {
  InFlight in_flight;
  std::optional<Forecast> baseline;  // How that would end without the scenario.
};

// One scenario in one order of events. It refers to all its arguments but `order`.
class Run {
 public:
  Run(const Scheduler& scheduler, const Scenario& scenario, const Background& background, const Order& order,
      std::int64_t most_work);

  // Call once, and before the functions below. Those add what they cost to `work`.
  Forecast play();

  // Whether another order could end otherwise.
  bool is_open_to_chance(std::int64_t& work);
  // Whether, in a large cluster, it placed hundreds of pods or is one of many.
  bool is_large() const;
  // Whether the pods that matter have so many nodes left that no other workload could take them all.
  bool has_nodes_to_spare(std::int64_t& work);
  bool has_held_a_rollout() const { return cluster_.has_held_a_rollout(); }

 private:
  WhatIf& world() { return cluster_.world(); }
  Forecast& result() { return cluster_.result(); }

  void add_subjects(bool hypothetical);
  void let_background_join();
  void submit_written_pods();
  bool is_drain_under_way();
  void begin_drain();
  void run_to_the_end();

  const Scheduler& scheduler_;
  const Scenario& scenario_;
  const Background& background_;
  SimulatedCluster cluster_;
  std::optional<Drain> drain_;
  std::optional<bool> has_nodes_to_spare_;
};

}  // namespace why
