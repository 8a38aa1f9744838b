#pragma once

#include <deque>

#include "explain/admission/quota.h"
#include "explain/autoscalers/node_source.h"
#include "explain/simulation/forecast.h"
#include "explain/simulation/kueue_player.h"
#include "explain/simulation/margin.h"
#include "explain/simulation/order.h"

namespace why {

// The life of pods in one run of a simulation: what the API server, the controllers, the scheduler and the kubelets do
// with them. A workload's controller joins in as soon as one of its pods is touched. All is written into a Forecast.
class SimulatedCluster final : public ControlPlane {
 public:
  SimulatedCluster(const Scheduler& scheduler, const Scenario& scenario, const Order& order, std::int64_t most_work);

  // A workload that takes part.
  struct Participant {
    std::unique_ptr<Controller> controller;
    WorkloadOutcome outcome;
    int ready = 0;
    bool is_due = false;
    bool is_in_flight = false;           // It was rolling out anyway, and is no subject.
    std::vector<Refusal> refusals;       // What the API server refused in its last step.
    std::deque<std::size_t> unreplaced;  // Positions in `Forecast::displaced`.
  };

  WhatIf& world() override { return result_.end; }
  const WhatIf& world() const { return result_.end; }
  const Behaviours& behaviours() const override { return scheduler_.behaviours(); }
  const Scenario& scenario() const { return scenario_; }
  const Order& order() const { return order_; }
  Forecast& result() { return result_; }
  const Margin& margin() const { return margin_; }
  // Whether anything so far could as well have gone another way.
  bool met_a_choice() const { return met_a_choice_; }
  void note_choice() { met_a_choice_ = true; }
  bool has_held_a_rollout() const { return has_held_a_rollout_; }

  // Controllers: simulated_cluster.cpp.
  Participant& participant(const ObjectRef& ref);
  // Has the pod's workload join in. Null for a bare pod.
  Participant* participant_of(const Pod& pod);
  // Null if the pod's workload has not joined in.
  const Participant* existing_participant_of(const Pod& pod) const;
  std::map<ObjectRef, Participant>& participants() { return participants_; }
  Participant& add_subject(const ObjectRef& ref);
  void notice(const ObjectRef& workload, const Update& update);
  // Lets the controllers that are refused already run once, and takes them to be backing off for minutes.
  void find_back_offs();
  void touch(const ObjectRef& controller_ref) override;
  void put_to_sleep(const ObjectRef& object) { asleep_.insert(object); }
  bool is_asleep(const ObjectRef& object) const { return asleep_.contains(object); }
  // Has all that was refused or found no node tried again, as far as its back-off allows.
  void note_edit();
  // `deed` is done when the controllers next run.
  void relay(std::function<void()> deed) { relayed_.push_back(std::move(deed)); }
  // `actor` runs with the controllers, and returns whether it changed anything.
  void add_actor(std::function<bool()> actor) { actor_ = std::move(actor); }

  // Pods: pod_life.cpp.
  bool create(Admitted admitted, const std::vector<Pvc>& pvcs, bool faulty) override;
  bool may_create(Kind kind, const ObjectRef& controller_ref, const Pod& sample) override;
  void adopt(const Pod& pod, bool faulty) override;
  void retire(const Pod& pod) override;
  void evict(const Pod& pod, Disruption cause);
  void force_out(const Pod& pod);
  void amend(const Pod& pod, Pod amended);
  const std::vector<Refusal>& bare_refusals() const { return bare_refusals_; }

  // Queues and gangs: queued_pods.cpp.

  KueuePlayer& kueue() { return kueue_; }
  bool is_queued(const ObjectRef& owner) override { return kueue_.is_queued(owner); }
  bool passes_queue(const ObjectRef& owner) override;
  // The key of the pod's entry in `Forecast::queues`.
  ObjectRef waiter_of(const Pod& pod) const { return workload_to_play(pod).value_or(ref_to(pod)); }
  // Takes a job's pods away, with its place in any queue.
  void end_job(const ObjectRef& job);

  // Nodes, and what takes minutes: passing_time.cpp.
  void edit_node(Symbol name, const std::function<void(Node&)>& edit);
  const Node& add_node(const NodeTemplate& shape);
  void remove_node(Symbol name);
  void fail_nodes(const std::vector<Symbol>& names);
  // The taints of these nodes evict their pods once all else has come to rest.
  void await_taint_evictions(const std::vector<Symbol>& nodes) { failing_nodes_.insert(nodes.begin(), nodes.end()); }
  void forget_pools() { node_source_.reset(); }
  bool pass_time();

  // Each returns whether it changed anything.
  bool step();
  bool let_controllers_act();
  bool schedule();
  void settle();

  // The scheduler's queue: scheduling_queue.cpp.
  struct Waiting {
    bool faulty = false;
    bool matters = false;       // To the goal.
    bool is_in_flight = false;  // As its Participant is.
    std::size_t arrival = 0;
    std::int64_t failed_at = -1;  // The value of `epoch_` when it last found no node.
    std::int64_t back_off = 0;    // In passes over the queue. It doubles with each failure.
    std::int64_t retry_at = 0;
    bool is_not_requeued = false;
    bool was_not_requeued = false;
    int preemptions = 0;
    std::vector<ObjectRef> victims;
    std::optional<ObjectRef> group;  // Set if the pod is placed together with its gang.
  };
  // In the order of their arrival.
  std::vector<std::pair<const Pod*, const Waiting*>> waiting() const;
  const std::unordered_map<const Pod*, const Pod*>& attaching() const { return attaching_; }

  std::size_t choose(std::size_t equals) override;
  Symbol fresh_name(Symbol prefix) override { return fmt::format("{}-new-{}", prefix, ++names_given_); }
  void note_unknown(const Unknown& unknown) override { result_.unknowns.insert(unknown); }
  void assume(Assumption::What what, Symbol subject = {}) { result_.assumptions.insert({what, subject}); }
  void spend(std::int64_t work) override { result_.work += work; }
  bool is_out_of_work() const { return result_.work > most_work_; }

 private:
  std::optional<ObjectRef> workload_to_play(const Pod& pod) const;
  void make_owner_due(const Pod& pod);
  void make_due(Participant& participant);
  bool sync(Participant& participant);

  std::optional<Refusal> refusal_of(const Admitted& admitted, const std::vector<Pvc>& pvcs);
  void refuse(Refusal refusal, const ObjectRef& controller_ref);
  const Pod& swap_pod(const Pod& old, Pod replacement);
  void start(const Pod& pod);
  void terminate(const Pod& pod);
  void note_finalizers(const Pod& leaving);
  bool finish_terminating();
  void remove(const Pod& pod);
  void count_ready(const Pod& pod, int delta);
  bool kubelet_would_admit(const Pod& pod);

  bool try_to_place(const Pod& pod, Waiting& entry, std::size_t queued);
  void bind(const Pod& pod, const Node& node, const Waiting& entry);
  bool is_meant_to_lose(const Pod& pod) const;
  bool may_take_contested_node(const Pod& pod);
  void note_scarcity(const Pod& pod, const Placement& placement);
  bool let_rivals_in(std::optional<std::int32_t> least_priority);
  bool end_queue_back_offs();
  bool is_binding_held(const Pod& pod);
  // Such a pod may be overlooked when any other leaves.
  static bool has_several_rules(const Affinity& own) {
    return own.anti.required.size() > 1 || !own.pod.required.empty();
  }
  void note_unnoticed_departure(const Pod& leaving);

  std::optional<ObjectRef> gang_to_play(const Pod& pod) const;
  bool schedule_queued_pods();
  bool place_gang(const Pod& member);
  bool may_want_a_node(const Pod& pod, const Waiting& entry) const;

  void note_nodes_changed(Symbol opened);
  bool end_a_back_off();
  bool evict_by_taints();
  bool autoscale();

  const Scheduler& scheduler_;
  const Scenario& scenario_;
  Order order_;
  std::int64_t most_work_;
  Forecast result_;
  Margin margin_;
  QuotaLedger quotas_;
  KueuePlayer kueue_{*this};

  std::map<ObjectRef, Participant> participants_;
  std::unordered_map<const void*, std::pair<Symbol, Participant*>>
      by_owners_;  // By a pod's owners, with its namespace.
  std::deque<Participant*> due_;
  Participant* syncing_ = nullptr;
  std::set<ObjectRef> refused_;      // Participants whose last step was refused.
  std::set<ObjectRef> backing_off_;  // Controllers that have been refused for long.
  std::set<ObjectRef> asleep_;       // Objects whose controller will not look at them for minutes.
  std::map<ObjectRef, std::optional<Refusal>> recorded_refusals_;
  std::vector<Refusal> bare_refusals_;
  std::vector<std::function<void()>> relayed_;
  std::function<bool()> actor_;

  std::set<ObjectRef> named_pods_;
  std::unordered_map<const Pod*, Waiting> waiting_;
  std::unordered_map<const Pod*, std::size_t> replacements_;  // To positions in `Forecast::displaced`.
  std::unordered_map<const Pod*, const Pod*> attaching_;      // To the pod that holds its volume.
  std::vector<const Pod*> terminating_;
  std::set<Symbol> opened_;  // Nodes that other Pending pods may now fit.
  std::set<Symbol> failing_nodes_;
  std::optional<NodeSource> node_source_;
  bool has_ordered_nodes_ = false;
  bool any_queued_ = false;        // True if some waiting pod may have a gang or Kueue's gate.
  bool any_not_requeued_ = false;  // True if some waiting pod may have `is_not_requeued` set.
  bool any_with_several_rules_ = false;
  bool has_held_a_rollout_ = false;
  Symbol pin_;
  std::int64_t epoch_ = 0;  // Counts the changes that could give a waiting pod room.
  std::int64_t scheduled_at_ = -1;
  std::int64_t passes_ = 0;
  bool any_backs_off_ = false;  // True if the last pass over the queue skipped a pod for its back-off.
  std::size_t turn_ = 0;
  std::size_t arrivals_ = 0;
  std::size_t choices_ = 0;
  int names_given_ = 0;
  int growth_ = 0;  // Pods created, less pods removed.
  bool met_a_choice_ = false;
};

}  // namespace why
