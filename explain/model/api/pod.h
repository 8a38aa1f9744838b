#pragma once

#include "explain/model/api/container.h"
#include "explain/model/api/metadata.h"
#include "explain/model/api/placement.h"
#include "explain/model/api/pod_security.h"
#include "explain/model/api/volume_source.h"

namespace why {

struct SchedulingGate {
  Symbol name;
  template <class T = SchedulingGate>
  static constexpr auto fields() {
    return std::tuple{Field{"name", 1, &T::name}};
  }
};

struct ReadinessGate {
  Symbol condition_type;
  template <class T = ReadinessGate>
  static constexpr auto fields() {
    return std::tuple{Field{"conditionType", 1, &T::condition_type}};
  }
};

struct PodResourceClaim {
  Symbol name;
  Symbol claim_name;
  Symbol template_name;
  template <class T = PodResourceClaim>
  static constexpr auto fields() {
    return std::tuple{Field{"name", 1, &T::name}, Field{"resourceClaimName", 3, &T::claim_name},
                      Field{"resourceClaimTemplateName", 4, &T::template_name}};
  }
};

struct SchedulingGroup {
  Symbol pod_group;

  template <class T = SchedulingGroup>
  static constexpr auto fields() {
    return std::tuple{Field{"podGroupName", 1, &T::pod_group}};
  }
};

struct PodSpec {
  SharedList<Container> containers;
  SharedList<Container> init_containers;
  std::vector<Volume> volumes;
  Symbol node_name;
  Shared<StringMap> node_selector;
  Shared<Affinity> affinity;
  SharedList<Toleration> tolerations;
  SharedList<SpreadConstraint> spread;
  Symbol scheduler_name;
  Symbol priority_class;
  std::optional<std::int32_t> priority;
  Symbol preemption_policy;
  Symbol runtime_class;
  bool host_network = false;
  Shared<ResourceList> overhead;
  Shared<Resources> resources;  // Pod-level.
  SharedList<SchedulingGate> gates;
  SharedList<PodResourceClaim> resource_claims;
  std::optional<std::int64_t> active_deadline_seconds;
  SchedulingGroup scheduling_group;
  std::optional<Present> workload_ref;  // The gangs of 1.35, which are not modelled.
  // Set only under -f: the cluster has judged its own pods already. It is no field: never saved or compared.
  Shared<PodSecurity> security;
  Symbol restart_policy;  // Empty in a file that leaves it to the default, Always.
  std::optional<std::int64_t> termination_grace_seconds;
  Symbol service_account;
  SharedList<LocalReference> image_pull_secrets;
  SharedList<ReadinessGate> readiness_gates;
  template <class T = PodSpec>
  static constexpr auto fields() {
    return std::tuple{Field{"volumes", 1, &T::volumes},
                      Field{"containers", 2, &T::containers},
                      Field{"activeDeadlineSeconds", 5, &T::active_deadline_seconds},
                      Field{"nodeSelector", 7, &T::node_selector},
                      Field{"nodeName", 10, &T::node_name},
                      Field{"hostNetwork", 11, &T::host_network},
                      Field{"affinity", 18, &T::affinity},
                      Field{"schedulerName", 19, &T::scheduler_name},
                      Field{"initContainers", 20, &T::init_containers},
                      Field{"tolerations", 22, &T::tolerations},
                      Field{"priorityClassName", 24, &T::priority_class},
                      Field{"priority", 25, &T::priority},
                      Field{"runtimeClassName", 29, &T::runtime_class},
                      Field{"preemptionPolicy", 31, &T::preemption_policy},
                      Field{"overhead", 32, &T::overhead},
                      Field{"topologySpreadConstraints", 33, &T::spread},
                      Field{"schedulingGates", 38, &T::gates},
                      Field{"resourceClaims", 39, &T::resource_claims},
                      Field{"resources", 40, &T::resources},
                      Field{"schedulingGroup", 43, &T::scheduling_group},
                      Field{"workloadRef", 42, &T::workload_ref},
                      Field{"restartPolicy", 3, &T::restart_policy},
                      Field{"terminationGracePeriodSeconds", 4, &T::termination_grace_seconds},
                      Field{"serviceAccountName", 8, &T::service_account},
                      Field{"imagePullSecrets", 15, &T::image_pull_secrets},
                      Field{"readinessGates", 28, &T::readiness_gates}};
  }
};

// The ordinary containers, then the init containers.
std::vector<const Container*> all_containers(const PodSpec& spec);

struct ResourceClaimStatusEntry {
  Symbol name;
  Symbol claim_name;  // Empty if no claim was needed.
  template <class T = ResourceClaimStatusEntry>
  static constexpr auto fields() {
    return std::tuple{Field{"name", 1, &T::name}, Field{"resourceClaimName", 2, &T::claim_name}};
  }
};

struct PodStatus {
  Symbol phase;
  std::vector<Condition> conditions;
  Symbol reason;
  Symbol message;
  Time start_time;
  Symbol nominated_node;
  SharedList<ContainerStatus> containers;
  SharedList<ContainerStatus> init_containers;
  SharedList<ResourceClaimStatusEntry> resource_claims;
  Shared<ResourceList> allocated;
  Shared<Resources> resources;
  template <class T = PodStatus>
  static constexpr auto fields() {
    return std::tuple{Field{"phase", 1, &T::phase},
                      Field{"conditions", 2, &T::conditions},
                      Field{"message", 3, &T::message},
                      Field{"reason", 4, &T::reason},
                      Field{"startTime", 7, &T::start_time},
                      Field{"containerStatuses", 8, &T::containers},
                      Field{"initContainerStatuses", 10, &T::init_containers},
                      Field{"nominatedNodeName", 11, &T::nominated_node},
                      Field{"resourceClaimStatuses", 15, &T::resource_claims},
                      Field{"allocatedResources", 19, &T::allocated},
                      Field{"resources", 20, &T::resources}};
  }
};

// A word in an init container's command, arguments or environment that has the form of a host name.
struct HostMention {
  Symbol container;
  Symbol host;
  template <class T = HostMention>
  static constexpr auto fields() {
    return std::tuple{Field{"container", 0, &T::container}, Field{"host", 0, &T::host}};
  }
};

struct Pod {
  static constexpr Kind kind = Kind::pod;
  Metadata meta;
  PodSpec spec;
  PodStatus status;
  // Set only while a bound pod is Pending. A word may be a password, so read them through mentioned_services().
  // It is no field: never compared, and saved only if it names a Service.
  SharedList<HostMention> host_mentions;
  // Its place among the pods of its Cluster, or after them in the WhatIf that added it. It is no field either.
  std::uint32_t number = 0;

  std::int32_t priority() const { return spec.priority.value_or(0); }
  bool is_bound() const { return !spec.node_name.empty(); }
  bool is_finished() const { return status.phase == "Succeeded" || status.phase == "Failed"; }
  bool is_pending() const { return status.phase == "Pending" || status.phase.empty(); }
  // Neither finished nor being deleted: what a controller counts.
  bool is_active() const { return !is_finished() && !meta.terminating(); }
  // A Running pod with no Ready condition at all, as in a hand-written file, counts as ready.
  bool is_ready() const;
  // The API's image of a static pod, which its kubelet runs from a file.
  bool is_mirror() const;
  bool is_controlled_by(Kind owner) const;
  // The PersistentVolumeClaim behind `volume`, or an empty name if there is none.
  Symbol pvc_of(const Volume& volume) const;

  template <class T = Pod>
  static constexpr auto fields() {
    return std::tuple{Field{"metadata", 1, &T::meta}, Field{"spec", 2, &T::spec}, Field{"status", 3, &T::status}};
  }
};

struct PodTemplate {
  Metadata meta;
  PodSpec spec;
  // Of all that the template holds, read or not, apart from the server's defaults: equal digests start no rollout.
  // Empty if not known; it is worked out only for -f and for a snapshot that is being saved. It is no field.
  Symbol digest;
  template <class T = PodTemplate>
  static constexpr auto fields() {
    return std::tuple{Field{"metadata", 1, &T::meta}, Field{"spec", 2, &T::spec}};
  }
};

// Orders objects of one kind by namespace, then name.
struct ByName {
  template <class Object>
  bool operator()(const Object* left, const Object* right) const {
    return left->meta.ns != right->meta.ns ? left->meta.ns < right->meta.ns : left->meta.name < right->meta.name;
  }
};

}  // namespace why
