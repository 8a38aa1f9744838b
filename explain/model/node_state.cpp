#include "explain/model/node_state.h"

#include <algorithm>

#include <limits>
#include "explain/model/names.h"

namespace why {
namespace {

void count_load(NodeState& state, const PodLoad& load, int sign) {
  state.requested.add(load.request, sign);
  state.nonzero_cpu = wrapping_add(state.nonzero_cpu, wrapping_multiply(load.nonzero_cpu, sign));
  state.nonzero_memory = wrapping_add(state.nonzero_memory, wrapping_multiply(load.nonzero_memory, sign));
}

}  // namespace

Resident Resident::of(const Pod& pod, const PodLoad& load) {
  const auto is_storage = [](const Volume& volume) {
    const VolumeSource& s = *volume.source;
    return s.pvc || s.ephemeral || s.gce || s.ebs || s.cinder || s.portworx || s.azure || s.iscsi || s.rbd;
  };
  const Time started = pod.status.start_time;
  return {.pod = &pod,
          .load = &load,
          .cpu = load.request.cpu,
          .memory = load.request.memory,
          .started = started.is_set() ? started.seconds : std::numeric_limits<std::int64_t>::max(),
          .priority = pod.priority(),
          .holds_ports = load.holds_ports,
          .holds_volumes = std::ranges::any_of(pod.spec.volumes, is_storage)};
}

std::int32_t NodeState::lowest_priority() const {
  std::int32_t lowest = std::numeric_limits<std::int32_t>::max();
  for (const Resident& each : residents) lowest = std::min(lowest, each.priority);
  return lowest;
}

void NodeState::set_node(const Node& replacement) {
  node = &replacement;
  allocatable = Amounts::of(*replacement.status.allocatable);
  allowed_pods = replacement.status.allocatable->get(names::pods).units();
}

void NodeState::add(const Resident& resident) {
  residents.push_back(resident);
  count_load(*this, *resident.load, 1);
}

void NodeState::remove(const Pod& pod) {
  const auto at = std::ranges::find(residents, &pod, &Resident::pod);
  if (at == residents.end()) return;
  count_load(*this, *at->load, -1);
  residents.erase(at);
}

}  // namespace why
