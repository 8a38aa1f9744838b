#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "plugin/decode/json_cursor.h"

namespace why {

struct WatchEvent {
  enum class Type { changed, deleted, bookmark, error };
  Type type = Type::error;
  std::uint64_t resource_version = 0;  // Of the object; 0 if it has none.
  int code = 0;                        // Of an error: its HTTP status.
  std::string_view object;             // JSON, valid during the call.
};

// Splits the reply to a watch into events while it arrives. Throws DecodeError.
class WatchStream {
 public:
  explicit WatchStream(std::function<void(const WatchEvent&)> on_event) : on_event_(std::move(on_event)) {}

  void feed(std::string_view bytes);

  // Throws CutShort if the reply stopped within an event.
  void finish() const;

 private:
  std::function<void(const WatchEvent&)> on_event_;
  std::string unread_;
};

}  // namespace why
