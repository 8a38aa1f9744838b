#pragma once

#include "explain/model/what_if.h"
#include "explain/scheduler/release.h"

namespace why {

// A node that does not exist yet.
struct NodeTemplate {
  Node node;                   // As it would register, but for its name and its host name label.
  Symbol like;                 // If set, a node whose CSI drivers and static pods it would have too.
  Symbol pool;                 // If known.
  Symbol replaces;             // If set, a node that has registered and is still starting: this is what it will become.
  SharedList<Pod> companions;  // Its DaemonSet and static pods, once equipped() has worked them out.
};

// A fresh node of the model's shape: healthy, uncordoned and without images, with `labels` in place of the model's.
NodeTemplate template_like(const Node& model, const StringMap& labels = {});

// The template with its companions. It is then quick to add any number of times, also after its model has gone.
NodeTemplate equipped(const WhatIf& world, const Behaviours& behaviours, NodeTemplate shape);

// The template's node under this name.
Node node_named(const NodeTemplate& shape, Symbol name);

// Adds such a node to `world`, with the DaemonSet and static pods that would take their share of it.
const Node& add_node(WhatIf& world, const Behaviours& behaviours, const NodeTemplate& shape);

}  // namespace why
