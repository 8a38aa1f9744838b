#include "explain/model/text.h"
#include "plugin/render/phrases.h"
#include "plugin/render/text_parts.h"

namespace why {
namespace {

constexpr std::size_t most_obstacles = 12;
constexpr std::size_t most_drained_pods = 24;

struct PodFate {
  const Pod* pod = nullptr;
  std::string fate;
};

std::vector<const Pod*> pods_held_by(const Obstacle& obstacle) {
  return std::visit(Overloaded{
                        [](const BudgetExhausted& e) { return e.pods; },
                        [](const Refusal&) { return std::vector<const Pod*>(); },
                        [](const RecordedTrouble&) { return std::vector<const Pod*>(); },
                        [](const NotAdmitted&) { return std::vector<const Pod*>(); },
                        [](const auto& e) { return std::vector{e.pod}; },
                    },
                    obstacle);
}

std::string fate_in_drain(const Displacement& each) {
  std::string fate = "finds no node";
  if (!each.is_replaced) {
    fate = "is gone for good";
  } else if (each.runs_again()) {
    const Symbol node = each.new_node();
    fate = fmt::format("{} to {}", node == each.pod->spec.node_name ? "comes back" : "moves", node);
  }
  return each.cause == Disruption::preempted ? "is preempted, and " + fate : fate;
}

// The worst first: those that cannot leave, then those that do not run again.
std::vector<PodFate> fates_in(const Forecast& drain) {
  std::vector<PodFate> fates;
  std::set<ObjectRef> told;
  for (const Obstacle& obstacle : drain.obstacles) {
    for (const Pod* pod : pods_held_by(obstacle)) {
      if (told.insert(ref_to(*pod)).second) fates.push_back({pod, phrase_of(obstacle, drain.end).label});
    }
  }
  for (const bool runs_again : {false, true}) {
    for (const Displacement& each : drain.displaced) {
      if (each.runs_again() == runs_again && !told.contains(ref_to(*each.pod)))
        fates.push_back({each.pod, fate_in_drain(each)});
    }
  }
  return fates;
}

}  // namespace

void write_drained_pods(Page& page, const DrainReport& entry, bool wide) {
  std::set<std::string> told;
  for (const Obstacle& obstacle : entry.forecast.obstacles) {
    const Phrase phrase = phrase_of(obstacle, entry.forecast.end);
    const bool is_new = told.insert(phrase.label).second;
    const bool is_in_summary = told.size() == 1;
    if (is_new && !is_in_summary && told.size() <= most_obstacles && !std::holds_alternative<Refusal>(obstacle)) {
      page.write(fmt::format("Also, {}.", phrase.detail));
    }
  }

  page.gap();
  const std::vector<PodFate> fates = fates_in(entry.forecast);
  const std::size_t shown = wide ? fates.size() : std::min(fates.size(), most_drained_pods);
  for (const PodFate& each : std::span(fates).first(shown)) {
    page.write(fmt::format("{}: {}", full_name(each.pod->meta), each.fate), Page::Style::plain, "  ");
  }
  if (shown < fates.size())
    page.write(fmt::format("{} more with -o wide", fates.size() - shown), Page::Style::faint, "  ");
  if (entry.staying > 0) {
    page.write(
        fmt::format("{} {}", counted(entry.staying, "DaemonSet or static pod"), entry.staying == 1 ? "stays" : "stay"),
        Page::Style::faint, "  ");
  }
}

}  // namespace why
