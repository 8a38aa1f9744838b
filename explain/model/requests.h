#pragma once

#include <cstdint>

#include "explain/model/api/pod.h"

namespace why {

// What a release counts in a pod's request, beyond its containers' specs.
struct RequestRules {
  bool pod_level = true;                // `spec.resources`.
  bool resize_status = true;            // What a bound pod's containers were really given.
  bool pod_level_status = false;        // The same for the pod as a whole.
  bool resize_by_totals = false;        // The largest of three totals, rather than a total of largest values.
  bool sidecars_score_as_init = false;  // A bound pod's non-zero request takes its sidecars for init containers.
};

// Resources in the scheduler's units: millicores for cpu, otherwise bytes or a count.
struct Amounts {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::int64_t ephemeral_storage = 0;
  FlatMap<std::int64_t> scalars;

  // Drops `pods` and any name that the scheduler ignores.
  static Amounts of(const ResourceList& list);
  std::int64_t get(Symbol resource) const;
  void add(const Amounts& other, int sign);
  bool operator==(const Amounts&) const = default;
};

// What a pod takes from its node.
struct PodLoad {
  Amounts request;
  // For scoring, a container that asks for no cpu counts 100m, and for no memory 200Mi.
  std::int64_t nonzero_cpu = 0;
  std::int64_t nonzero_memory = 0;
  bool holds_ports = false;
};

// Containers, sidecars and the peak of the init containers; then pod-level requests and overhead.
ResourceList total_request(const Pod& pod, const RequestRules& rules);
ResourceList total_limit(const Pod& pod, const RequestRules& rules);
PodLoad load_of(const Pod& pod, const RequestRules& rules);
bool is_resize_infeasible(const Pod& pod);

bool is_scalar_resource(Symbol resource);
// A resource with a domain outside kubernetes.io, such as nvidia.com/gpu.
bool is_extended_resource(Symbol resource);
std::int64_t amount_of(Symbol resource, Quantity quantity);
Quantity quantity_of(Symbol resource, std::int64_t amount);

// The bytes that were probably meant by an amount of memory such as "512m", which is half a byte. Nothing for an amount
// that a container could run in, or for none.
std::optional<std::int64_t> memory_meant(Quantity written);

// Arithmetic that wraps as Go's does, so that absurd quantities cannot be undefined behaviour.
inline std::int64_t wrapping_add(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}
inline std::int64_t wrapping_multiply(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
}
inline std::int64_t wrapping_subtract(std::int64_t left, std::int64_t right) {
  return wrapping_add(left, wrapping_multiply(right, -1));
}

}  // namespace why
