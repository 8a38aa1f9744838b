#pragma once

#include <cstdint>
#include <vector>

#include "explain/model/api/pod.h"

namespace why {

// A family of WhatIf copies numbers the names of nodes. The empty name is 0, and no node has it.
using NodeNumber = std::uint32_t;
// Values of Pod::number.
using PodNumbers = std::vector<std::uint32_t>;

// What is counted of a workload's pods at each step of a simulation. A Pod spans a dozen cache lines, and this one.
struct PodEntry {
  const Pod* pod = nullptr;
  const StringMap* labels = nullptr;
  const OwnerReference* controller = nullptr;
  Symbol ns;
  NodeNumber node = 0;
  std::int32_t priority = 0;
  bool is_finished = false;
  bool is_terminating = false;
  bool is_ready = false;

  static PodEntry of(const Pod& pod, NodeNumber node) {
    return {.pod = &pod,
            .labels = &*pod.meta.labels,
            .controller = pod.meta.controller(),
            .ns = pod.meta.ns,
            .node = node,
            .priority = pod.priority(),
            .is_finished = pod.is_finished(),
            .is_terminating = pod.meta.terminating(),
            .is_ready = pod.is_ready()};
  }
  bool is_bound() const { return node != 0; }
};

}  // namespace why
