#pragma once

#include "explain/simulation/simulated_cluster.h"
#include "explain/workloads/pod_factory.h"

namespace why {

// One workload's controller, for the length of one run.
class Controller {
 public:
  Controller(SimulatedCluster& stage, const ObjectRef& ref, const Update& update);
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  // Takes one step, and returns whether that changed anything.
  virtual bool act() = 0;
  virtual int desired() const = 0;
  // Whether the pod is of the revision that the controller is working towards.
  virtual bool is_updated(const Pod& pod) const = 0;

  Progress progress() const;
  const ObjectRef& ref() const { return ref_; }
  // Hands the pods that exist to the stage. Call once, before the first step.
  void begin();
  // The fault that every pod of the newest revision would have, if its pods so far all show one.
  const std::optional<StartupFault>& broken_release() const { return broken_release_; }

 protected:
  SimulatedCluster& stage() const { return stage_; }
  WhatIf& world() const { return stage_.world(); }
  const Workload& workload() const { return *workload_; }
  const Update& update() const { return update_; }
  // The pods that are neither finished nor terminating.
  std::vector<const Pod*> active_pods(const ObjectRef& owner) const;
  bool create(Admitted pod, const std::vector<VolumeClaim>& claims = {});
  void retire(const Pod& pod);
  // Creates or deletes pods of `owner` until it has `replicas`, as a ReplicaSet does.
  bool keep_replicas(const ObjectRef& owner, PodFactory& factory, int replicas, bool is_newest = true);
  // Whether the controller leaves this pod's revision alone, as under a partition.
  virtual bool is_exempt(const Pod& /*pod*/) const { return false; }

 private:
  const Pod& least_valuable(const std::vector<const Pod*>& pods, const std::unordered_map<Symbol, int>& crowding) const;

  SimulatedCluster& stage_;
  ObjectRef ref_;
  const Workload* workload_;
  Update update_;
  std::optional<StartupFault> broken_release_;
};

std::unique_ptr<Controller> make_deployment_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                       const Update& update);
std::unique_ptr<Controller> make_stateful_set_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                         const Update& update);
std::unique_ptr<Controller> make_daemon_set_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                       const Update& update);
// For a ReplicaSet on its own, or a Job.
std::unique_ptr<Controller> make_replica_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                    const Update& update);

// A rolling update's limits as counts.
struct RollingLimits {
  int surge = 0;
  int unavailable = 0;
};
RollingLimits deployment_limits(const Workload& deployment);
RollingLimits daemon_set_limits(const Workload& daemon_set, int nodes);

// Whether a DaemonSet with this pod spec, its own tolerations added, wants a pod on the node.
bool daemon_belongs_on(const PodSpec& spec, const Node& node);

}  // namespace why
