#include "plugin/render/text.h"

#include "explain/controllers/ownership.h"
#include "explain/fixes/nearness.h"
#include "explain/model/text.h"
#include "plugin/render/node_table.h"
#include "plugin/render/notes.h"
#include "plugin/render/phrases.h"
#include "plugin/render/summaries.h"
#include "plugin/render/text_parts.h"

namespace why {
namespace {

using Style = Page::Style;

constexpr std::size_t screen_lines = 40;  // Past these, only the first two fixes are spelled out.
constexpr std::size_t most_rows = 12;

class TextWriter {
 public:
  TextWriter(const Report& report, const Origin& origin, const Terminal& terminal, bool wide)
      : report_(report), origin_(origin), page_(terminal), wide_(wide) {}

  std::string whole() {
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

  void no_proven_fix(const PodReport* held) {
    page_.write("No fix could be proven.", Style::warning);
    const std::vector<NodeGroup> groups =
        held != nullptr ? group_nodes(held->decision.nodes) : std::vector<NodeGroup>();
    if (groups.empty() || groups[0][0]->blockers.empty() || !held->decision.blockers.empty() ||
        !report_.on_node.empty())
      return;
    page_.write(
        fmt::format("The nearest node is {}: {}.", groups[0][0]->node->meta.name, labels_of(*groups[0][0], *held)));
  }

  void remedies(const Remedies& all, bool is_expected, const PodReport* held) {
    page_.gap();
    if (is_expected &&
        std::ranges::none_of(all.fixes, [](const Fix& each) { return each.proven || each.harm == Harm::none; }))
      no_proven_fix(held);
    const bool has_advice = !all.fixes.empty() && all.fixes.back().kind == "advice";
    if (has_advice) page_.write(fmt::format("Advice, not simulated: {}.", all.fixes.back().summary), Style::bold);
    if (all.fixes.size() > (has_advice ? 1U : 0U)) {
      const Time now = report_.cluster->observed_at;
      page_.write(fmt::format("Fixes, simulated{}{}:", now.is_set() ? " on the cluster as of " + now.str() : "",
                              origin_.context.empty() ? "" : fmt::format(" (context {})", origin_.context)));
    }
    for (std::size_t i = 0; i < all.fixes.size() && all.fixes[i].kind != "advice"; ++i) {
      if (i >= 2 && !wide_ && page_.lines() - start_ + 4 > screen_lines) {
        page_.write(fmt::format("{} more with -o wide.", all.fixes.size() - i), Style::faint);
        break;
      }
      write_fix(page_, origin_, all.fixes[i], fmt::format("{}. ", i + 1));
    }
    if (!all.wont_help.empty()) page_.write(fmt::format("Will not help: {}.", fmt::join(all.wont_help, "; ")));
    if (all.truncated) page_.write("The search stopped at its limit of work, so other fixes may exist.", Style::faint);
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
    const Forecast& outlook = entry.forecast;
    begin(summary_of(entry, report_), entry.stuck);
    std::vector<std::pair<std::string, std::string>> rows;
    std::set<std::string> told;
    for (const Obstacle& obstacle : outlook.obstacles) {
      const Phrase phrase = phrase_of(obstacle, outlook.end);
      const bool is_new = told.insert(phrase.label).second;
      if (is_new && told.size() > 1 && told.size() <= most_rows && phrase.kind != "refusal")
        page_.write(fmt::format("Also, {}.", phrase.detail));
      for (const auto& [name, fact] : phrase.facts) {
        if (name == "pod") rows.emplace_back(std::get<std::string>(fact), phrase.label);
        for (const std::string& pod :
             name == "pods" ? std::get<std::vector<std::string>>(fact) : std::vector<std::string>())
          rows.emplace_back(pod, phrase.label);
      }
    }
    for (const bool placed : {false, true}) {
      for (const Displacement& each : outlook.displaced) {
        const bool is_listed =
            std::ranges::any_of(rows, [&](const auto& row) { return row.first == full_name(each.pod->meta); });
        if (is_listed || placed != (each.replacement != nullptr && each.replacement->is_bound())) continue;
        std::string fate = placed ? fmt::format("moves to {}", each.replacement->spec.node_name) : "finds no node";
        if (!each.is_replaced) fate = "is gone for good";
        if (each.cause == Displacement::Cause::preempted) fate = "is preempted, and " + fate;
        rows.emplace_back(full_name(each.pod->meta), fate);
      }
    }
    page_.gap();
    for (std::size_t i = 0; i < rows.size() && (wide_ || i < 2 * most_rows); ++i)
      page_.write(rows[i].first + " " + rows[i].second, Style::plain, "  ");
    if (!wide_ && rows.size() > 2 * most_rows)
      page_.write(fmt::format("{} more with -o wide", rows.size() - 2 * most_rows), Style::faint, "  ");
    if (entry.staying > 0)
      page_.write(fmt::format("{} {}", counted(entry.staying, "DaemonSet or static pod"),
                              entry.staying == 1 ? "stays" : "stay"),
                  Style::faint, "  ");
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
