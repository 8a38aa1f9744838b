#pragma once

#include "explain/model/cluster.h"

namespace why {

// A pod, a workload or a node that the user named.
struct Target {
  Kind kind = Kind::pod;
  Symbol name;
};

// What the user asked. With neither targets nor a manifest it is "what is stuck here?".
struct Question {
  std::vector<Target> targets;
  Symbol ns;
  bool all_namespaces = false;
  std::optional<LabelSelector> selector;  // -l
  std::optional<Cluster> manifest;        // -f: the objects of the files, finished.
  std::vector<std::string> unjudged;      // -f: what may make pods and is not modelled, such as "Kafka events".
  Symbol on_node;
  std::optional<int> replicas;
  std::optional<LabelSelector> node_selector;  // `node -l`: the nodes to drain or upgrade.
  std::optional<int> surge;                    // Set for --upgrade.
  std::optional<LabelSelector> lose;           // --lose. One bare key means each of its values in turn.
};

}  // namespace why
