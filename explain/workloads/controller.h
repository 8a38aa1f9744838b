#pragma once

#include <memory>

#include "explain/workloads/control_plane.h"
#include "explain/workloads/pod_factory.h"

namespace why {

// How a workload has changed, beyond what its spec shows.
struct Update {
  bool new_template = false;
  bool may_fix_release = false;  // The template may differ in what we do not read.
  bool rescaled = false;
  Symbol rollback_to;  // A ReplicaSet.
};

// How far a workload has come. Pods on dead nodes count for nothing.
struct Progress {
  int desired = 0;
  int bound = 0;  // Of any revision, like `ready`.
  int ready = 0;
  int updated = 0;  // Up to date and ready.
  int outdated = 0;
  int waiting = 0;  // Without a node.

  bool is_complete() const { return updated >= desired && outdated == 0; }
  bool operator==(const Progress&) const = default;
  Progress& operator+=(const Progress& other);
};

// Why a pod had to leave its node, other than by its own controller's choice.
enum class Disruption { drained, preempted, deleted, node_lost };

// One workload's controller, for the length of one run. It reads its object from the world at every step.
class Controller {
 public:
  Controller(ControlPlane& plane, const ObjectRef& ref) : plane_(plane), ref_(ref) {}
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  // Hands the pods that exist to the control plane. Call once, before the first step.
  void begin();
  // Call when the workload has been edited.
  void notice(const Update& update);
  // While held, a Deployment keeps the size of each of its ReplicaSets, as a paused one does.
  void hold_rollout(bool is_held) { is_rollout_held_ = is_held; }
  virtual void notice_nodes() {}
  // Call before the pod is deleted. Returns whether it will be replaced.
  virtual bool notice_disruption(const Pod& /*pod*/, Disruption /*cause*/) { return true; }
  // Takes one step, and returns whether that changed anything.
  virtual bool act() = 0;

  const ObjectRef& ref() const { return ref_; }
  virtual int desired() const = 0;
  // Whether the pod is of the revision that the controller is working towards.
  virtual bool is_updated(const Pod& /*pod*/) const { return true; }
  Progress progress() const;
  // The fault that every pod of the newest revision would have, if its pods so far all show one.
  const std::optional<StartupFault>& broken_release() const { return broken_release_; }
  // What has ended the workload for good.
  virtual std::vector<Obstacle> failures() const { return {}; }

 protected:
  // No more pods of one controller wait for a node than this, or than half of those that have one: more would change
  // nothing.
  static constexpr int most_waiting = 256;

  ControlPlane& plane() const { return plane_; }
  WhatIf& world() const { return plane_.world(); }
  const Workload& workload() const { return *world().workload(ref_); }
  bool is_rollout_held() const { return is_rollout_held_; }
  // How often the template has been edited since it was read.
  int template_edits() const { return template_edits_; }
  // The factory of the workload's present template, for a workload that makes its pods itself.
  PodFactory& factory();

  virtual void on_update(const Update& /*update*/) {}
  // Whether the controller leaves this pod's revision alone, as under a partition.
  virtual bool is_exempt(const Pod& /*pod*/) const { return false; }

  // The pods that are neither finished nor terminating.
  std::vector<const Pod*> active_pods(const ObjectRef& owner) const;
  struct Headcount {
    std::int64_t active = 0;
    std::int64_t waiting = 0;  // Those of them without a node.
    std::int64_t serving = 0;
  };
  Headcount headcount(const ObjectRef& owner) const;
  bool create(Admitted pod, const std::vector<Pvc>& pvcs = {});
  // Creates or deletes pods of `owner` until it has `replicas`, as a ReplicaSet does.
  bool keep_replicas(const ObjectRef& owner, PodFactory& factory, std::int64_t replicas, bool is_newest = true);

 private:
  ControlPlane& plane_;
  ObjectRef ref_;
  int template_edits_ = 0;
  bool is_rollout_held_ = false;
  std::optional<PodFactory> factory_;
  std::optional<StartupFault> broken_release_;
};

// For a workload of `world`, or a custom reference to the owner of some pods.
std::unique_ptr<Controller> make_controller(ControlPlane& plane, const ObjectRef& ref);

std::unique_ptr<Controller> make_deployment_controller(ControlPlane& plane, const ObjectRef& ref);
std::unique_ptr<Controller> make_stateful_set_controller(ControlPlane& plane, const ObjectRef& ref);
std::unique_ptr<Controller> make_daemon_set_controller(ControlPlane& plane, const ObjectRef& ref);
std::unique_ptr<Controller> make_job_controller(ControlPlane& plane, const ObjectRef& ref);
std::unique_ptr<Controller> make_foreign_controller(ControlPlane& plane, const ObjectRef& ref);

// A rolling update's limits as counts.
struct RollingLimits {
  int surge = 0;
  int unavailable = 0;
};
// Of a Deployment or an Argo Rollout.
RollingLimits deployment_limits(const Workload& deployment);
RollingLimits daemon_set_limits(const Workload& daemon_set, int nodes);

// Whether a DaemonSet with this pod spec, its own tolerations added, wants a pod on the node.
bool daemon_belongs_on(const PodSpec& spec, const Node& node);
// Whether the Job has succeeded or failed, or is bound to.
bool has_ended(const Workload& job);
// Whether an owner that we do not model replaces this pod only once it has gone, as a StatefulSet does.
bool is_replaced_in_place(const Pod& pod);

}  // namespace why
