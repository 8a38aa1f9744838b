#pragma once

#include <string>
#include <vector>

#include "plugin/source/api_versions.h"

namespace why {

// What -f names.
struct Manifests {
  Cluster objects;                    // Finished. Its warnings are about the files.
  std::vector<std::string> unjudged;  // What may make pods and is not modelled, such as "Kafka events".
  std::vector<UsedType> types;
};

// Reads as `kubectl apply -f` does; something in the files must make pods. Objects without a namespace are put into
// `ns`. Throws UserError.
Manifests read_manifests(const std::vector<std::string>& paths, Symbol ns);

}  // namespace why
