#include "plugin/decode/log_filter.h"

#include <algorithm>

#include "plugin/os/strings.h"

namespace why {
namespace {

constexpr std::string_view log_start = "==== START logs for ";
constexpr std::string_view log_end = "==== END logs for ";
constexpr std::string_view closing_line = "Cluster info dumped to ";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t longest_marker = 1024;

class LogFilter {
 public:
  LogFilter(ByteSource source, bool& stops_within_log)
      : source_(std::move(source)), stops_within_log_(&stops_within_log) {}

  std::string_view operator()() {
    kept_.clear();
    while (kept_.empty() && !ended_) {
      const std::string_view piece = source_();
      ended_ = piece.empty();
      unread_ += piece;
      filter();
    }
    *stops_within_log_ = ended_ && !awaited_end_.empty();
    return kept_;
  }

 private:
  // Works through whole lines; a short last line waits, since it may be the beginning of a marker.
  void filter() {
    const std::size_t whole_lines = unread_.rfind('\n') + 1;
    std::size_t ready = ended_ ? unread_.size() : whole_lines;
    if (unread_.size() - ready > 2 * longest_marker && unread_.find(log_end, ready) == std::string::npos) {
      ready = unread_.size() - longest_marker;
    }
    std::string_view text = std::string_view(unread_).substr(0, ready);
    while (!text.empty()) awaited_end_.empty() ? keep_data(text) : drop_log(text);
    if (ready != 0) at_line_start_ = unread_[ready - 1] == '\n';
    unread_.erase(0, ready);
    if (unread_.size() > 4 * longest_marker) {  // An end marker within a line without end.
      std::string_view rest = unread_;
      awaited_end_.empty() ? keep_data(rest) : drop_log(rest);
      unread_.erase(0, unread_.size() - rest.size());
    }
  }

  std::size_t find_at_line_start(std::string_view text, std::string_view wanted) const {
    std::size_t at = text.find(wanted);
    while (at != std::string_view::npos && !(at == 0 ? at_line_start_ : text[at - 1] == '\n'))
      at = text.find(wanted, at + 1);
    return at;
  }

  void keep_data(std::string_view& text) {
    const std::size_t log = std::min(find_at_line_start(text, log_start), text.size());
    const std::size_t marker = std::min(find_at_line_start(text.substr(0, log), closing_line), log);
    std::string_view data = text.substr(0, marker);
    for (std::size_t at = 0; (at = find_at_line_start(data, byte_order_mark)) != std::string_view::npos;) {
      kept_ += data.substr(0, at);
      data.remove_prefix(at + byte_order_mark.size());
    }
    kept_ += data;
    text.remove_prefix(marker);
    if (text.empty()) return;
    const std::string_view line = cut(text, '\n').first;
    if (marker == log)
      awaited_end_ = std::string(log_end).append(trim(line.substr(log_start.size(), longest_marker / 2)));
    text.remove_prefix(line.size());
  }

  // The end marker is in mid-line if the log lacks a last line break.
  void drop_log(std::string_view& text) {
    const std::size_t marker = text.find(awaited_end_);
    const std::string_view log = text.substr(0, marker);
    kept_.append(static_cast<std::size_t>(std::count(log.begin(), log.end(), '\n')), '\n');
    text.remove_prefix(log.size());
    if (marker == std::string_view::npos) return;
    text.remove_prefix(awaited_end_.size());
    awaited_end_.clear();
  }

  ByteSource source_;
  bool* stops_within_log_;
  std::string unread_;
  std::string kept_;
  std::string awaited_end_;  // Not empty within a log.
  bool at_line_start_ = true;
  bool ended_ = false;
};

}  // namespace

ByteSource without_logs(ByteSource text, bool& stops_within_log) {
  return LogFilter(std::move(text), stops_within_log);
}

}  // namespace why
