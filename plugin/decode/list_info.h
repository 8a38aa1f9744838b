#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace why {

struct ObjectType {
  std::string api_version;
  std::string kind;
};

// "apps" and "v1" of "apps/v1". The core group has no name.
constexpr std::pair<std::string_view, std::string_view> group_and_version(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  if (slash == std::string_view::npos) return {{}, api_version};
  return {api_version.substr(0, slash), api_version.substr(slash + 1)};
}

// What a list says about itself.
struct ListInfo {
  ObjectType type;  // As written: "PodList", "List", or empty for a bare array.
  std::size_t item_count = 0;
  std::uint64_t resource_version = 0;
  std::string continue_token;  // Not empty if more pages follow.
  std::optional<std::int64_t> remaining_items;
  std::string snapshot_header;  // The JSON of its `whyPending` member, if any.
};

}  // namespace why
