#pragma once

#include "explain/model/what_if.h"
#include "explain/scheduler/release.h"

namespace why {

// A node that does not exist yet.
struct NodeTemplate {
  Node node;    // As it would register, but for its name and its host name label.
  Symbol like;  // If set, a live node whose CSI drivers and static pods it would have too.
  Symbol pool;  // If known.
};

// A fresh node of the model's shape: healthy, uncordoned and without images, with `labels` in place of the model's.
NodeTemplate template_like(const Node& model, const StringMap& labels = {});

// Adds such a node to `world`, with the DaemonSet and static pods that would take their share of it.
const Node& add_node(WhatIf& world, const Behaviours& behaviours, const NodeTemplate& shape);

}  // namespace why
