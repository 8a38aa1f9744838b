#include "plugin/decode/json_stream.h"

#include <fmt/format.h>

#include <algorithm>

#include "plugin/decode/limits.h"
#include "plugin/os/strings.h"

namespace why {
namespace {

// Each batch of text ends in a value that is cut, which costs an exception, so batches are not small.
constexpr std::size_t batch_bytes = limits::mebibyte;
constexpr int deepest_list_in_list = 3;

std::size_t line_breaks(std::string_view text) {
  std::size_t count = 0;
  for (; text.size() >= 128; text.remove_prefix(128)) {  // A fixed length and a narrow sum let it be vectorised.
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < 128; ++i) in_block += text[i] == '\n' ? 1 : 0;
    count += in_block;
  }
  return count + static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

std::string_view consumed_since(std::string_view start, const JsonCursor& cursor) {
  return start.substr(0, start.size() - cursor.rest().size());
}

std::string text_or_empty(JsonCursor& cursor) {
  const char first = cursor.peek();
  if (first == '"') return std::string(cursor.string());
  cursor.skip();
  return "";
}

// Looks for an item's own type, and leaves the cursor where it was.
ObjectType peek_type(JsonCursor& cursor) {
  const std::string_view start = cursor.rest();
  ObjectType type;
  if (cursor.consume('{') && cursor.peek() != '}') {
    do {
      const std::string_view key = cursor.key();
      if (key == "kind") {
        type.kind = text_or_empty(cursor);
      } else if (key == "apiVersion") {
        type.api_version = text_or_empty(cursor);
      } else {
        cursor.skip();
      }
    } while ((type.kind.empty() || type.api_version.empty()) && cursor.consume(','));
  }
  cursor.rewind(start);
  return type;
}

bool is_list_kind(std::string_view kind) { return kind.ends_with("List"); }

// The type of the items of a typed list; no kind for any other.
ObjectType item_type(const ObjectType& list) {
  if (!is_list_kind(list.kind)) return {};
  return {list.api_version, list.kind.substr(0, list.kind.size() - 4)};
}

void read_list_metadata(std::string_view json, ListInfo& list) {
  if (!json.starts_with('{')) return;
  JsonCursor cursor(json);
  cursor.members([&](std::string_view key) {
    if (key == "continue") {
      list.continue_token = text_or_empty(cursor);
    } else if (key == "resourceVersion") {
      list.resource_version = whole_number<std::uint64_t>(text_or_empty(cursor)).value_or(0);
    } else if (key == "remainingItemCount") {
      list.remaining_items = whole_number(cursor.skip());
    } else {
      cursor.skip();
    }
  });
}

OverLimit object_too_large(std::size_t line) {
  return OverLimit(fmt::format("one object is larger than the limit of {}", byte_size(limits::object_bytes)), line);
}

}  // namespace

void JsonStream::feed(std::string_view text) {
  buffer_ += text;
  barren_bytes_ += text.size();
  if (barren_bytes_ > limits::barren_bytes) {
    throw OverLimit(
        fmt::format("no object of a kind that is read comes within the limit of {}", byte_size(limits::barren_bytes)),
        line_);
  }
  if (buffer_.size() >= std::max(batch_bytes, retry_size_)) consume();
}

void JsonStream::finish() {
  consume();
  if (met_other_text()) return;
  if (place_ == Place::between_documents && trim(buffer_).empty()) return;
  throw CutShort(line_ + line_breaks(buffer_));
}

std::string JsonStream::take_other_text() {
  place_ = Place::between_documents;
  retry_size_ = 0;
  line_ = 1;
  return std::exchange(buffer_, {});
}

std::size_t JsonStream::line_at(const JsonCursor& cursor) {
  const std::size_t offset = std::max(buffer_.size() - cursor.rest().size(), line_offset_);
  line_ += line_breaks(std::string_view(buffer_).substr(line_offset_, offset - line_offset_));
  line_offset_ = offset;
  return line_;
}

void JsonStream::consume() {
  JsonCursor cursor(buffer_);
  while (!met_other_text() && (place_ != Place::between_documents || !cursor.at_end())) {
    const std::string_view start = cursor.rest();
    try {
      step(cursor);
    } catch (const CutShort&) {
      cursor.rewind(start);
      break;
    } catch (DecodeError& error) {
      if (error.line == 0) error.line = line_at(cursor);
      throw;
    }
  }
  line_at(cursor);
  buffer_.erase(0, std::exchange(line_offset_, 0));
  if (buffer_.size() > limits::object_bytes && !met_other_text()) throw object_too_large(line_);
  retry_size_ = std::min(2 * buffer_.size(), limits::object_bytes + 1);
}

// Reads one member or item. Nothing changes until all of it has been read, so a step that is cut can be repeated.
void JsonStream::step(JsonCursor& cursor) {
  if (place_ == Place::between_documents) return begin_document(cursor);
  if (place_ == Place::first_member || place_ == Place::next_member) {
    return cursor.consume('}') ? end_document() : read_member(cursor);
  }
  if (!cursor.consume(']')) return read_item(cursor);
  place_ = Place::next_member;
  if (document_.is_array) end_document();
}

void JsonStream::begin_document(JsonCursor& cursor) {
  const char first = cursor.peek();
  if (first == '{' || first == '[') {
    document_.members.line = line_at(cursor);
    document_.is_array = document_.has_items = first == '[';
    place_ = first == '[' ? Place::first_item : Place::first_member;
    cursor.consume(first);
  } else if (cursor.rest().starts_with("null ")) {  // An empty YAML document.
    cursor.skip();
    note_barren_value();
  } else if (std::string_view("null ").starts_with(cursor.rest()) && first == 'n') {
    throw CutShort();
  } else {
    place_ = Place::other_text;
  }
}

void JsonStream::read_member(JsonCursor& cursor) {
  if (place_ == Place::next_member) cursor.expect(',', "',' or '}'");
  const std::string_view start = cursor.rest();
  const std::string key(cursor.key());
  const bool opens_items = key == "items" && cursor.consume('[');
  const std::string_view value = opens_items ? std::string_view() : cursor.skip();

  // YAML outputs that were appended without a "---" read as one map, in which the keys start over.
  ListInfo& list = document_.list;
  const bool repeated = key == "kind" || (key == "apiVersion" && !list.type.api_version.empty()) ||
                        (key == "items" && document_.has_items);
  if (repeated && !list.type.kind.empty()) {
    end_document();
    document_.members.line = line_at(cursor) - line_breaks(consumed_since(start, cursor));
  }

  place_ = opens_items ? Place::first_item : Place::next_member;
  if (key == "items" && (opens_items || value == "null")) {
    document_.has_items = true;
    return;
  }
  JsonCursor value_cursor(value);
  if (key == "kind" && value.starts_with('"')) list.type.kind = value_cursor.string();
  if (key == "apiVersion" && value.starts_with('"')) list.type.api_version = value_cursor.string();
  if (key == "metadata") read_list_metadata(value, list);
  if (key == "whyPending") list.snapshot_header = value;
  std::string& members = document_.members.json;
  members.append(members.size() > 1 ? "," : "").append(consumed_since(start, cursor));
  if (members.size() > limits::object_bytes) throw object_too_large(document_.members.line);
}

void JsonStream::read_item(JsonCursor& cursor) {
  if (place_ == Place::next_item) cursor.expect(',', "',' or ']'");
  ObjectType type = item_type(document_.list.type);
  if (type.kind.empty()) type = peek_type(cursor);
  if (cursor.consume_null()) {
    note_barren_value();
  } else if (type.kind.empty() && document_.list.type.kind.empty() && !document_.is_array) {
    const std::string_view json = cursor.skip();
    document_.untyped_items.push_back({std::string(json), line_at(cursor) - line_breaks(json)});
    context_.count_kept_bytes(json.size());
    json.size() > 64 ? void(barren_bytes_ = 0) : note_barren_value();
  } else {
    offer(type, cursor);
  }
  ++document_.list.item_count;
  place_ = Place::next_item;
}

void JsonStream::end_document() {
  Document document = std::exchange(document_, {});
  place_ = Place::between_documents;
  const ObjectType& type = document.list.type;
  if (!document.has_items && !is_list_kind(type.kind)) {
    document.members.json += '}';
    return offer_held(type, document.members);
  }
  if (!is_list_kind(type.kind) && !type.api_version.empty() && std::string_view("List").starts_with(type.kind)) {
    throw DecodeError("the list ends before its `kind`, so it was cut short");
  }
  for (; !document.untyped_items.empty(); document.untyped_items.pop_front()) {
    offer_held(item_type(type), document.untyped_items.front());
  }
  note_barren_value();
  handler_.list(document.list);
}

void JsonStream::offer(const ObjectType& type, JsonCursor& cursor, int depth) {
  if (is_list_kind(type.kind) && depth < deepest_list_in_list) {  // As `jq --slurp` writes several outputs.
    const std::string_view start = cursor.rest();
    cursor.skip();  // Makes sure that it is whole before any of its items is taken.
    cursor.rewind(start);
    ListInfo list{.type = type};
    cursor.members([&](std::string_view key) {
      if (key == "metadata") return read_list_metadata(cursor.skip(), list);
      if (key != "items" || cursor.peek() != '[') return void(cursor.skip());
      cursor.elements([&] {
        ++list.item_count;
        offer(type.kind == "List" ? peek_type(cursor) : item_type(type), cursor, depth + 1);
      });
    });
    handler_.list(list);
  } else if (handler_.object(type, cursor)) {
    barren_bytes_ = 0;
    barren_values_ = 0;
  } else {
    cursor.skip();
    note_barren_value();
  }
}

void JsonStream::offer_held(const ObjectType& type, const Held& held) {
  const std::string json = held.json + ' ';  // A number or word must be followed by something to be whole.
  JsonCursor cursor(json);
  try {
    offer(type, cursor);
  } catch (DecodeError& error) {
    error.line = held.line + line_breaks(consumed_since(json, cursor));
    throw;
  }
}

void JsonStream::note_barren_value() {
  if (++barren_values_ <= limits::barren_values) return;
  throw OverLimit(
      fmt::format("no object of a kind that is read comes within the limit of {} values", limits::barren_values));
}

}  // namespace why
