#pragma once

#include <string_view>

#include "explain/model/placement.h"

// What well-known taints mean.
namespace why {

// What is wrong with a node that has this taint, or empty if the taint is a choice and not a symptom.
std::string_view ailment_of(const Taint& taint);

// Whether every new node starts with this taint, so that adding nodes would not help while it lingers.
bool marks_start_up(const Taint& taint);

// Whether the node is cordoned, or an autoscaler is about to remove it.
bool marks_departure(const Taint& taint);

bool marks_control_plane(const Taint& taint);

// A Fargate node is made for one pod, and takes no other.
inline bool marks_fargate(const Taint& taint) {
  return taint.key == "eks.amazonaws.com/compute-type" && taint.value == "fargate";
}

}  // namespace why
