#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "explain/model/cluster.h"

// Our own snapshots: a v1 List with one more key, `whyPending`.
namespace why {

struct SnapshotHeader {
  std::string kubernetes_version;
  Time observed_at;
  std::map<Kind, Gap> gaps;  // Every other kind is complete.
  std::vector<Warning> warnings;
};

// Reads the value of `whyPending`. Throws DecodeError, also for a format newer than ours.
SnapshotHeader read_snapshot_header(std::string_view json);

// Replaces `path` with the modelled fields of every object, one object a line. Throws UserError.
void save_snapshot(const Cluster& cluster, const std::string& path);

}  // namespace why
