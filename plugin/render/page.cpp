#include "plugin/render/page.h"

#include <array>

#include "explain/model/text.h"
#include "plugin/render/commands.h"

namespace why {
namespace {

// The bytes of `text` that fit in `columns`. East Asian scripts and emoji take two columns.
std::size_t bytes_within(std::string_view text, std::size_t columns) {
  std::size_t bytes = 0;
  for (std::size_t used = 0; bytes < text.size();) {
    const Character next = first_character(text.substr(bytes));
    used += next.code >= 0x2e80 ? 2 : 1;
    if (used > columns) break;
    bytes += next.length;
  }
  return bytes;
}

}  // namespace

std::string visible(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = first_character(text);
    const auto code = static_cast<std::uint32_t>(next.code);
    if (next.valid && !next.is_control()) {
      shown += text.substr(0, next.length);
    } else if (code == '\n') {
      shown += "\\n";
    } else {
      shown += next.length == 1 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(next.length);
  }
  return shown;
}

void Page::line(std::string_view lead, std::string_view text, Style style) {
  static constexpr auto codes = std::to_array<std::string_view>({"", "1", "2", "1;32", "1;31", "33", "36"});
  if (std::exchange(wants_gap_, false)) {
    text_ += '\n';
    ++lines_;
  }
  const bool is_styled = terminal_.colour && style != Style::plain;
  text_ += is_styled ? fmt::format("{}\x1b[{}m{}\x1b[0m\n", lead, codes.at(static_cast<std::size_t>(style)), text)
                     : fmt::format("{}{}\n", lead, text);
  ++lines_;
}

void Page::write(std::string_view text, Style style, std::string_view lead) {
  const std::string shown = visible(text);
  std::string prefix = visible(lead);
  const std::size_t room =
      terminal_.width == 0 ? shown.size() * 2 : std::max(terminal_.width, prefix.size() + 8) - prefix.size();
  for (std::string_view rest = shown; !rest.empty(); prefix.assign(prefix.size(), ' ')) {
    std::size_t length = bytes_within(rest, room);
    const std::size_t space = length < rest.size() ? rest.rfind(' ', length) : std::string_view::npos;
    if (space != std::string_view::npos && space > 0) length = space;
    std::string_view piece = rest.substr(0, length);
    while (piece.ends_with(' ')) piece.remove_suffix(1);
    line(prefix, piece, style);
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', length)));
  }
}

void Page::command(std::string_view text, std::size_t indent) {
  const std::string lead(indent, ' ');
  if (text.starts_with("# ")) {
    const std::size_t start = text_.size();
    write(text.substr(2), Style::command, lead + "# ");
    // Every line of a comment must be one.
    for (std::size_t at = text_.find('\n', start + 1); at + 1 < text_.size(); at = text_.find('\n', at + 1))
      text_[at + 1 + indent] = '#';
    return;
  }
  const std::size_t room = terminal_.width == 0 ? 0 : std::max(terminal_.width, indent + 20) - indent;
  for (const std::string& piece : folded_command(visible(text), room)) line(lead, piece, Style::command);
}

void Page::gap() { wants_gap_ = !text_.empty(); }

}  // namespace why
