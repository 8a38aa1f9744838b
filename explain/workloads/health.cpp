#include "explain/workloads/health.h"

#include <limits>

#include "explain/model/names.h"
#include "explain/model/thresholds.h"
#include "explain/model/values/text.h"
#include "explain/workloads/claims.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

using What = StartupFault::What;

std::optional<What> fault_named(Symbol reason) {
  static const FlatMap<What> faults{
      {"ErrImagePull", What::image},
      {"ImagePullBackOff", What::image},
      {"InvalidImageName", What::image},
      {"ErrImageNeverPull", What::image},
      {"ImageInspectError", What::image},
      {"RegistryUnavailable", What::image},
      {"CreateContainerConfigError", What::configuration},
      {"CreateContainerError", What::configuration},
      {"RunContainerError", What::crash},
      {"CrashLoopBackOff", What::crash},
      {"PostStartHookError", What::crash},
      {"FailedPostStartHook", What::crash},
      {"FailedAttachVolume", What::volume},
      {"FailedMount", What::volume},
      {"FailedMapVolume", What::volume},
      {"FailedCreatePodSandBox", What::sandbox},
      {"FailedCreatePodContainer", What::sandbox},
      {"NetworkNotReady", What::sandbox},
      {"FailedPrepareDynamicResources", What::device},
  };
  const What* what = faults.find(reason);
  return what != nullptr ? std::optional(*what) : std::nullopt;
}

StartupFault crash_of(const Pod& pod, const ContainerStatus& status, Symbol reason) {
  return {.what = What::crash, .pod = &pod, .container = status.name, .reason = reason};
}

std::optional<StartupFault> container_fault(const Pod& pod) {
  for (const auto* statuses : {&pod.status.init_containers, &pod.status.containers}) {
    for (const ContainerStatus& status : *statuses) {
      const ContainerState& state = status.state;
      if (const auto what = state.waiting ? fault_named(state.waiting->reason) : std::nullopt) {
        // The message of a CrashLoopBackOff tells only the delay.
        if (what == What::crash && status.last_state->terminated) return crash_of(pod, status, state.waiting->reason);
        return StartupFault{.what = *what,
                            .pod = &pod,
                            .container = status.name,
                            .reason = state.waiting->reason,
                            .message = state.waiting->message};
      }
      if (state.terminated && state.terminated->exit_code != 0) return crash_of(pod, status, state.terminated->reason);
    }
  }
  return std::nullopt;
}

// Of a pod that is not ready: it restarts at least hourly, or the kubelet has lately backed off.
bool restarts_often(const WhatIf& world, const Pod& pod, const ContainerStatus& status) {
  const auto is_recent_back_off = [&](const Event* event) {
    return event->reason == "BackOff" &&
           world.now().seconds - event->last_seen().seconds <= thresholds::container_crash;
  };
  const std::int64_t hours = pod.meta.created.is_set() ? (world.now().seconds - pod.meta.created.seconds) / 3600 : 0;
  return status.restart_count >= 3 &&
         (status.restart_count >= hours ||
          std::ranges::any_of(world.events_about(Kind::pod, pod.meta), is_recent_back_off));
}

// Of a ready pod, which may have got over its crashes: the last run was short, and this one has not yet outlasted it.
bool is_about_to_crash_again(const WhatIf& world, const ContainerStatus& status) {
  const ContainerTerminated& last = *status.last_state->terminated;
  const Time started = status.state.running->started;
  if (status.restart_count < 5 || last.exit_code == 0 || !last.started.is_set() || !started.is_set()) return false;
  const std::int64_t last_run = last.finished.seconds - last.started.seconds;
  const std::int64_t this_run = world.now().seconds - started.seconds;
  return last_run < thresholds::container_crash && this_run <= 2 * last_run;
}

// The longest that the kubelet waits for the container's first successful probes.
std::int64_t probe_allowance(const Container& container) {
  std::int64_t seconds = container.readiness_probe ? container.readiness_probe->initial_delay_seconds : 0;
  if (const std::optional<Probe>& probe = container.startup_probe) {
    seconds = std::max(seconds,
                       probe->initial_delay_seconds + std::int64_t{probe->period_seconds} * probe->failure_threshold);
  }
  return seconds;
}

std::optional<StartupFault> slow_start(const WhatIf& world, const Pod& pod) {
  const Condition* scheduled = find_condition(pod.status.conditions, "PodScheduled");
  if (!pod.is_pending() || scheduled == nullptr || !scheduled->since.is_set()) return std::nullopt;
  const std::int64_t waited = world.now().seconds - scheduled->since.seconds;
  if (waited <= thresholds::readiness) return std::nullopt;
  StartupFault fault{.what = What::slow, .pod = &pod, .seen = scheduled->since};
  for (const ContainerStatus& status : pod.status.init_containers) {
    if (status.state.running) fault.container = status.name;
  }
  // Only an init container or the pull of an image has a reason to take longer.
  const bool may_be_at_work =
      !fault.container.empty() || !world.knows(Kind::event, pod.meta.ns) ||
      std::ranges::count(world.events_about(Kind::pod, pod.meta), Symbol("Pulling"), &Event::reason) > 0;
  return may_be_at_work && waited <= thresholds::slow_pod_startup ? std::nullopt : std::optional(fault);
}

// Null if the message is about another volume, which would still fail once the holder had gone.
const Pod* holder_of_volume_in(std::string_view message, const HeldVolume& held) {
  if (held.holder == nullptr || !contains(message, "volume \"")) return held.holder;
  const auto is_named = [&](Symbol name) { return contains(message, fmt::format("volume \"{}\"", name)); };
  return is_named(held.volume->name) || is_named(held.pv->meta.name) ? held.holder : nullptr;
}

std::optional<Symbol> attach_error(const WhatIf& world, const Pod& pod) {
  for (const VolumeAttachment* attachment : world.cluster().all<VolumeAttachment>()) {
    if (attachment->spec.node_name != pod.spec.node_name || attachment->status.attach_error.message.empty()) continue;
    for (const Volume& volume : pod.spec.volumes) {
      const auto* claim = world.find<Pvc>(pod.meta.ns, pod.pvc_of(volume));
      if (claim != nullptr && claim->spec.volume_name == attachment->spec.source.volume_name)
        return attachment->status.attach_error.message;
    }
  }
  return std::nullopt;
}

// A failure counts until a later event shows that the kubelet got past it.
std::optional<StartupFault> event_fault(const WhatIf& world, const Pod& pod) {
  if (has_started_a_container(pod)) return std::nullopt;
  for (const Event* event : world.events_about(Kind::pod, pod.meta)) {
    if (event->reason == "Pulling" || event->reason == "Pulled" || event->reason == "Created") break;
    std::optional<What> what = fault_named(event->reason);
    if (!what) continue;
    const std::string_view text = event->message;
    const bool names_object = text.find("configmap \"") != text.npos || text.find("secret \"") != text.npos;
    if (what == What::volume && names_object && text.ends_with("not found")) what = What::configuration;
    StartupFault fault{*what, &pod, {}, event->reason, event->message, event->last_seen()};
    if (event->reason == "FailedAttachVolume") fault.message = attach_error(world, pod).value_or(event->message);
    if (what == What::volume) fault.holder = holder_of_volume_in(text, held_volume(world, pod));
    return fault;
  }
  return std::nullopt;
}

}  // namespace

bool has_started_a_container(const Pod& pod) {
  const auto has_started = [](const ContainerStatus& status) {
    return status.state.running || status.state.terminated;
  };
  return std::ranges::any_of(*pod.status.init_containers, has_started) ||
         std::ranges::any_of(*pod.status.containers, has_started);
}

std::optional<StartupFault> crash_loop(const WhatIf& world, const Pod& pod) {
  for (const auto* statuses : {&pod.status.init_containers, &pod.status.containers}) {
    if (statuses == &pod.status.init_containers && !pod.is_pending()) continue;
    for (const ContainerStatus& status : *statuses) {
      const std::optional<ContainerTerminated>& last = status.last_state->terminated;
      if (!last || !status.state.running) continue;
      if (pod.is_ready() ? is_about_to_crash_again(world, status) : restarts_often(world, pod, status))
        return crash_of(pod, status, last->reason);
    }
  }
  return std::nullopt;
}

std::int64_t time_to_become_ready(const WhatIf& world, const Pod& pod) {
  std::int64_t seconds = thresholds::readiness;
  if (const std::optional<ObjectRef> workload = workload_of(world, pod)) {
    const std::optional<std::int32_t> deadline = world.workload(*workload)->spec.progress_deadline_seconds;
    // The largest value stands for no deadline.
    if (deadline && *deadline != std::numeric_limits<std::int32_t>::max()) seconds = *deadline;
  }
  for (const Container& container : pod.spec.containers)
    seconds = std::max(seconds, probe_allowance(container) + thresholds::pod_startup);
  return seconds;
}

std::optional<StartupFault> startup_fault(const WhatIf& world, const Pod& pod) {
  const Symbol reason = pod.status.reason;
  const bool kubelet_refused = reason.view().starts_with("OutOf") || reason == "UnexpectedAdmissionError" ||
                               reason == "NodeAffinity" || reason == "NodePorts" || reason == "TaintToleration" ||
                               reason == "TopologyAffinityError" || reason == "SysctlForbidden";
  if (pod.is_bound() && kubelet_refused) return StartupFault{What::refused, &pod, {}, reason, pod.status.message};
  if (!pod.is_bound() || pod.is_finished()) return std::nullopt;
  if (pod.is_ready() && !is_on_dead_node(world, pod)) return crash_loop(world, pod);

  const NodeState* state = world.node(pod.spec.node_name);
  if (state == nullptr && world.knows(Kind::node)) return StartupFault{What::node_absent, &pod};
  if (state != nullptr && state->node->is_down()) {
    const Condition& ready = *find_condition(state->node->status.conditions, "Ready");
    return StartupFault{What::silent_kubelet, &pod, {}, "NodeNotReady", ready.message, ready.since};
  }
  if (auto fault = container_fault(pod)) return fault;
  if (auto fault = event_fault(world, pod)) return fault;
  if (auto fault = crash_loop(world, pod)) return fault;

  const auto seconds_since = [&](std::string_view type) -> std::int64_t {
    const Condition* condition = find_condition(pod.status.conditions, type);
    const Time since = condition != nullptr && condition->since.is_set() ? condition->since : pod.meta.created;
    return since.is_set() ? world.now().seconds - since.seconds : 0;
  };
  // The Multi-Attach event is written once, and expires.
  if (pod.is_pending() && !has_started_a_container(pod) && seconds_since("PodScheduled") > thresholds::pod_startup) {
    if (const Pod* holder = held_volume(world, pod).holder)
      return StartupFault{.what = What::volume, .pod = &pod, .holder = holder};
  }
  const bool unreported = pod.is_pending() && pod.status.containers.empty() && pod.status.init_containers.empty();
  if (unreported && seconds_since("PodScheduled") > thresholds::kubelet_report)
    return StartupFault{What::silent_kubelet, &pod};
  if (!pod.is_pending() && seconds_since("Ready") > time_to_become_ready(world, pod)) {
    const Condition* ready = find_condition(pod.status.conditions, "Ready");
    return StartupFault{What::unready, &pod, {}, "NotReady", ready != nullptr ? ready->message : Symbol()};
  }
  return slow_start(world, pod);
}

const Event* pvc_warning(const WhatIf& world, const Pvc& claim) {
  for (const Event* event : world.events_about(Kind::pvc, claim.meta)) {
    if (event->reason == "ProvisioningSucceeded") break;
    if (event->type == "Warning" || event->reason == "ProvisioningFailed") return event;
  }
  return nullptr;
}

bool is_ignored_by_provisioner(const WhatIf& world, const Pvc& pvc) {
  bool was_asked = false;
  for (const Event* event : world.events_about(Kind::pvc, pvc.meta)) {
    if (event->reason.view().starts_with("Provisioning")) return false;
    was_asked = was_asked || (event->reason == "ExternalProvisioning" && event->meta.created.is_set() &&
                              world.now().seconds - event->meta.created.seconds > thresholds::provisioner_answer);
  }
  return was_asked;
}

std::optional<AwaitsBinding> awaited_binding(const WhatIf& world, const Pod& pod) {
  if (pod.is_bound()) return std::nullopt;
  const auto is_overdue = [&](const Metadata& other) {
    const Time since = std::max(pod.meta.created, other.created);
    return since.is_set() && world.now().seconds - since.seconds > thresholds::volume_binding;
  };
  for (const Volume& volume : pod.spec.volumes) {
    const Symbol name = pod.pvc_of(volume);
    const auto* claim = name.empty() ? nullptr : world.find<Pvc>(pod.meta.ns, name);
    if (claim == nullptr || claim->is_bound() || claim != world.cluster().find<Pvc>(pod.meta.ns, name)) continue;
    const Symbol node = claim->meta.annotations->get("volume.kubernetes.io/selected-node");
    const Event* warning = pvc_warning(world, *claim);
    const auto* storage_class = world.find<StorageClass>({}, claim->class_name());
    // A provisioner that gives up on a node takes the annotation away, and the scheduler tries again.
    const bool is_retried = warning != nullptr && storage_class != nullptr && storage_class->waits_for_consumer();
    if (node.empty() && !is_retried) continue;
    return AwaitsBinding{
        &pod,    node,
        claim,   storage_class != nullptr ? storage_class->provisioner : Symbol(),
        warning, warning != nullptr || is_overdue(claim->meta) || is_ignored_by_provisioner(world, *claim)};
  }
  for (const ResourceClaimStatusEntry& entry : pod.status.resource_claims) {
    const auto* claim = world.find<ResourceClaim>(pod.meta.ns, entry.claim_name);
    const bool is_reserved = claim != nullptr && claim->status.allocation &&
                             std::ranges::count(claim->status.reserved_for, pod.meta.name, &ClaimConsumer::name) > 0;
    if (is_reserved && !pod.status.nominated_node.empty())
      return AwaitsBinding{&pod,    pod.status.nominated_node, nullptr, entry.claim_name,
                           nullptr, is_overdue(claim->meta)};
  }
  return std::nullopt;
}

std::optional<std::int64_t> taint_eviction_in(const WhatIf& world, const Pod& pod) {
  const NodeState* state = pod.is_active() && !pod.is_mirror() ? world.node(pod.spec.node_name) : nullptr;
  if (state == nullptr) return std::nullopt;
  std::optional<std::int64_t> soonest;
  for (const Taint& taint : state->node->spec.taints) {
    if (taint.effect != names::no_execute) continue;
    const auto match =
        std::ranges::find_if(*pod.spec.tolerations, [&](const Toleration& each) { return each.tolerates(taint); });
    if (match != pod.spec.tolerations.end() && !match->seconds) continue;
    const std::int64_t allowed =
        match != pod.spec.tolerations.end() ? std::clamp<std::int64_t>(*match->seconds, 0, 1LL << 40) : 0;
    const std::int64_t left = taint.added.is_set() ? taint.added.seconds + allowed - world.now().seconds : allowed;
    soonest = std::min(soonest.value_or(left), left);
  }
  if (soonest && *soonest < -thresholds::taint_eviction) return std::nullopt;
  return soonest ? std::optional(std::max<std::int64_t>(*soonest, 0)) : std::nullopt;
}

bool is_on_dead_node(const WhatIf& world, const Pod& pod) {
  const NodeDigest* node = world.digest_of(pod.spec.node_name);
  return node != nullptr && node->is_down;
}

std::set<Symbol> dead_zones(const WhatIf& world) {
  std::set<Symbol> dead;
  std::set<Symbol> alive{{}};
  for (std::size_t i = 0; i < world.node_count(); ++i) {
    const Node& node = *world.node_at(i).node;
    (node.is_down() ? dead : alive).insert(node.meta.labels->get(names::zone));
  }
  std::erase_if(dead, [&](Symbol zone) { return alive.contains(zone); });
  return dead;
}

std::optional<Refusal> standing_refusal(const WhatIf& world, const ObjectRef& top, const ObjectRef& controller_ref) {
  const Workload* workload = world.workload(controller_ref);
  if (workload == nullptr) return std::nullopt;
  if (controller_ref != top && workload->meta.uid.empty()) {
    std::vector<ObjectRef> earlier = world.children_of(top);
    std::erase_if(earlier, [&](const ObjectRef& each) { return world.workload(each)->meta.uid.empty(); });
    if (!earlier.empty()) return standing_refusal(world, top, earlier.back());
  }
  const Condition* failure = find_condition(workload->status.conditions, "ReplicaFailure");
  if (failure != nullptr && failure->status == "True") return recorded_refusal(failure->message, controller_ref.ns);
  for (const Event* event : world.events_about(controller_ref.kind, workload->meta)) {
    if (event->reason == "SuccessfulCreate" ||
        world.now().seconds - event->last_seen().seconds > thresholds::failed_create)
      break;
    if (event->reason == "FailedCreate") return recorded_refusal(event->message, controller_ref.ns);
  }
  return std::nullopt;
}

}  // namespace why
