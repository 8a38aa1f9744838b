#pragma once

#include "explain/fixes/proposal.h"

// New nodes for pools that no autoscaler manages.
namespace why {

// Returns false if no new node of an existing type would take the pod.
bool propose_new_nodes(const ProposalInput& stuck, Proposals& out);

// One proposal for the nodes of two that add nodes.
Proposal with_more_nodes(const WhatIf& world, const Proposal& earlier, const Proposal& more);

// So many more of the same nodes, and at least two.
Proposal with_spare_nodes(const WhatIf& world, const Proposal& nodes, int spare);
// How many nodes a proposal adds.
int count_of_nodes(const Proposal& nodes);

// For a pod that requests huge pages which no node has: new nodes that set some of their memory aside for them.
void propose_huge_pages(const ProposalInput& stuck, const NodeVerdict& model, Proposals& out);

// How many nodes like `shape` would hold the Pending pods.
int nodes_needed(const ProposalInput& stuck, const NodeTemplate& shape);

}  // namespace why
