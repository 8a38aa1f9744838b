#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

struct HostPort {
  std::int32_t number;
  std::string_view protocol;
  std::string_view address;

  explicit HostPort(const ContainerPort& port)
      : number(port.host_port),
        protocol(port.protocol.empty() ? "TCP" : port.protocol.view()),
        address(port.host_ip.empty() ? every_address : port.host_ip.view()) {}

  bool conflicts_with(const HostPort& other) const {
    return number == other.number && protocol == other.protocol &&
           (address == other.address || address == every_address || other.address == every_address);
  }
  bool operator==(const HostPort&) const = default;

  static constexpr std::string_view every_address = "0.0.0.0";
};

class PortsFilter final : public Filter {
 public:
  PortsFilter(std::vector<const ContainerPort*> wanted, const Behaviours& behaviours)
      : wanted_(std::move(wanted)), behaviours_(behaviours) {}

  void check(const NodeState& state, Findings& found) const override {
    for (const Resident& other : state.residents) {
      if (!other.holds_ports) continue;
      const std::vector<const ContainerPort*> held = host_ports(*other.pod, behaviours_);
      for (const ContainerPort* port : wanted_) {
        const auto is_in_the_way = [&](const ContainerPort* taken) {
          return HostPort(*port).conflicts_with(HostPort(*taken)) &&
                 !(other.pod->is_bound() && std::ranges::count(forgotten_, HostPort(*taken)) > 0);
        };
        if (std::ranges::any_of(held, is_in_the_way)) found.block(PortTaken{port, other.pod});
      }
    }
  }

  // The scheduler keeps a set of ports, so a pod that leaves takes one along even if another pod holds it too.
  void adjust(const Pod& other, const Node& /*node*/, int delta) override {
    if (!other.is_bound()) return;
    for (const ContainerPort* port : host_ports(other, behaviours_)) {
      std::erase(forgotten_, HostPort(*port));
      if (delta < 0) forgotten_.emplace_back(*port);
    }
  }

 private:
  std::vector<const ContainerPort*> wanted_;
  const Behaviours& behaviours_;
  std::vector<HostPort> forgotten_;
};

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
  std::vector<const ContainerPort*> wanted = host_ports(cycle.pod, cycle.behaviours);
  if (wanted.empty()) return {};
  return {std::make_unique<PortsFilter>(std::move(wanted), cycle.behaviours)};
}

}  // namespace why
