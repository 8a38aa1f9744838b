#include "explain/fixes/ranking.h"

#include "explain/fixes/harm.h"

namespace why {
namespace {

std::multiset<FixKind> families_of(const std::vector<FixKind>& members) {
  std::multiset<FixKind> families;
  for (const FixKind kind : members) families.insert(family_of(kind));
  return families;
}

bool has(const Fix& fix, FixKind kind) { return std::ranges::count(fix.parts, kind, &FixPart::kind) > 0; }

// Proof only decides between fixes that do the same harm. Where the simulation shows the same harm for several, the one
// whose own change gives up least comes first.
auto rank_of(const Fix& fix) {
  const auto grows_a_pool = [](const Action& action) { return std::holds_alternative<ChangePool>(action); };
  const bool needs_nodes_made = !fix.new_nodes.empty() && std::ranges::none_of(fix.script, grows_a_pool);
  return std::tuple(fix.harm, fix.risk == Risk::high, !fix.proven(), cost_of(fix.parts).harm, needs_nodes_made,
                    fix.kinds.size(), -fix.fewest_ready.value_or(0), fix.risk, fix.new_nodes.size());
}

// Whether `wanted` has every kind that `fix` has: it is then a variant of that fix, or that fix with more on top.
bool covers_kinds(const std::vector<FixKind>& wanted, const Fix& fix) {
  return std::ranges::includes(families_of(wanted), families_of(fix.kinds));
}

// Whether a longer search might yet prove a variant of it.
bool is_unproven_by_chance(const Fix& fix) {
  return !fix.proven() && std::ranges::all_of(fix.caveats, [](const Caveat& caveat) {
    return caveat.kind == Caveat::Kind::slow_retry || caveat.kind == Caveat::Kind::untried_orders ||
           caveat.kind == Caveat::Kind::unseen;
  });
}

// Several changes, one of which gives something up, are no alternative to one change that keeps all that was meant.
bool is_outclassed(const std::vector<Fix>& fixes, std::size_t changes, Harm harm) {
  return changes > 1 && harm >= Harm::gives_up && std::ranges::any_of(fixes, [](const Fix& fix) {
           return fix.kinds.size() == 1 && fix.harm < Harm::gives_up && fix.risk == Risk::low &&
                  !is_unproven_by_chance(fix);
         });
}

}  // namespace

void rank(std::vector<Fix>& fixes) {
  // A taint that is meant for other work is tolerated only for want of anything better.
  const bool has_better =
      std::ranges::any_of(fixes, [](const Fix& fix) { return fix.proven() && fix.harm < Harm::gives_up; });
  // Nor is a request cut to what is free when it is known what was meant.
  const bool knows_the_request = std::ranges::any_of(fixes, [](const Fix& fix) {
    return fix.harm == Harm::typo && (has(fix, FixKind::correct_request) || has(fix, FixKind::correct_unit));
  });
  for (Fix& fix : fixes) {
    if (knows_the_request && has(fix, FixKind::lower_request)) fix.harm = Harm::discouraged;
    if (has_better && has(fix, FixKind::tolerate_reserved_nodes)) fix.harm = Harm::discouraged;
  }
  std::stable_sort(fixes.begin(), fixes.end(), [](const Fix& a, const Fix& b) { return rank_of(a) < rank_of(b); });

  std::vector<Fix> kept;
  for (Fix& fix : fixes) {
    const auto improves_on_it = [&](const Fix& other) {
      return covers_kinds(fix.kinds, other) && (other.proven() || !fix.proven() || !is_unproven_by_chance(other));
    };
    if (is_outclassed(kept, fix.kinds.size(), fix.harm)) continue;
    if (kept.size() < most_fixes_shown && std::ranges::none_of(kept, improves_on_it)) kept.push_back(std::move(fix));
  }
  fixes = std::move(kept);
}

bool could_make_the_list(const std::vector<Fix>& found, const std::vector<FixKind>& wanted, Harm harm,
                         std::size_t enough) {
  if (is_outclassed(found, wanted.size(), harm)) return false;
  std::size_t no_worse = 0;
  for (const Fix& fix : found) {
    if (fix.harm > harm) continue;
    const bool variants_are_no_better = !is_unproven_by_chance(fix) && wanted.size() == fix.kinds.size();
    if (covers_kinds(wanted, fix) && (fix.proven() || variants_are_no_better)) return false;
    no_worse += fix.proven() && (enough > 1 || fix.risk != Risk::high) ? 1 : 0;
  }
  // Combinations are for when single changes leave few alternatives.
  return no_worse < (wanted.size() == 1 ? enough : std::min<std::size_t>(enough, 3));
}

}  // namespace why
