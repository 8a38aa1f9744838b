#pragma once

#include <cstddef>
#include <cstdint>

// Every bound on input. docs/snapshots.md and docs/access.md state them for users.
namespace why::limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// One file after decompression, or one reply. The pods of a 5,000-node cluster are about 5 GiB as kubectl prints them.
constexpr std::uint64_t input_bytes = std::uint64_t{32} << 30;

// Input that goes by without yielding an object, which is what a compression bomb consists of. Logs do not count.
constexpr std::size_t barren_bytes = 512 * mebibyte;
constexpr std::size_t barren_values = 500'000;

// One object. etcd stores at most 1.5 MiB, which indentation can multiply.
constexpr std::size_t object_bytes = 16 * mebibyte;

// Elements of all lists and maps that are kept of one object; "{}," is three bytes and may decode to hundreds.
constexpr std::size_t object_elements = 200'000;

// How much the process may grow while reading; 5,000 nodes need less than a fifth of it.
constexpr std::size_t memory_bytes = 1280 * mebibyte;

constexpr int nesting = 200;

// yaml-cpp queues the tokens of a whole scalar or {...} before it reports any, at up to 300 bytes for each byte read.
constexpr std::size_t yaml_lookahead_bytes = 3 * mebibyte;

// What anchors hold plus what aliases expand to, in one file.
constexpr std::size_t yaml_alias_bytes = 64 * mebibyte;

// A kubeconfig, certificate, token file or scheduler configuration.
constexpr std::size_t configuration_bytes = 16 * mebibyte;

constexpr std::size_t credential_plugin_bytes = mebibyte;

}  // namespace why::limits
