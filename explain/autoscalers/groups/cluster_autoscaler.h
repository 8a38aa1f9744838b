#pragma once

#include "explain/autoscalers/provisioner.h"

namespace why::scaling {

inline const Symbol status_namespace = "kube-system";
inline const Symbol status_name = "cluster-autoscaler-status";

// `world` must outlive it.
std::unique_ptr<Provisioner> make_cluster_autoscaler(const WhatIf& world, const AutoscalerStatus& status);

// Makes a group's maximum in `world` differ from what the status says.
void set_maximum(WhatIf& world, Symbol group, int maximum);

}  // namespace why::scaling
