#include "plugin/decode/block_rewriter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "explain/model/json_text.h"
#include "plugin/decode/json_cursor.h"
#include "plugin/decode/limits.h"

namespace why {
namespace {

struct OtherStyle : std::exception {};

void expect_style(bool holds) {
  if (!holds) throw OtherStyle();
}

// Bytes that mean the same in any YAML scalar and in a JSON string.
constexpr auto is_ordinary = [] {
  std::array<bool, 256> table{};
  for (std::size_t c = ' '; c < 0x7f; ++c) table[c] = c != '"' && c != '\\' && c != ':' && c != '#';
  return table;
}();

std::size_t ordinary_prefix(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && is_ordinary[static_cast<unsigned char>(text[size])]) ++size;
  return size;
}

bool can_start_plain(std::string_view text) {
  constexpr std::string_view indicators = " ?:,[]{}#&*!|>'\"%@`<~";
  const auto first = static_cast<unsigned char>(text.front());
  if (first >= 'a' && first <= 'z') return true;
  return first < 0x7f && indicators.find(text.front()) == std::string_view::npos && text != "-" &&
         !text.starts_with("- ") && !text.starts_with("---") && !text.starts_with("...");
}

bool is_null(std::string_view text) { return text == "null" || text == "Null" || text == "NULL"; }

class BlockRewriter {
 public:
  BlockRewriter(std::string_view lines, std::string& json) : rest_(lines), json_(json) { load_line(); }

  RewrittenBlock rewrite() {
    expect_style(indent_ == 0);
    bool leaves_list_open = false;
    if (is_entry()) {
      entry(0);
    } else {
      key();
      leaves_list_open = line_.empty() && rest_.starts_with('-');
      if (leaves_list_open) {
        next_line();
        expect_style(is_entry());
        json_ += '[';
        entry(0);
      } else {
        member_value(0, 0);
      }
    }
    expect_style(indent_ == at_end);
    catch_up();
    return {lines_, leaves_list_open};
  }

 private:
  static constexpr int at_end = -1;

  // A line of nothing but blanks has an empty `line_`, and is in kubectl's style only within a scalar.
  void load_line() {
    const std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) {
      indent_ = at_end;
      line_ = {};
      return;
    }
    std::size_t blanks = 0;
    while (rest_[blanks] == ' ') ++blanks;
    indent_ = static_cast<int>(blanks);
    line_ = rest_.substr(blanks, end - blanks);
    rest_.remove_prefix(end + 1);
  }

  void next_line() {
    ++lines_;
    load_line();
  }

  void catch_up() {
    for (; lines_written_ < lines_; ++lines_written_) json_ += '\n';
  }

  bool is_entry() const { return line_.starts_with("- "); }

  void entry(int depth) {
    const int column = indent_;
    line_.remove_prefix(2);
    indent_ += 2;
    expect_style(!line_.empty() && line_.front() != ' ');
    is_entry() || key_length() != 0 ? collection(depth + 1) : scalar(column);
  }

  void collection(int depth) {
    expect_style(depth < limits::nesting / 2);
    const int column = indent_;
    const bool is_list = is_entry();
    catch_up();
    json_ += is_list ? '[' : '{';
    for (bool is_first = true; indent_ == column && is_entry() == is_list; is_first = false) {
      if (!is_first) json_ += ',';
      if (is_list) {
        entry(depth);
      } else {
        key();
        member_value(column, depth);
      }
    }
    expect_style(indent_ <= column);
    json_ += is_list ? ']' : '}';
  }

  // Up to the colon; 0 if the line starts with no key.
  std::size_t key_length() const {
    std::size_t at = line_.starts_with('"') ? line_.find('"', 1) : 0;
    while ((at = line_.find(':', at)) != std::string_view::npos) {
      if (at + 1 == line_.size() || line_[at + 1] == ' ') return line_.starts_with('\'') ? 0 : at;
      ++at;
    }
    return 0;
  }

  void key() {
    const std::size_t length = key_length();
    expect_style(length != 0 && length < 1000);
    std::string_view name = line_.substr(0, length);
    line_.remove_prefix(std::min(length + 2, line_.size()));
    if (name.size() > 2 && name.front() == '"' && name.back() == '"') {
      name = name.substr(1, name.size() - 2);
      expect_style(name.find_first_of("\"\\") == std::string_view::npos);
    } else {
      expect_style(can_start_plain(name) && name.back() != ' ' && !is_null(name));
    }
    catch_up();
    plain_string(name);
    json_ += ':';
  }

  void member_value(int column, int depth) {
    if (!line_.empty()) return scalar(column);
    next_line();
    if (indent_ > column || (indent_ == column && is_entry())) return collection(depth + 1);
    expect_style(indent_ != at_end);  // Its value may be on lines that we were not given.
    json_ += "null";
  }

  // `column` is that of the key or dash before it.
  void scalar(int column) {
    catch_up();
    if (line_ == "{}" || line_ == "[]") {
      json_ += line_;
      return next_line();
    }
    if (line_.front() == '|') return literal(column);
    if (line_.front() == '"' || line_.front() == '\'') return quoted(column);
    std::string_view text = line_;
    expect_style(can_start_plain(text) && text.back() != ' ');
    next_line();
    if (indent_ > column) {
      text_ = text;
      for (; indent_ > column; next_line()) {
        expect_style(!line_.empty() && line_.back() != ' ');
        text_.append(" ").append(line_);
      }
      text = text_;
    }
    if (is_null(text)) {
      json_ += "null";
    } else if (text == "true" || text == "false" || is_yaml_number(text)) {
      json_ += text;
    } else {
      plain_string(text);
    }
  }

  void plain_string(std::string_view text) {
    if (ordinary_prefix(text) == text.size()) {
      json_ += '"';
      json_ += text;
      json_ += '"';
      return;
    }
    expect_style(text.find(": ") == std::string_view::npos && text.find(" #") == std::string_view::npos &&
                 !text.ends_with(':'));
    string(text);
  }

  void string(std::string_view text) {
    bool is_ascii = true;
    for (const char c : text) {
      expect_style(static_cast<unsigned char>(c) >= ' ' || c == '\n');
      is_ascii = is_ascii && static_cast<unsigned char>(c) < 0x7f;
    }
    if (!is_ascii) return append_json_string(json_, text);
    json_ += '"';
    for (const char c : text) {
      if (c == '"' || c == '\\') json_ += '\\';
      c == '\n' ? json_ += "\\u000a" : json_ += c;
    }
    json_ += '"';
  }

  void quoted(int column) {
    const char quote = line_.front();
    text_.clear();
    line_.remove_prefix(1);
    while (true) {
      const std::size_t stop = quote == '"' ? std::min(line_.find('"'), line_.find('\\')) : line_.find('\'');
      text_ += line_.substr(0, stop);
      if (stop == std::string_view::npos) {
        expect_style(!line_.ends_with(' '));
        continue_quoted(column);
        text_ += ' ';
      } else if (line_[stop] == '\\' || line_.substr(stop).starts_with("''")) {
        unescape(stop, column);
      } else {
        expect_style(stop + 1 == line_.size());
        break;
      }
    }
    string(text_);
    next_line();
  }

  void continue_quoted(int column) {
    next_line();
    expect_style(indent_ > column && !line_.empty());
  }

  void unescape(std::size_t at, int column) {
    if (at + 1 == line_.size()) return continue_quoted(column);
    const char letter = line_[at + 1];
    expect_style(line_[at] == '\'' || letter == 'n' || letter == '"' || letter == '\\' || letter == ' ');
    text_ += letter == 'n' ? '\n' : letter;
    line_.remove_prefix(at + 2);
    expect_style(!line_.empty() || letter != ' ');
  }

  void literal(int column) {
    const bool strips = line_ == "|-";
    expect_style(strips || line_ == "|");
    next_line();
    const int margin = indent_;
    expect_style(margin > column && !line_.empty());
    text_.clear();
    for (; indent_ >= margin || (indent_ == 0 && line_.empty()); next_line()) {
      expect_style(indent_ == 0 || !line_.empty());
      text_.append(static_cast<std::size_t>(std::max(indent_ - margin, 0)), ' ').append(line_).append("\n");
    }
    expect_style(indent_ <= column);
    text_.resize(text_.find_last_not_of('\n') + (strips ? 1 : 2));
    string(text_);
  }

  std::string_view rest_;
  std::string_view line_;  // What is left of the current line, without its indentation.
  int indent_ = 0;
  std::size_t lines_ = 0;  // Before the current one.
  std::size_t lines_written_ = 0;
  std::string text_;
  std::string& json_;
};

}  // namespace

std::optional<RewrittenBlock> rewrite_block(std::string_view lines, std::string& json) try {
  return BlockRewriter(lines, json).rewrite();
} catch (const OtherStyle&) {
  return std::nullopt;
}

bool is_yaml_number(std::string_view text) {
  return !text.empty() && text.front() <= '9' && is_json_number(text) &&
         std::isfinite(std::strtod(std::string(text).c_str(), nullptr));
}

}  // namespace why
