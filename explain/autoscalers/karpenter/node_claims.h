#pragma once

#include "explain/autoscalers/provisioner.h"

namespace why::scaling {

// A claim that is not initialised yet.
struct OpenClaim {
  PlacedOrder placed;
  const Node* node = nullptr;  // Once it has registered.
  ResourceList capacity;       // Empty until it is launched.
};

class Catalogue;
std::vector<OpenClaim> open_claims(const WhatIf& world, const Catalogue& catalogue);

}  // namespace why::scaling
