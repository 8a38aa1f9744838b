#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "plugin/decode/list_info.h"

namespace why {

// Splits a protobuf list into its items while it arrives, holding one item at a time. Throws DecodeError.
class ProtobufStream {
 public:
  explicit ProtobufStream(std::function<void(std::string_view)> on_item) : on_item_(std::move(on_item)) {}

  void feed(std::string_view bytes);

  // Throws CutShort unless the whole list came.
  const ListInfo& finish() const;

 private:
  // Consumes the next field if enough of it is there.
  bool take_field(std::string_view& bytes);
  void read_type(std::string_view message);
  void read_list_metadata(std::string_view message);

  std::function<void(std::string_view)> on_item_;
  std::string pending_;
  bool magic_seen_ = false;
  bool list_seen_ = false;
  std::uint64_t list_bytes_left_ = 0;  // While not 0 we are within the list, else in the envelope around it.
  ListInfo list_;
};

}  // namespace why
