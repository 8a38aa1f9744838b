#include "plugin/decode/block_yaml.h"

#include <cctype>
#include <tuple>
#include <utility>

#include "plugin/decode/block_rewriter.h"
#include "plugin/decode/limits.h"

namespace why {
namespace {

bool starts_entry(std::string_view line) { return line.starts_with("- ") || line.starts_with("-\n"); }

// After anything else, such as a comment, the lines before may go on.
bool starts_part(char first) {
  return first == '-' || first == '"' || std::isalpha(static_cast<unsigned char>(first)) != 0;
}

// Cuts the text into parts, each of which starts in the first column: a member of a document, or an item of its list.
// A part is written whole or not at all, so that yaml-cpp can take over between any two.
class BlockReader {
 public:
  BlockReader(ByteSource source, const std::function<void(std::string_view)>& write)
      : source_(std::move(source)), write_(write) {}

  std::optional<OtherYaml> read() {
    while (true) {
      const std::optional<std::string_view> part = next_part();
      if (part && part->empty()) break;
      const std::size_t written = json_.size();
      if (!part || !rewrite(*part)) {
        json_.resize(written);
        return hand_over();
      }
      start_ += part->size();
      if (json_.size() >= std::size_t{256} * 1024) flush();
    }
    close_document();
    flush();
    return std::nullopt;
  }

 private:
  enum class Place { between_documents, in_map, in_list_of_map };

  // Empty at the end; nothing if it is too long.
  std::optional<std::string_view> next_part() {
    for (std::size_t searched = 0;;) {
      const std::string_view text = std::string_view(text_).substr(start_);
      for (std::size_t at = text.find('\n', searched); at != std::string_view::npos && at + 2 < text.size();
           at = text.find('\n', searched = at + 1)) {
        if (starts_part(text[at + 1]) && !text.substr(0, at).ends_with(':')) return text.substr(0, at + 1);
      }
      if (has_ended_) return text;
      if (text.size() > limits::yaml_lookahead_bytes) return std::nullopt;
      text_.erase(0, std::exchange(start_, 0));
      const std::string_view piece = source_();
      has_ended_ = piece.empty();
      if (has_ended_ && !text_.empty() && !text_.ends_with('\n')) return std::nullopt;
      text_ += piece;
    }
  }

  bool rewrite(std::string_view part) {
    if (part == "---\n") {
      close_document();
      json_ += '\n';
      ++lines_;
      return true;
    }
    const bool is_item = starts_entry(part);
    if (is_item && place_ != Place::in_list_of_map) return false;
    json_ += is_item ? "," : place_ == Place::between_documents ? "{" : place_ == Place::in_map ? "," : "],";
    const std::optional<RewrittenBlock> block = rewrite_block(part, json_);
    if (!block) return false;
    place_ = is_item || block->leaves_list_open ? Place::in_list_of_map : Place::in_map;
    lines_ += block->lines;
    return true;
  }

  void close_document() {
    if (place_ != Place::between_documents) json_ += place_ == Place::in_map ? "} " : "]} ";
    place_ = Place::between_documents;
  }

  void flush() {
    write_(json_);
    json_.clear();
  }

  OtherYaml hand_over() {
    flush();
    OtherYaml other{.lines_before = lines_};
    std::string lead;
    if (place_ == Place::in_map)
      std::tie(lead, other.lead_json, other.lead_lines) = std::tuple("x: []\n", R"({"x":[])", 1);
    if (place_ == Place::in_list_of_map)
      std::tie(lead, other.lead_json, other.lead_lines) = std::tuple("x:\n- []\n", R"({"x":[[])", 2);
    other.text = prepend(lead + text_.substr(start_), has_ended_ ? memory_source("") : std::move(source_));
    return other;
  }

  ByteSource source_;
  const std::function<void(std::string_view)>& write_;
  std::string text_;
  std::size_t start_ = 0;  // Of the next part.
  bool has_ended_ = false;
  std::string json_;
  Place place_ = Place::between_documents;
  std::size_t lines_ = 0;
};

}  // namespace

std::optional<OtherYaml> block_yaml_to_json(ByteSource yaml, const std::function<void(std::string_view)>& write) {
  return BlockReader(std::move(yaml), write).read();
}

}  // namespace why
