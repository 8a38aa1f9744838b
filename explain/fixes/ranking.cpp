#include "explain/fixes/ranking.h"

namespace why {
namespace {

auto rank_of(const Fix& fix) {
  return std::tuple(fix.harm, !fix.new_nodes.empty(), fix.parts.size(), -fix.fewest_ready.value_or(0), fix.risk,
                    fix.new_nodes.size());
}

// Whether `parts` has every kind that `fix` has: it is then a variant of that fix, or that fix with more on top.
bool covers_kinds(std::vector<std::string> parts, const Fix& fix) {
  std::vector<std::string> own = fix.parts;
  std::sort(parts.begin(), parts.end());
  std::sort(own.begin(), own.end());
  return std::includes(parts.begin(), parts.end(), own.begin(), own.end());
}

}  // namespace

void rank(std::vector<Solution>& solutions) {
  std::stable_sort(solutions.begin(), solutions.end(), [](const Solution& a, const Solution& b) {
    return std::pair(!a.fix.proven, rank_of(a.fix)) < std::pair(!b.fix.proven, rank_of(b.fix));
  });
  std::vector<Solution> kept;
  for (Solution& solution : solutions) {
    const auto improves_on_it = [&](const Solution& other) { return covers_kinds(solution.fix.parts, other.fix); };
    if (std::ranges::none_of(kept, improves_on_it)) kept.push_back(std::move(solution));
  }
  // A cure that no command can bring, such as repairing a node, follows the best proven fix if it does less harm.
  const auto unproven = std::ranges::find_if(kept, [](const Solution& each) { return !each.fix.proven; });
  if (unproven != kept.end() && unproven != kept.begin() && unproven->fix.harm < kept[1].fix.harm) {
    std::rotate(kept.begin() + 1, unproven, unproven + 1);
  }
  if (kept.size() > most_fixes_shown) kept.erase(kept.begin() + most_fixes_shown, kept.end());
  solutions = std::move(kept);
}

bool could_make_the_list(const std::vector<Solution>& found, const std::vector<Proposal>& parts, Harm harm,
                         std::size_t enough) {
  std::vector<std::string> wanted;
  wanted.reserve(parts.size());
  for (const Proposal& part : parts) wanted.push_back(part.kind);
  std::size_t no_worse = 0;
  for (const Solution& solution : found) {
    const Fix& fix = solution.fix;
    if (fix.harm > harm) continue;
    // Where a change is unproven by its nature, so would its variants be.
    const bool variants_are_no_better =
        !solution.trial.plan.unproven_because.empty() && wanted.size() == fix.parts.size();
    if (covers_kinds(wanted, fix) && (fix.proven || variants_are_no_better)) return false;
    no_worse += fix.proven ? 1 : 0;
  }
  // Combinations are for when single changes leave few alternatives.
  return no_worse < (parts.size() == 1 ? enough : std::min<std::size_t>(enough, 3));
}

}  // namespace why
