#pragma once

#include <string>

#include "explain/model/pod.h"

namespace why {

// An amount in the scheduler's units, for people: "1500m", "2", "1.5Gi". Bytes are rounded, towards zero.
std::string show_amount(Symbol resource, std::int64_t amount);

// The pod's name, with its namespace unless that is `home`.
std::string show_pod(const Pod& pod, Symbol home);

// "key=value", or `key=""` so that an empty value shows.
std::string show_label(Symbol key, Symbol value);

// "node" for the hostname key, "zone" for the zone key, else the key itself.
std::string show_topology(Symbol key);

}  // namespace why
