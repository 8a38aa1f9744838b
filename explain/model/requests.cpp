#include "explain/model/requests.h"

#include <algorithm>
#include <functional>

#include "explain/model/names.h"

namespace why {
namespace {

void add_to(ResourceList& sum, const ResourceList& other) {
  for (const auto& [name, amount] : other) sum[name] += amount;
}

void raise_to(ResourceList& largest, const ResourceList& other) {
  for (const auto& [name, amount] : other) largest[name] = std::max(largest.get(name), amount);
}

ResourceList filled(ResourceList amounts, const ResourceList& stand_ins) {
  for (const auto& [name, amount] : stand_ins) {
    if (!amounts.contains(name)) amounts[name] = amount;
  }
  return amounts;
}

bool is_pod_level(Symbol resource) {
  return resource == names::cpu || resource == names::memory || resource.view().starts_with("hugepages-");
}

using PerContainer = std::function<ResourceList(const Container&, bool runs_to_completion)>;

ResourceList over_containers(const Pod& pod, const ResourceList& stand_ins, const PerContainer& amounts_of) {
  const auto of = [&](const Container& container, bool runs_to_completion) {
    return filled(amounts_of(container, runs_to_completion), stand_ins);
  };
  ResourceList running;
  ResourceList sidecars;
  ResourceList peak;
  for (const Container& container : pod.spec.containers) add_to(running, of(container, false));
  for (const Container& container : pod.spec.init_containers) {
    ResourceList own = of(container, !container.is_sidecar());
    if (container.is_sidecar()) {
      add_to(running, own);
      add_to(sidecars, own);
    } else {
      add_to(own, sidecars);
      raise_to(peak, own);
    }
  }
  raise_to(running, peak);
  return running;
}

const ContainerStatus* status_of(const Pod& pod, const Container& container) {
  for (const auto* statuses : {&pod.status.containers, &pod.status.init_containers}) {
    for (const ContainerStatus& status : *statuses) {
      if (status.name == container.name) return &status;
    }
  }
  return nullptr;
}

ResourceList largest_total(const Pod& pod, const ResourceList& stand_ins, bool infeasible) {
  ResourceList largest;
  if (!infeasible) {
    largest = over_containers(pod, stand_ins, [](const Container& c, bool) { return c.resources.requests; });
  }
  if (!pod.status.allocated.empty() && !pod.status.resources->requests.empty()) {
    raise_to(largest, *pod.status.allocated);
    raise_to(largest, pod.status.resources->requests);
    return largest;
  }
  for (const bool actual : {false, true}) {
    raise_to(largest, over_containers(pod, stand_ins, [&](const Container& container, bool) {
               const ContainerStatus* status = status_of(pod, container);
               if (status != nullptr && actual && status->resources && !(*status->resources)->requests.empty()) {
                 return (*status->resources)->requests;
               }
               if (status != nullptr && !status->allocated.empty()) return *status->allocated;
               return infeasible ? ResourceList{} : container.resources.requests;
             }));
  }
  return largest;
}

// Mirrors PodRequests of k8s.io/component-helpers. `stand_ins` count for containers that lack those resources.
ResourceList request_with(const Pod& pod, const RequestRules& rules, const ResourceList& stand_ins) {
  const bool resized = rules.resize_status && pod.is_bound();
  const bool infeasible = resized && is_resize_infeasible(pod);
  const auto of_container = [&](const Container& container, bool runs_to_completion) {
    const ContainerStatus* status = resized && !runs_to_completion ? status_of(pod, container) : nullptr;
    if (status == nullptr || !status->resources) return container.resources.requests;
    ResourceList amounts = infeasible ? ResourceList{} : container.resources.requests;
    raise_to(amounts, (*status->resources)->requests);
    raise_to(amounts, *status->allocated);
    return amounts;
  };
  ResourceList total = resized && rules.resize_by_totals ? largest_total(pod, stand_ins, infeasible)
                                                         : over_containers(pod, stand_ins, of_container);
  if (rules.pod_level) {
    const bool from_status = resized && rules.pod_level_status && !pod.status.resources->requests.empty();
    for (const auto& [name, amount] : pod.spec.resources->requests) {
      if (!is_pod_level(name)) continue;
      total[name] = !from_status ? amount
                                 : std::max({infeasible ? Quantity() : amount, pod.status.resources->requests.get(name),
                                             pod.status.allocated->get(name)});
    }
  }
  add_to(total, *pod.spec.overhead);
  return total;
}

// The sidecars only add to the peak, and stand-ins are given to each sum on the way rather than to each container.
ResourceList nonzero_with_sidecars_as_init(const Pod& pod, const ResourceList& stand_ins) {
  ResourceList total;
  for (const Container& container : pod.spec.containers) add_to(total, filled(container.resources.requests, stand_ins));
  ResourceList sidecars;
  for (const Container& container : pod.spec.init_containers) {
    ResourceList so_far = sidecars;
    add_to(so_far, container.resources.requests);
    if (container.is_sidecar()) sidecars = so_far;
    raise_to(total, filled(so_far, stand_ins));
  }
  add_to(total, *pod.spec.overhead);
  return total;
}

}  // namespace

Amounts Amounts::of(const ResourceList& list) {
  Amounts amounts;
  for (const auto& [name, quantity] : list) {
    if (name == names::cpu) amounts.cpu = quantity.millis();
    if (name == names::memory) amounts.memory = quantity.units();
    if (name == names::ephemeral_storage) amounts.ephemeral_storage = quantity.units();
    if (is_scalar_resource(name)) amounts.scalars[name] = quantity.units();
  }
  return amounts;
}

std::int64_t Amounts::get(Symbol resource) const {
  if (resource == names::cpu) return cpu;
  if (resource == names::memory) return memory;
  return resource == names::ephemeral_storage ? ephemeral_storage : scalars.get(resource);
}

void Amounts::add(const Amounts& other, int sign) {
  const auto adjust = [&](std::int64_t& sum, std::int64_t amount) {
    sum = wrapping_add(sum, wrapping_multiply(amount, sign));
  };
  adjust(cpu, other.cpu);
  adjust(memory, other.memory);
  adjust(ephemeral_storage, other.ephemeral_storage);
  for (const auto& [name, amount] : other.scalars) {
    adjust(scalars[name], amount);
    if (scalars.get(name) == 0) scalars.erase(name);
  }
}

bool is_resize_infeasible(const Pod& pod) {
  const Condition* pending = find_condition(pod.status.conditions, "PodResizePending");
  return pending != nullptr && pending->reason == "Infeasible";
}

ResourceList total_request(const Pod& pod, const RequestRules& rules) { return request_with(pod, rules, {}); }

ResourceList total_limit(const Pod& pod, const RequestRules& rules) {
  ResourceList total = over_containers(pod, {}, [](const Container& c, bool) { return c.resources.limits; });
  for (const auto& [name, amount] : pod.spec.resources->limits) {
    if (rules.pod_level && is_pod_level(name)) total[name] = amount;
  }
  for (const auto& [name, amount] : pod.spec.overhead) {
    if (total.contains(name)) total[name] += amount;
  }
  return total;
}

PodLoad load_of(const Pod& pod, const RequestRules& rules) {
  const ResourceList request = total_request(pod, rules);
  ResourceList stand_ins{{names::cpu, Quantity::of_millis(100)}, {names::memory, Quantity::of_units(200 << 20)}};
  const auto at_pod_level = [](const auto& entry) { return is_pod_level(entry.first); };
  if (rules.pod_level && std::ranges::any_of(pod.spec.resources->requests, at_pod_level)) {
    for (const auto& entry : request) stand_ins.erase(entry.first);
  }
  const ResourceList nonzero = rules.sidecars_score_as_init ? nonzero_with_sidecars_as_init(pod, stand_ins)
                                                            : request_with(pod, rules, stand_ins);
  const auto has_host_port = [](const Container& container) {
    return std::ranges::any_of(container.ports, [](const ContainerPort& port) { return port.host_port > 0; });
  };
  return {.request = Amounts::of(request),
          .nonzero_cpu = nonzero.get(names::cpu).millis(),
          .nonzero_memory = nonzero.get(names::memory).units(),
          .holds_ports = std::ranges::any_of(*pod.spec.containers, has_host_port) ||
                         std::ranges::any_of(*pod.spec.init_containers, has_host_port)};
}

bool is_scalar_resource(Symbol resource) {
  const std::string_view name = resource;
  return name.find('/') != std::string_view::npos || name.starts_with("hugepages-") ||
         name.starts_with("attachable-volumes-");
}

bool is_extended_resource(Symbol resource) {
  const std::string_view name = resource;
  return name.find('/') != std::string_view::npos && name.find("kubernetes.io/") == std::string_view::npos;
}

std::int64_t amount_of(Symbol resource, Quantity quantity) {
  return resource == names::cpu ? quantity.millis() : quantity.units();
}

std::optional<std::int64_t> memory_meant(Quantity written) {
  if (written <= Quantity() || written.units() > 4096) return std::nullopt;
  if (written.millis() % 1000 != 0) return written.millis() << 20;
  return written.units() << (written.units() < 64 ? 30 : 20);
}

Quantity quantity_of(Symbol resource, std::int64_t amount) {
  return resource == names::cpu ? Quantity::of_millis(amount) : Quantity::of_units(amount);
}

}  // namespace why
