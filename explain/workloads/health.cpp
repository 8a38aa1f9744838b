#include "explain/workloads/health.h"

namespace why {
namespace {

using What = StartupFault::What;

constexpr std::int64_t kubelet_patience = 120;    // Seconds. A live kubelet reports on a new pod within a few.
constexpr std::int64_t readiness_patience = 600;  // The default progress deadline of a Deployment.
constexpr std::int64_t deletion_patience = 60;    // Past the end of the grace period.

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
      {"FailedAttachVolume", What::volume},
      {"FailedMount", What::volume},
      {"FailedMapVolume", What::volume},
      {"FailedCreatePodSandBox", What::sandbox},
      {"NetworkNotReady", What::sandbox},
      {"FailedPrepareDynamicResources", What::device},
  };
  const What* what = faults.find(reason);
  return what != nullptr ? std::optional(*what) : std::nullopt;
}

std::optional<StartupFault> container_fault(const Pod& pod) {
  for (const auto* statuses : {&pod.status.init_containers, &pod.status.containers}) {
    for (const ContainerStatus& status : *statuses) {
      const ContainerState& state = status.state;
      if (const auto what = state.waiting ? fault_named(state.waiting->reason) : std::nullopt) {
        return StartupFault{*what, &pod, status.name, state.waiting->reason, state.waiting->message};
      }
      if (state.terminated && state.terminated->exit_code != 0) {
        return StartupFault{What::crash, &pod, status.name, state.terminated->reason,
                            fmt::format("exit code {}", state.terminated->exit_code)};
      }
    }
  }
  return std::nullopt;
}

bool has_started_anything(const Pod& pod) {
  const auto has_started = [](const ContainerStatus& status) {
    return status.state.running || status.state.terminated;
  };
  return std::ranges::any_of(*pod.status.init_containers, has_started) ||
         std::ranges::any_of(*pod.status.containers, has_started);
}

// A failure counts until a later event shows that the kubelet got past it.
std::optional<StartupFault> event_fault(const WhatIf& world, const Pod& pod) {
  if (has_started_anything(pod)) return std::nullopt;
  for (const Event* event : events_about(world.cluster(), Kind::pod, pod.meta)) {
    if (event->reason == "Pulling" || event->reason == "Pulled" || event->reason == "Created") break;
    std::optional<What> what = fault_named(event->reason);
    if (!what) continue;
    const std::string_view text = event->message;
    const bool names_object = text.find("configmap \"") != text.npos || text.find("secret \"") != text.npos;
    if (what == What::volume && names_object && text.ends_with("not found")) what = What::configuration;
    return StartupFault{*what, &pod, {}, event->reason, event->message, event->last_seen()};
  }
  return std::nullopt;
}

}  // namespace

std::vector<const Event*> events_about(const Cluster& cluster, Kind kind, const Metadata& object) {
  std::vector<const Event*> events;
  for (const Event* event :
       object.ns.empty() ? std::span(cluster.all<Event>()) : cluster.in_namespace<Event>(object.ns)) {
    const ObjectReference& about = event->object;
    const bool same_uid = about.uid.empty() || object.uid.empty() || about.uid == object.uid;
    if (about.name == object.name && same_uid && about.kind == info(kind).name) events.push_back(event);
  }
  std::reverse(events.begin(), events.end());  // Names end in a timestamp, which orders those of one second.
  std::stable_sort(events.begin(), events.end(),
                   [](const auto* a, const auto* b) { return a->last_seen() > b->last_seen(); });
  return events;
}

std::optional<StartupFault> startup_fault(const WhatIf& world, const Pod& pod) {
  const Symbol reason = pod.status.reason;
  const bool kubelet_refused = reason.view().starts_with("OutOf") || reason == "UnexpectedAdmissionError" ||
                               reason == "NodeAffinity" || reason == "NodePorts" || reason == "TaintToleration" ||
                               reason == "TopologyAffinityError" || reason == "SysctlForbidden";
  if (pod.is_bound() && kubelet_refused) return StartupFault{What::refused, &pod, {}, reason, pod.status.message};
  if (!pod.is_bound() || pod.is_finished() || pod.is_ready()) return std::nullopt;

  const NodeState* state = world.node(pod.spec.node_name);
  if (state == nullptr && world.knows(Kind::node)) return StartupFault{What::node_absent, &pod};
  if (state != nullptr && state->node->is_down()) {
    const Condition& ready = *find_condition(state->node->status.conditions, "Ready");
    return StartupFault{What::silent_kubelet, &pod, {}, "NodeNotReady", ready.message, ready.since};
  }
  if (auto fault = container_fault(pod)) return fault;
  if (auto fault = event_fault(world, pod)) return fault;

  const auto seconds_since = [&](std::string_view type) -> std::int64_t {
    const Condition* condition = find_condition(pod.status.conditions, type);
    const Time since = condition != nullptr && condition->since.is_set() ? condition->since : pod.meta.created;
    return since.is_set() ? world.now().seconds - since.seconds : 0;
  };
  const bool unreported = pod.is_pending() && pod.status.containers.empty() && pod.status.init_containers.empty();
  if (unreported && seconds_since("PodScheduled") > kubelet_patience) return StartupFault{What::silent_kubelet, &pod};
  if (!pod.is_pending() && seconds_since("Ready") > readiness_patience) {
    const Condition* ready = find_condition(pod.status.conditions, "Ready");
    return StartupFault{What::unready, &pod, {}, "NotReady", ready != nullptr ? ready->message : Symbol()};
  }
  return std::nullopt;
}

bool has_overstayed(const WhatIf& world, const Pod& pod) {
  if (!pod.meta.terminating()) return false;
  const NodeState* state = world.node(pod.spec.node_name);
  return (state != nullptr && state->node->is_down()) ||
         world.now().seconds > pod.meta.deleted.seconds + deletion_patience;
}

}  // namespace why
