#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

// Each fuzzer defines fuzz(). It may not crash, hang, or throw anything that the parser does not promise.
namespace why {

void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace why

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): each program has one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  why::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
