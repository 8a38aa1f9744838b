#include "explain/model/text.h"
#include "plugin/render/phrases.h"
#include "plugin/render/summaries.h"
#include "plugin/render/text_parts.h"

namespace why {
namespace {

// One thing that is stuck, in a survey.
struct Item {
  std::string name;
  std::string summary;
  std::int64_t pods = 0;
  const Remedies* remedies = nullptr;
};

std::map<std::string, std::vector<Item>> items_by_cause(const Report& report) {
  std::map<std::string, std::vector<Item>> causes;
  std::set<std::size_t> told;
  const auto name_of_object = [&](const ObjectRef& ref) {
    return report.ns.empty() ? fmt::format("{} in {}", ref.str(), ref.ns) : ref.str();
  };
  for (const WorkloadReport& entry : report.workloads) {
    Item item{name_of_object(entry.ref), summary_of(entry, report), report.count_of(entry.pods), &entry.remedies};
    told.insert(entry.pods.begin(), entry.pods.end());
    const std::vector<Obstacle>& obstacles = entry.forecast.obstacles;
    const std::string cause = obstacles.empty() ? "cannot tell" : phrase_of(obstacles[0], entry.forecast.end).label;
    causes[entry.pods.empty() ? cause : root_cause_of(report.pods[entry.pods[0]])].push_back(item);
  }
  for (std::size_t i = 0; i < report.pods.size(); ++i) {
    const PodReport& entry = report.pods[i];
    if (!told.contains(i))
      causes[root_cause_of(entry)].push_back(
          {name_of_object(ref_to(*entry.pod)), summary_of(entry), entry.count, &entry.remedies});
  }
  return causes;
}

}  // namespace

void write_survey(Page& page, const Report& report, const Origin& origin) {
  const auto begin = [&](const std::string& headline) { page.write(headline, style_of(report.stuck())); };
  const std::string scope = report.ns.empty() ? "the cluster" : fmt::format("namespace {}", report.ns);
  const std::map<std::string, std::vector<Item>> by_cause = items_by_cause(report);
  if (by_cause.empty()) {
    return begin(report.is_incomplete
                     ? fmt::format("Nothing that was read is stuck, but not every pod of {} was read.", scope)
                     : fmt::format("Nothing is stuck in {}.", scope));
  }
  std::vector<std::tuple<int, std::string, std::vector<Item>>> causes;
  int total = 0;
  for (auto [cause, items] : by_cause) {
    int pods = 0;
    for (const Item& item : items) pods += static_cast<int>(std::max<std::int64_t>(item.pods, 1));
    std::stable_sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.pods > b.pods; });
    causes.emplace_back(pods, cause, std::move(items));
    total += pods;
  }
  std::stable_sort(causes.begin(), causes.end(),
                   [](const auto& a, const auto& b) { return std::get<0>(a) > std::get<0>(b); });
  begin(fmt::format("{} {} in {}, for {}.", counted(total, "pod"), total == 1 ? "is held up" : "are held up", scope,
                    counted(std::ssize(causes), "reason")));
  for (const auto& [pods, cause, items] : causes) {
    page.gap();
    page.write(fmt::format("{}: {}", counted(pods, "pod"), cause), Page::Style::bold);
    std::vector<std::string> others;
    for (const Item& item : items) {
      const std::string name = item.pods > 1 ? fmt::format("{} ({} pods)", item.name, item.pods) : item.name;
      if (&item - items.data() >= 3) {
        others.push_back(name);
        continue;
      }
      page.write(fmt::format("{}: {}", name, item.summary), Page::Style::plain, "  ");
      if (!item.remedies->fixes.empty()) {
        write_fix(page, origin, item.remedies->fixes[0], "    Fix: ");
      } else if (item.remedies->truncated) {
        page.write("Name it for a full search for fixes.", Page::Style::faint, "    ");
      }
    }
    if (!others.empty()) page.write("Likewise: " + some_of(others, 12), Page::Style::plain, "  ");
  }
  page.gap();
  page.write("For the nodes and the other fixes, name one of them, or add -o wide.", Page::Style::faint);
}

}  // namespace why
