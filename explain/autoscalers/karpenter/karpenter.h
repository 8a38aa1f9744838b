#pragma once

#include "explain/autoscalers/provisioner.h"

namespace why::scaling {

// `world` must outlive it.
std::unique_ptr<Provisioner> make_karpenter(const WhatIf& world);

}  // namespace why::scaling
