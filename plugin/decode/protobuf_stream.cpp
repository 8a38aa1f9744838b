#include "plugin/decode/protobuf_stream.h"

#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>

#include "plugin/decode/decode_error.h"
#include "plugin/decode/limits.h"
#include "plugin/os/strings.h"

namespace why {
namespace {

constexpr std::string_view protobuf_magic("k8s\0", 4);

// Nothing if `bytes` ends first.
std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  const std::size_t longest = std::min<std::size_t>(bytes.size(), protozero::max_varint_length);
  std::size_t last = 0;
  while (last < longest && (bytes[last] & 0x80) != 0) ++last;
  if (last == bytes.size()) return std::nullopt;
  const char* at = bytes.data();
  const std::uint64_t value = protozero::decode_varint(&at, bytes.data() + bytes.size());
  bytes.remove_prefix(static_cast<std::size_t>(at - bytes.data()));
  return value;
}

constexpr std::uint32_t bytes_key(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

}  // namespace

void ProtobufStream::feed(std::string_view bytes) {
  pending_ += bytes;
  std::string_view rest = pending_;
  if (!magic_seen_) {
    if (rest.size() < protobuf_magic.size()) return;
    if (!rest.starts_with(protobuf_magic)) throw DecodeError("it is not Kubernetes' protobuf");
    rest.remove_prefix(protobuf_magic.size());
    magic_seen_ = true;
  }
  try {
    while (take_field(rest)) continue;
  } catch (const protozero::exception& error) {
    throw DecodeError(fmt::format("the protobuf is malformed ({})", error.what()));
  }
  pending_.erase(0, pending_.size() - rest.size());
}

bool ProtobufStream::take_field(std::string_view& bytes) {
  std::string_view rest = bytes;
  const auto key = take_varint(rest);
  const auto number = key ? take_varint(rest) : std::nullopt;  // A length, or the value of a numeric field.
  if (!key || !number) return false;
  if ((*key & 7) != 0 && (*key & 7) != 2) throw DecodeError("the protobuf is malformed (unexpected wire type)");

  const bool in_list = list_bytes_left_ != 0;
  if (!in_list && *key == bytes_key(2)) {
    if (*number > limits::input_bytes) {
      throw OverLimit(fmt::format("it is larger than the limit of {}", byte_size(limits::input_bytes)));
    }
    list_seen_ = true;
    list_bytes_left_ = *number;
    bytes = rest;
    return true;
  }

  const std::uint64_t length = (*key & 7) == 2 ? *number : 0;
  if (length > limits::object_bytes) {
    throw OverLimit(fmt::format("one object is larger than the limit of {}", byte_size(limits::object_bytes)));
  }
  if (rest.size() < length) return false;
  const std::size_t taken = bytes.size() - rest.size() + length;
  if (in_list && taken > list_bytes_left_) throw DecodeError("the protobuf is malformed (an item outruns its list)");
  if (in_list) list_bytes_left_ -= taken;
  bytes.remove_prefix(taken);

  if (*key == bytes_key(2)) {
    ++list_.item_count;
    on_item_(rest.substr(0, length));
  } else if (*key == bytes_key(1)) {
    in_list ? read_list_metadata(rest.substr(0, length)) : read_type(rest.substr(0, length));
  } else if (*key < 8) {
    throw DecodeError("the protobuf is malformed (field number 0)");
  }
  return true;
}

void ProtobufStream::read_type(std::string_view message) {
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case bytes_key(1): list_.type.api_version = reader.get_string(); break;
      case bytes_key(2): list_.type.kind = reader.get_string(); break;
      default: reader.skip();
    }
  }
}

void ProtobufStream::read_list_metadata(std::string_view message) {
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case bytes_key(2): list_.resource_version = whole_number<std::uint64_t>(reader.get_string()).value_or(0); break;
      case bytes_key(3): list_.continue_token = reader.get_string(); break;
      case protozero::tag_and_type(4U, protozero::pbf_wire_type::varint):
        list_.remaining_items = reader.get_int64();
        break;
      default: reader.skip();
    }
  }
}

const ListInfo& ProtobufStream::finish() const {
  if (!list_seen_ || list_bytes_left_ != 0 || !pending_.empty()) throw CutShort();
  return list_;
}

}  // namespace why
