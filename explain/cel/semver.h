#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace why::cel {

// A version as semver.org 2.0.0 defines it, ordered by its rules of precedence. Build metadata is dropped.
struct Semver {
  std::array<std::int64_t, 3> numbers{};
  std::vector<std::string> prerelease;

  // Strict: nothing for "v1.2.3", "1.2" or "1.02.3".
  static std::optional<Semver> parse(std::string_view text);

  std::strong_ordering operator<=>(const Semver& other) const;
  bool operator==(const Semver&) const = default;
};

}  // namespace why::cel
