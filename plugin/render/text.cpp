#include "plugin/render/text.h"

#include "explain/fixes/nearness.h"
#include "explain/model/text.h"
#include "explain/workloads/owners/ownership.h"
#include "plugin/render/node_table.h"
#include "plugin/render/notes.h"
#include "plugin/render/phrases.h"
#include "plugin/render/summaries.h"
#include "plugin/render/text_parts.h"

namespace why {
namespace {

using Style = Page::Style;

constexpr std::size_t screen_lines = 40;

// A sentence, with a space before it; empty if the pod's trouble is not with the nodes.
std::string nearest_node(const PodReport* held) {
  if (held == nullptr || !held->decision.blockers.empty()) return "";
  const std::vector<NodeGroup> groups = group_nodes(held->decision.nodes);
  if (groups.empty() || groups[0][0]->blockers.empty()) return "";
  return fmt::format(" The nearest node is {}: {}.", groups[0][0]->node->meta.name, labels_of(*groups[0][0], *held));
}

class TextWriter {
 public:
  TextWriter(const Report& report, const Origin& origin, const Terminal& terminal, bool wide)
      : report_(report), origin_(origin), page_(terminal), wide_(wide) {}

  std::string whole() {
    for (const Finding& finding : report_.findings) page_.write(summary_of(finding, report_));
    for (const LossReport& loss : report_.losses) {
      begin(summary_of(loss, report_), loss.stuck);
      for (const Casualty& each : loss.casualties)
        page_.write(fmt::format("{} {}/{}: {}", each.ref.str(), each.ready, each.desired, root_cause_of(each, loss)));
      remedies(loss.remedies, false, nullptr);
    }
    if (report_.is_survey && !wide_) {
      write_survey(page_, report_, origin_);
      return page_.text();
    }
    std::set<std::size_t> told;
    for (const WorkloadReport& entry : report_.workloads) told.insert(entry.pods.begin(), entry.pods.end());
    for (const DrainReport& entry : report_.drains) told.insert(entry.pods.begin(), entry.pods.end());
    for (std::size_t i = 0; i < report_.pods.size(); ++i) {
      if (!told.contains(i)) pod(report_.pods[i]);
    }
    for (const WorkloadReport& entry : report_.workloads) workload(entry);
    for (const DrainReport& entry : report_.drains) drain(entry);
    if (page_.text().empty())
      report_.is_survey ? write_survey(page_, report_, origin_) : page_.write("The file holds no pod and no workload.");
    return page_.text();
  }

 private:
  void begin(const std::string& headline, const Stuck& stuck) {
    page_.gap();
    start_ = page_.lines();
    page_.write(headline, style_of(stuck));
  }

  void recorded_message(const PodReport& entry, bool up_front) {
    if (entry.recorded == nullptr) return;
    const std::string why = likely_disagreement(entry, report_);
    if (why.empty() == up_front) return;
    if (why.empty()) {
      const bool is_ours_too = entry.decision.message == entry.recorded->message.view();
      return page_.write(
          fmt::format("The scheduler says{}: {}", is_ours_too ? " the same" : "", entry.recorded->message),
          is_ours_too ? Style::faint : Style::plain);
    }
    page_.gap();
    page_.write(fmt::format("The scheduler's last message is not the one we get. Likely reason: {}.", why),
                Style::warning);
    page_.write(entry.recorded->message, Style::plain, "  recorded: ");
    page_.write(entry.decision.message.value_or("no failure"), Style::plain, "  ours:     ");
  }

  // All that is said about a pod between the answer and the fixes.
  void evidence(const PodReport& entry, std::string_view title) {
    recorded_message(entry, true);
    for (std::size_t i = 1; i < entry.decision.blockers.size(); ++i) {
      const std::string detail = phrase_of(entry.decision.blockers[i].evidence, entry, nullptr).detail;
      const auto repeats = [&](const Blocker& earlier) {
        return phrase_of(earlier.evidence, entry, nullptr).detail == detail;
      };
      if (std::ranges::none_of(std::span(entry.decision.blockers).first(i), repeats))
        page_.write(fmt::format("Also, {}.", detail));
    }
    if (!report_.on_node.empty()) {
      write_one_node(page_, entry, report_.on_node);
    } else {
      wide_ ? write_all_nodes(page_, entry, title) : write_node_groups(page_, entry, title);
    }
    page_.gap();
    for (const std::string& note : notes_on(entry, report_)) page_.write(note);
    for (const std::string& note : preemption_notes(entry)) page_.write(note);
    recorded_message(entry, false);
  }

  void remedies(const Remedies& all, bool is_expected, const PodReport* held) {
    page_.gap();
    const auto settles_it = [](const Fix& each) { return each.proven() || each.harm == Harm::none; };
    if (is_expected && std::ranges::none_of(all.fixes, settles_it)) {
      page_.write("No fix could be proven." + nearest_node(report_.on_node.empty() ? held : nullptr), Style::warning);
    }
    const std::optional<std::size_t> last_line = wide_ ? std::nullopt : std::optional(start_ + screen_lines);
    write_remedies(page_, origin_, report_.cluster->observed_at, all, last_line);
  }

  void pod(const PodReport& entry) {
    begin(headline_of(entry), entry.stuck);
    page_.write(summary_of(entry));
    evidence(entry, "");
    const bool wants_a_node = entry.stuck == true && entry.verdict != PodReport::Verdict::starting &&
                              entry.verdict != PodReport::Verdict::fits;
    remedies(entry.remedies, wants_a_node, &entry);
  }

  void held_pods(const std::vector<std::size_t>& positions) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const PodReport& entry = report_.pods[positions[i]];
      if (i > 0) {
        page_.gap();
        if (i >= 4 && !wide_)
          return page_.write(fmt::format("{} more with -o wide.", positions.size() - i), Style::faint);
        page_.write(headline_of(entry) + " " + summary_of(entry));
      }
      if (i > 0 && !wide_ && !entry.is_named) continue;
      std::string who = entry.subject == PodReport::Subject::new_pod ? "the next pod" : entry.pod->meta.name.str();
      if (entry.subject == PodReport::Subject::replacement) who = "the replacement of " + who;
      evidence(entry, fmt::format(", for {}{}", who,
                                  entry.count > 1 ? fmt::format(" and {} more like it", entry.count - 1) : ""));
    }
  }

  void workload(const WorkloadReport& entry) {
    const auto named =
        std::ranges::find_if(entry.pods, [&](std::size_t position) { return report_.pods[position].is_named; });
    if (named != entry.pods.end()) {
      begin(headline_of(report_.pods[*named]), report_.pods[*named].stuck);
      page_.write(headline_of(entry));
    } else {
      begin(headline_of(entry), entry.stuck);
    }
    page_.write(summary_of(entry, report_));
    std::set<std::string> told;
    for (const Obstacle& obstacle : entry.forecast.obstacles) {
      const Phrase phrase = phrase_of(obstacle, entry.forecast.end);
      const bool has_own_entry = std::ranges::any_of(
          entry.pods, [&](std::size_t position) { return root_cause_of(report_.pods[position]) == phrase.label; });
      const bool is_summary = entry.pods.empty() && &obstacle == entry.forecast.obstacles.data();
      if (told.insert(phrase.label).second && !has_own_entry && !is_summary)
        page_.write(fmt::format("Also, {}.", phrase.detail));
    }
    held_pods(entry.pods);
    remedies(entry.remedies, entry.stuck == true, entry.pods.empty() ? nullptr : &report_.pods[entry.pods[0]]);
  }

  void drain(const DrainReport& entry) {
    begin(summary_of(entry, report_), entry.stuck);
    write_drained_pods(page_, entry, wide_);
    held_pods(entry.pods);
    remedies(entry.remedies, entry.stuck == true, entry.pods.empty() ? nullptr : &report_.pods[entry.pods[0]]);
  }

  const Report& report_;
  const Origin& origin_;
  Page page_;
  bool wide_;
  std::size_t start_ = 0;  // The line at which the present entry began.
};

}  // namespace

std::string render_text(const Report& report, const Origin& origin, const Terminal& terminal, bool wide) {
  return TextWriter(report, origin, terminal, wide).whole();
}

}  // namespace why
