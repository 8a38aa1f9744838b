#pragma once

#include "explain/fixes/change.h"

namespace why {

// What a fresh node of that shape would register as: healthy, uncordoned, and without images.
Node node_like(const Node& model, const StringMap& labels, Symbol name);

// Adds such a node to `world`, with its CSI drivers and the DaemonSet and static pods that would take their share of
// it.
Node add_node_like(WhatIf& world, const Behaviours& behaviours, const NodeShape& shape);

}  // namespace why
