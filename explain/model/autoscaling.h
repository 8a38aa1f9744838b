#pragma once

#include "explain/model/metadata.h"

// The objects of Karpenter and cluster-autoscaler.

namespace why {

struct NodePool {
  static constexpr Kind kind = Kind::node_pool;
  Metadata meta;

  template <class T = NodePool>
  static constexpr auto fields() {
    return std::tuple{Field{"metadata", 0, &T::meta}};
  }
};

struct NodeClaim {
  static constexpr Kind kind = Kind::node_claim;
  Metadata meta;

  template <class T = NodeClaim>
  static constexpr auto fields() {
    return std::tuple{Field{"metadata", 0, &T::meta}};
  }
};

// The ConfigMap kube-system/cluster-autoscaler-status. No other ConfigMap is read.
struct AutoscalerStatus {
  static constexpr Kind kind = Kind::autoscaler_status;
  Metadata meta;

  template <class T = AutoscalerStatus>
  static constexpr auto fields() {
    return std::tuple{Field{"metadata", 0, &T::meta}};
  }
};

}  // namespace why
