#include "plugin/decode/sha256.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace why {
namespace {

using HashState = std::array<std::uint32_t, 8>;

// The first 32 bits of the fraction of a root of each of the first primes.
template <std::size_t count>
std::array<std::uint32_t, count> root_fractions(double (*root)(double)) {
  std::array<std::uint32_t, count> fractions{};
  std::size_t found = 0;
  for (int number = 2; found < count; ++number) {
    int divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor == number) fractions[found++] = static_cast<std::uint32_t>(std::fmod(root(number), 1) * 0x1p32);
  }
  return fractions;
}

void compress_block(HashState& state, std::string_view block) {
  using std::rotr;
  static const auto constants = root_fractions<64>([](double x) { return std::cbrt(x); });
  std::array<std::uint32_t, 64> w{};
  for (std::size_t i = 0; i < 64; ++i) w[i / 4] = w[i / 4] << 8 | static_cast<std::uint8_t>(block[i]);
  for (std::size_t i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }
  HashState next = state;
  for (std::size_t i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = next;
    const std::uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const std::uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    next = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  std::ranges::transform(state, next, state.begin(), std::plus{});
}

}  // namespace

std::string sha256(std::string_view message) {
  static const HashState initial = root_fractions<8>([](double x) { return std::sqrt(x); });
  std::string padded = std::string(message) + '\x80';
  padded.append((120 - padded.size() % 64) % 64, '\0');
  for (int shift = 56; shift >= 0; shift -= 8) padded += static_cast<char>(std::uint64_t{message.size()} * 8 >> shift);
  HashState state = initial;
  for (std::size_t at = 0; at < padded.size(); at += 64) compress_block(state, std::string_view(padded).substr(at, 64));
  return fmt::format("{:08x}", fmt::join(state, ""));
}

}  // namespace why
