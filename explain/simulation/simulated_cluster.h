#pragma once

#include <unordered_set>

#include "explain/admission/admission.h"
#include "explain/admission/quota.h"
#include "explain/simulation/order.h"
#include "explain/simulation/simulation.h"

namespace why {

// Whether the scheduler would treat the two pods alike, so that one's failure is the other's too.
bool have_same_needs(const Pod& left, const Pod& right);

// The life of pods in one run of a simulation: what the API server, the scheduler and the kubelets do with them.
// Controllers act on it, and it writes what happens into a Forecast.
class SimulatedCluster {
 public:
  SimulatedCluster(const Scheduler& scheduler, const Scenario& scenario, const Order& order);

  WhatIf& world() { return result_.end; }
  const WhatIf& world() const { return result_.end; }
  const Behaviours& behaviours() const { return scheduler_.behaviours(); }
  Forecast& result() { return result_; }
  const Order& order() const { return order_; }
  // Whether anything so far could as well have gone another way.
  bool met_a_choice() const { return met_a_choice_; }
  void note_choice() { met_a_choice_ = true; }
  Symbol fresh_name(Symbol prefix) { return fmt::format("{}-new-{}", prefix, ++names_given_); }

  // Creates the pod with `claims`, unless it is refused; then that is noted until clear_refusals(). A `faulty`
  // pod gets a node but never becomes ready.
  bool create(Admitted admitted, const std::vector<VolumeClaim>& claims = {}, bool faulty = false);
  void clear_refusals() { refusals_.clear(); }
  const std::vector<Refusal>& refusals() const { return refusals_; }
  // Takes charge of a pod that exists: it is scheduled if it needs that, and becomes ready if nothing shows a fault.
  void adopt(const Pod& pod, bool faulty = false);
  // The pod holds its room until finish_terminating().
  void terminate(const Pod& pod);
  // Also has it replaced, if no played controller will.
  void evict(const Pod& pod, Displacement::Cause cause);
  void force_out(const Pod& pod);
  void set_cordon(Symbol node, bool cordoned);

  // Each returns whether it changed anything.
  bool create_replacements();
  bool schedule(bool subjects_too = true);
  bool finish_terminating();

  std::vector<const Pod*> waiting() const;
  // The victims of waiting pods that were stuck terminating already.
  std::vector<const Pod*> awaited_victims() const;
  // Whether the run has outgrown any real cluster, as with an absurd number of replicas, and should stop.
  bool is_swamped() const { return names_given_ > 40'000 || result_.evaluations > 40'000'000; }
  bool is_played(const Pod& pod) const;
  // Whether the pod is there only to replace one that was displaced.
  bool is_bystander(const Pod& pod) const;

 private:
  struct Waiting {
    const Pod* pod;
    bool faulty = false;
    std::optional<std::size_t> replaces;  // A position in `Forecast::displaced`.
    std::int64_t failed_at = -1;          // The epoch.
    std::vector<const Pod*> victims;
    bool is_overlooked = false;
    int preemptions = 0;
    std::size_t arrival = 0;
  };

  void sort_queue();
  bool try_to_place(Waiting& entry);
  void bind(const Pod& pod, const Node& node, bool faulty, const Waiting* entry);
  void note_unnoticed_departure(const Pod& leaving);
  bool kubelet_would_admit(const Pod& pod);
  void let_rivals_in();
  void remove(const Pod& pod);
  void count_ready(const Pod& pod, int delta);
  bool can_finish_terminating(const Pod& pod) const;

  const Scheduler& scheduler_;
  const Scenario& scenario_;
  Order order_;
  Forecast result_;
  QuotaLedger quotas_;
  std::vector<Waiting> waiting_;
  std::vector<const Pod*> terminating_;
  std::vector<std::size_t> to_replace_;  // Positions in `Forecast::displaced`.
  std::vector<Refusal> refusals_;
  std::set<Symbol> opened_;
  Symbol pin_;
  std::int64_t epoch_ = 0;  // Counts the changes that could give a waiting pod room.
  std::size_t turn_ = 0;
  std::size_t arrivals_ = 0;
  int names_given_ = 0;
  int ready_ = 0;
  int growth_ = 0;  // Pods created, less pods removed.
  bool met_a_choice_ = false;
};

}  // namespace why
