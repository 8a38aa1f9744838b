#include "plugin/cli/label_selector.h"

#include <cctype>

#include "plugin/os/strings.h"
#include "plugin/os/user_error.h"

namespace why {
namespace {

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : rest_(trim(text)) {}

  LabelSelector parse() {
    LabelSelector selector;
    if (rest_.empty()) return selector;
    do {
      selector.match_expressions.push_back(requirement());
    } while (take(","));
    if (!rest_.empty()) fail("a comma");
    return selector;
  }

 private:
  Requirement requirement() {
    const bool negated = take("!");
    const Symbol key = word("-_./");
    if (key.empty()) fail("a label's name");
    if (negated) return {key, "DoesNotExist"};
    if (rest_.empty() || rest_.starts_with(',')) return {key, "Exists"};
    if (take("!=")) return {key, "NotIn", {word()}};
    if (take("==") || take("=")) return {key, "In", {word()}};
    if (take(">")) return {key, "Gt", {number()}};
    if (take("<")) return {key, "Lt", {number()}};
    if (take("notin")) return {key, "NotIn", value_set()};
    if (take("in")) return {key, "In", value_set()};
    fail("=, !=, in or notin");
  }

  std::vector<Symbol> value_set() {
    if (!take("(")) fail("'('");
    std::vector<Symbol> values;
    do {
      values.push_back(word());
    } while (take(","));
    if (!take(")")) fail("')'");
    return values;
  }

  Symbol number() {
    const Symbol digits = word();
    if (!whole_number(digits)) fail("an integer");
    return digits;
  }

  // May be empty, as a label's value may.
  Symbol word(std::string_view punctuation = "-_.") {
    std::size_t size = 0;
    while (size < rest_.size() && (std::isalnum(static_cast<unsigned char>(rest_[size])) != 0 ||
                                   punctuation.find(rest_[size]) != std::string_view::npos)) {
      ++size;
    }
    const Symbol taken = rest_.substr(0, size);
    rest_ = trim(rest_.substr(size));
    return taken;
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_ = trim(rest_.substr(token.size()));
    return true;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw UsageError(rest_.empty() ? fmt::format("expected {} at the end", expected)
                                   : fmt::format("expected {} at \"{}\"", expected, sanitized(rest_, 40)),
                     "write it as app=api, tier!=cache, 'env in (a,b)' or '!canary', with commas between");
  }

  std::string_view rest_;
};

}  // namespace

LabelSelector parse_label_selector(std::string_view text) { return SelectorParser(text).parse(); }

}  // namespace why
