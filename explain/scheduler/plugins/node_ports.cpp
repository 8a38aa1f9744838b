#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

bool ports_conflict(const ContainerPort& left, const ContainerPort& right) {
  const auto protocol = [](const ContainerPort& port) { return port.protocol.empty() ? "TCP" : port.protocol.view(); };
  const auto on_every_address = [](const ContainerPort& port) {
    return port.host_ip.empty() || port.host_ip == "0.0.0.0";
  };
  return left.host_port == right.host_port && protocol(left) == protocol(right) &&
         (left.host_ip == right.host_ip || on_every_address(left) || on_every_address(right));
}

}  // namespace

std::vector<const ContainerPort*> host_ports(const Pod& pod, const Behaviours& behaviours) {
  std::vector<const ContainerPort*> ports;
  const auto collect = [&](const Container& container) {
    for (const ContainerPort& port : container.ports) {
      if (port.host_port > 0) ports.push_back(&port);
    }
  };
  for (const Container& container : pod.spec.init_containers) {
    if (behaviours.sidecar_ports_count && container.is_sidecar()) collect(container);
  }
  for (const Container& container : pod.spec.containers) collect(container);
  return ports;
}

Prepared prepare_node_ports(const Cycle& cycle) {
  const std::vector<const ContainerPort*> wanted = host_ports(cycle.pod, cycle.behaviours);
  if (wanted.empty()) return {};
  return {filter_from([wanted, &behaviours = cycle.behaviours](const NodeState& state, Findings& found) {
    for (const Resident& other : state.residents) {
      if (!other.holds_ports) continue;
      const std::vector<const ContainerPort*> held = host_ports(*other.pod, behaviours);
      for (const ContainerPort* port : wanted) {
        if (std::ranges::any_of(held, [&](const ContainerPort* taken) { return ports_conflict(*port, *taken); })) {
          found.block(PortTaken{port, other.pod});
        }
      }
    }
  })};
}

}  // namespace why
