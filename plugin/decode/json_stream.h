#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "plugin/decode/decode_context.h"
#include "plugin/decode/json_cursor.h"
#include "plugin/decode/list_info.h"

namespace why {

struct ObjectHandler {
  // Called with the cursor at an object, whose kind is empty if nothing names it. Either consumes it and returns true,
  // or leaves the cursor alone. If the cursor throws CutShort, the object is offered again when more of it has come.
  std::function<bool(const ObjectType&, JsonCursor&)> object;

  // Called after the items of a list.
  std::function<void(const ListInfo&)> list;
};

// Splits JSON text into objects while it arrives, holding one at a time. The text is any number of objects, lists and
// arrays, one after another. Throws DecodeError, with the line.
class JsonStream {
 public:
  JsonStream(ObjectHandler handler, DecodeContext& context) : handler_(std::move(handler)), context_(context) {}

  void feed(std::string_view text);

  // Throws CutShort if the text stopped within a document.
  void finish();

  // Set once something other than JSON follows a whole document; it holds the text from there on.
  bool met_other_text() const { return place_ == Place::other_text; }
  std::string take_other_text();

  // The line that the text not yet consumed starts on.
  std::size_t line() const { return line_; }

 private:
  enum class Place { between_documents, first_member, next_member, first_item, next_item, other_text };

  // Text that is decoded later than it was read.
  struct Held {
    std::string json;
    std::size_t line = 0;
  };

  struct Document {
    ListInfo list;
    bool is_array = false;
    bool has_items = false;
    Held members{"{"};               // All but `items`.
    std::deque<Held> untyped_items;  // They wait for the list's kind, which YAML puts last.
  };

  void consume();
  void step(JsonCursor& cursor);
  void begin_document(JsonCursor& cursor);
  void read_member(JsonCursor& cursor);
  void read_item(JsonCursor& cursor);
  void end_document();
  void offer(const ObjectType& type, JsonCursor& cursor, int depth = 0);
  void offer_held(const ObjectType& type, const Held& held);
  void note_barren_value();
  std::size_t line_at(const JsonCursor& cursor);

  ObjectHandler handler_;
  DecodeContext& context_;
  std::string buffer_;
  std::size_t retry_size_ = 0;  // A value that was cut is not tried again before the buffer has this size.
  std::size_t line_ = 1;
  std::size_t line_offset_ = 0;  // The place in the buffer that `line_` is of.
  Place place_ = Place::between_documents;
  Document document_;
  std::uint64_t barren_bytes_ = 0;
  std::size_t barren_values_ = 0;
};

}  // namespace why
