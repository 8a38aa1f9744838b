#pragma once

#include <string>
#include <string_view>

namespace why {

struct Terminal {
  std::size_t width = 0;  // 0 if lines are not to be wrapped.
  bool colour = false;
};

// `text` with control characters, and bytes that are not UTF-8, spelled out.
std::string visible(std::string_view text);

// Text for people. All that is written is made visible first, so nothing from a cluster can steer the terminal.
class Page {
 public:
  enum class Style { plain, bold, faint, good, bad, warning, command };

  explicit Page(const Terminal& terminal) : terminal_(terminal) {}

  // Wraps `text` at spaces. `lead` starts the first line, and the others are indented as far.
  void write(std::string_view text, Style style = Style::plain, std::string_view lead = "");
  // Folded only where a shell reads it the same.
  void command(std::string_view text, std::size_t indent);
  // One empty line, but never two, nor one at the start.
  void gap();

  std::size_t width() const { return terminal_.width; }
  std::size_t lines() const { return lines_; }
  const std::string& text() const { return text_; }

 private:
  void line(std::string_view lead, std::string_view text, Style style);

  Terminal terminal_;
  std::string text_;
  std::size_t lines_ = 0;
  bool wants_gap_ = false;
};

}  // namespace why
