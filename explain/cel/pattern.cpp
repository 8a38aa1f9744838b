#include "explain/cel/pattern.h"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <functional>
#include <vector>

#include "explain/cel/expression.h"

namespace why::cel {
namespace {

using CharacterSet = std::bitset<128>;
using Offsets = std::bitset<128>;
// Takes the offsets in the text at which a part of the pattern may start, and gives those at which it may end.
using Matcher = std::function<Offsets(Offsets)>;

struct BeyondUs : std::exception {};

CharacterSet characters(char first, char last) {
  CharacterSet set;
  for (auto c = static_cast<unsigned char>(first); c <= static_cast<unsigned char>(last); ++c) set.set(c);
  return set;
}

CharacterSet character(char c) { return characters(c, c); }

class Pattern {
 public:
  Pattern(std::string_view pattern, std::string_view text) : rest_(pattern), text_(text) {}

  bool occurs() {
    ignore_case_ = accept("(?i)");
    const Matcher whole = alternatives(0);
    if (!rest_.empty()) throw BeyondUs();
    return whole(~Offsets() >> (Offsets().size() - 1 - text_.size())).any();
  }

 private:
  bool accept(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  char take() {
    if (rest_.empty()) throw BeyondUs();
    const char first = rest_[0];
    rest_.remove_prefix(1);
    return first;
  }

  int number() {
    int value = 0;
    const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (problem != std::errc{} || value < 0 || value > 1000) throw BeyondUs();
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  Matcher alternatives(int depth) {
    if (depth > deepest_nesting) throw BeyondUs();
    std::vector<std::vector<Matcher>> branches(1);
    while (!rest_.empty() && rest_[0] != ')') {
      if (accept("|")) {
        branches.emplace_back();
      } else {
        branches.back().push_back(repeated(atom(depth)));
      }
    }
    return [this, branches = std::move(branches)](Offsets starts) {
      Offsets ends;
      for (const std::vector<Matcher>& branch : branches) {
        Offsets reached = starts;
        for (const Matcher& part : branch) reached = part(reached);
        ends |= reached;
        if ((steps_left_ -= 1 + std::ssize(branch)) < 0) throw BeyondUs();
      }
      return ends;
    };
  }

  Matcher repeated(Matcher once) {
    constexpr int unbounded = 2000;
    int least = 0;
    int most = unbounded;
    if (accept("+")) {
      least = 1;
    } else if (accept("?")) {
      most = 1;
    } else if (accept("{")) {
      least = number();
      most = !accept(",") ? least : rest_.starts_with('}') ? unbounded : number();
      if (!accept("}") || most < least) throw BeyondUs();
    } else if (!accept("*")) {
      return once;
    }
    accept("?");  // Laziness changes where a match ends, not whether there is one.
    return [once = std::move(once), least, most](Offsets ends) {
      for (int count = 0; count < least && ends.any(); ++count) ends = once(ends);
      Offsets fresh = ends;
      for (int count = least; count < most && fresh.any(); ++count) {
        fresh = once(fresh) & ~ends;
        ends |= fresh;
      }
      return ends;
    };
  }

  Matcher atom(int depth) {
    if (accept("(?:") || accept("(")) {
      Matcher group = alternatives(depth + 1);
      if (!accept(")")) throw BeyondUs();
      return group;
    }
    if (accept("^")) return [](Offsets starts) { return starts & Offsets(1); };
    if (accept("$")) return [end = text_.size()](Offsets starts) { return starts & (Offsets(1) << end); };
    if (rest_.find_first_of("*+?{") == 0) throw BeyondUs();
    const CharacterSet wanted = accept(".") ? ~character('\n') : accept("[") ? bracketed() : in_either_case(member());
    Offsets present;
    for (std::size_t i = 0; i < text_.size(); ++i) present[i] = wanted[static_cast<unsigned char>(text_[i])];
    return [present](Offsets starts) { return (starts & present) << 1; };
  }

  CharacterSet bracketed() {
    const bool negated = accept("^");
    CharacterSet set;
    do {
      if (rest_.starts_with("[:")) throw BeyondUs();
      if (rest_.size() > 2 && rest_[0] != '\\' && rest_[1] == '-' && rest_[2] != ']') {
        if (rest_[2] == '\\' || rest_[2] < rest_[0]) throw BeyondUs();
        set |= characters(rest_[0], rest_[2]);
        rest_.remove_prefix(3);
      } else {
        const bool escaped = rest_.starts_with('\\');
        set |= member();
        if (escaped && rest_.starts_with('-') && !rest_.starts_with("-]")) throw BeyondUs();
      }
    } while (!accept("]"));
    return negated ? ~in_either_case(set) : in_either_case(set);
  }

  // One character, or one escape.
  CharacterSet member() {
    if (!accept("\\")) return character(take());
    const char letter = take();
    const CharacterSet digits = characters('0', '9');
    const CharacterSet word = digits | characters('a', 'z') | characters('A', 'Z') | character('_');
    const CharacterSet space = characters('\t', '\n') | characters('\f', '\r') | character(' ');
    switch (letter) {
      case 'd': return digits;
      case 'D': return ~digits;
      case 'w': return word;
      case 'W': return ~word;
      case 's': return space;
      case 'S': return ~space;
      default:
        if ((word & character(letter)).any()) throw BeyondUs();
        return character(letter);
    }
  }

  CharacterSet in_either_case(CharacterSet set) const {
    constexpr int shift = 'a' - 'A';
    return ignore_case_ ? set | (set & characters('A', 'Z')) << shift | (set & characters('a', 'z')) >> shift : set;
  }

  std::string_view rest_;
  std::string_view text_;
  bool ignore_case_ = false;
  std::int64_t steps_left_ = most_steps;
};

}  // namespace

std::optional<bool> pattern_occurs_in(std::string_view pattern, std::string_view text) {
  const auto is_ascii = [](unsigned char byte) { return byte < 128; };
  if (text.size() >= Offsets().size() || !std::ranges::all_of(text, is_ascii) ||
      !std::ranges::all_of(pattern, is_ascii)) {
    return std::nullopt;
  }
  try {
    return Pattern(pattern, text).occurs();
  } catch (const BeyondUs&) {
    return std::nullopt;
  }
}

}  // namespace why::cel
