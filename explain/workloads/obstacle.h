#pragma once

#include <variant>

#include "explain/model/cluster.h"

// What holds up a workload or a drain, other than a pod that finds no node.
namespace why {

// The API server would not create the pod.
struct Refusal {
  ObjectRef by;          // A quota, a LimitRange, or a class that does not exist.
  std::string message;   // In the server's words, or near them.
  ResourceList wanted;   // For a quota: what one such pod uses.
  ResourceList lacking;  // For a quota: by how much each limit is too low for this pod.
  const Pod* pod = nullptr;
};

// A pod has a node, yet does not become ready.
struct StartupFault {
  enum class What {
    image,
    configuration,
    crash,
    volume,
    sandbox,
    device,
    silent_kubelet,
    node_absent,
    refused,
    unready
  };
  What what = What::image;
  const Pod* pod = nullptr;
  Symbol container;
  Symbol reason;
  Symbol message;  // Verbatim, from the status or an event.
  Time seen;       // Of the event.

  // Whether any pod of the same revision would fail likewise, on whatever node.
  bool follows_the_release() const {
    return what == What::image || what == What::configuration || what == What::crash || what == What::unready;
  }
};

// Past its grace period, held by a finalizer, or on a node whose kubelet is gone.
struct StuckTerminating {
  const Pod* pod = nullptr;
};

struct BudgetCount {
  int expected = 0;
  int desired = 0;
  int healthy = 0;
  int allowed = 0;
  bool countable = true;  // False if its pods have no owner with a scale, so that it allows nothing.
};

struct BudgetExhausted {
  const Budget* budget = nullptr;
  std::vector<const Pod*> pods;  // Those that it keeps from being evicted.
  BudgetCount count;
};

// Eviction refuses a pod that more than one budget selects.
struct OverlappingBudgets {
  const Pod* pod = nullptr;
  std::vector<const Budget*> budgets;
};

// No controller would re-create it, so the drain refuses to start.
struct UnmanagedPod {
  const Pod* pod = nullptr;
};

// The controller has given up, or reports a failure that we cannot derive, such as a webhook's refusal.
struct ControllerFailure {
  ObjectRef workload;
  Symbol reason;
  Symbol message;
};

using Obstacle = std::variant<Refusal, StartupFault, StuckTerminating, BudgetExhausted, OverlappingBudgets,
                              UnmanagedPod, ControllerFailure>;

}  // namespace why
