#pragma once

#include "explain/admission/admission.h"

namespace why {

// Makes the pods of one template as the scheduler would see them: admitted, and with whatever webhooks added to a
// pod of this workload that exists.
class PodFactory {
 public:
  // `owner` is the pods' direct controller. `world` must hold the workload.
  PodFactory(const WhatIf& world, const Behaviours& behaviours, const ObjectRef& workload, const ObjectRef& owner,
             PodTemplate pod_template);

  // `labels` are those that the controller adds to this pod alone.
  Admitted make(const WhatIf& world, Symbol name, const StringMap& labels = {});

 private:
  Admitted build(const WhatIf& world, const StringMap& labels) const;
  void carry_over_placement(PodSpec& spec) const;
  void carry_over_resources(PodSpec& spec) const;

  const Behaviours* behaviours_;
  ObjectRef workload_;
  ObjectRef owner_;
  PodTemplate template_;
  const Pod* precedent_ = nullptr;
  const PodSpec* precedent_template_ = nullptr;  // What the precedent was made from.
  std::optional<Admitted> common_;               // Made once, so that pods share their parts.
};

// A pod's spec as a DaemonSet completes it, with its own tolerations; pinned to `node` if that is given.
void add_daemon_tolerations(PodSpec& spec);
void pin_to_node(PodSpec& spec, Symbol node);

// A copy of a stored pod as its controller would create it again: unbound and without a status.
Pod replacement_for(const WhatIf& world, const Pod& pod);

}  // namespace why
