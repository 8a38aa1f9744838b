#pragma once

#include <variant>

#include "explain/model/metadata.h"
#include "explain/model/patch.h"

// The commands of a fix, as values. plugin/render/commands.cpp spells them for kubectl.
namespace why {

struct PatchStep {
  enum class How {
    in_place,
    resize,    // Through a pod's `resize` subresource.
    recreate,  // Save the object, patch the copy, and replace the object with it.
    in_file,   // The object comes from -f.
  };
  ObjectRef object;
  Patch patch;
  How how = How::in_place;
};
struct CordonStep {
  Symbol node;
  bool cordoned = false;
};
struct LabelStep {
  Symbol node;
  Symbol key;
  Symbol value;
};
struct CreateClaimStep {
  ObjectRef claim;
  Symbol access_mode;
  Symbol storage_class;
  Symbol size;
};
struct DeleteStep {
  std::vector<ObjectRef> objects;  // Of one kind and namespace.
  bool force = false;
  // kubectl may wait for ever for a pod that comes back by name, as a StatefulSet's does, if it misses the gap.
  bool waits = true;
  // If set, whichever pods of this selector are Pending by then are deleted instead.
  std::string pending_of;
};
struct RollbackStep {
  ObjectRef deployment;
  int revision = 0;
};
struct AwaitStep {
  ObjectRef workload;
};
// Waits until the pod of this name has a node other than `left`.
struct AwaitMoveStep {
  ObjectRef pod;
  Symbol left;
};
// Has a controller or the scheduler look at an object at once, by annotating it.
struct WakeControllerStep {
  ObjectRef object;
  Symbol stamp;
};
// Nudges that are given again and again, in one loop, until a workload has rolled out.
struct NudgeLoopStep {
  ObjectRef workload;
  std::optional<WakeControllerStep> controller;
  std::string
      unscheduled;  // Selects pods that are deleted if they have no node, so that the scheduler sees fresh ones.
};

using Step = std::variant<PatchStep, CordonStep, LabelStep, CreateClaimStep, DeleteStep, RollbackStep, AwaitStep,
                          AwaitMoveStep, WakeControllerStep, NudgeLoopStep>;

}  // namespace why
