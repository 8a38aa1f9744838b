#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "plugin/decode/decode_error.h"

namespace why {

// Reads JSON text from the front, one token at a time. Most of a pod is of no interest, and a cursor can step over it
// without copying a byte, which a SAX parser cannot.
//
// Throws CutShort at the end of the text and DecodeError on anything else that is not JSON; rest() then tells where.
// Messages never quote the text, which may hold a secret.
class JsonCursor {
 public:
  explicit JsonCursor(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

  // Goes back to where rest() returned `earlier`.
  void rewind(std::string_view earlier) { at_ = earlier.data(); }

  // Steps over white space; true if nothing follows.
  bool at_end() {
    while (at_ != end_ && static_cast<unsigned char>(*at_) <= ' ') {
      if (*at_ != ' ' && *at_ != '\n' && *at_ != '\r' && *at_ != '\t') return false;
      ++at_;
      while (end_ - at_ >= 4 && std::memcmp(at_, "    ", 4) == 0) at_ += 4;  // kubectl's indentation.
    }
    return at_ == end_;
  }

  // The first character of the next token.
  char peek() {
    if (at_end()) throw CutShort();
    return *at_;
  }

  bool consume(char token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }

  void expect(char token, const char* expected) {
    if (!consume(token)) fail(expected);
  }

  bool consume_null() { return peek() == 'n' && literal() == "null"; }

  // A string, unescaped. It is valid until the next one is read.
  std::string_view string();

  // The text of a string, number or boolean, valid as long as that of string().
  std::string_view scalar(const char* expected) {
    const char first = peek();
    if (first == '{' || first == '[') fail(expected);
    return first == '"' ? string() : literal();
  }

  // A member's name and its colon.
  std::string_view key() {
    const std::string_view name = string();
    expect(':', "':' after a name");
    return name;
  }

  // Calls `read(name)` for each member of an object; it must consume the value.
  template <class Read>
  void members(Read&& read) {
    expect('{', "an object");
    if (consume('}')) return;
    do {
      read(key());
    } while (consume(','));
    expect('}', "',' or '}'");
  }

  // Calls `read()` for each element of an array; it must consume the value.
  template <class Read>
  void elements(Read&& read) {
    expect('[', "a list");
    if (consume(']')) return;
    do {
      read();
    } while (consume(','));
    expect(']', "',' or ']'");
  }

  // Checks and steps over any value, and returns its text.
  std::string_view skip();

  [[noreturn]] static void fail(const char* expected);

 private:
  std::string_view literal();
  std::string_view raw_string(bool& escaped);
  void skip_value(int depth);

  const char* at_;
  const char* end_;
  std::string unescaped_;
};

bool is_json_number(std::string_view text);

}  // namespace why
