#pragma once

#include <string>

#include "explain/triage/report.h"

namespace why {

// Where the pod's request for the resource comes from, if that is not plain, and who uses it on `node`.
std::string shortage_note(const PodReport& entry, const Shortage& shortage, const Node& node);

}  // namespace why
