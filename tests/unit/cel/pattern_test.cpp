#include "explain/cel/pattern.h"

#include <rapidcheck/catch.h>
#include <catch2/catch.hpp>

#include <regex>

namespace why::cel {

// Answers follow RE2's syntax page.
TEST_CASE("a pattern is searched for, not anchored") {
  const auto [pattern, text, found] = GENERATE(table<std::string, std::string, bool>({
      {"100", "NVIDIA A100-SXM4", true},
      {"^A100", "NVIDIA A100", false},
      {"^.*a100.*$", "A100", false},
      {"(?i)^.*a100.*$", "A100", true},
      {"(?i)[^a]", "A", false},
      {R"(^\dg\.\d{1,2}gb$)", "1g.10gb", true},
      {R"(^\dg\.\d{1,2}gb$)", "1g.100gb", false},
      {R"(^(?:l|t)4\s?\w*$)", "t4 x_1", true},
      {"^[]a-]+$", "a-]", true},
      {"^(a*)*b$", std::string(64, 'a'), false},
      {"", "", true},
  }));
  INFO(pattern << " in " << text);
  CHECK(pattern_occurs_in(pattern, text) == found);
}

TEST_CASE("other syntax gives no answer") {
  const char* pattern = GENERATE(R"(\bx)", "[[:alpha:]]", R"(\pL)", "(?s).", "(a", "a)", "*", "a{2,1}", "[a", "é");
  INFO(pattern);
  CHECK_FALSE(pattern_occurs_in(pattern, "a").has_value());
}

TEST_CASE("patterns agree with std::regex where the dialects overlap") {
  rc::prop("on short texts", [] {
    const auto part = rc::gen::element<std::string>("a", "b", ".", "a*", "b+", "[ab]?", "[^a]", "(ab|b)", "(a|bc)*",
                                                    "c{2}", "a{1,2}", "^", "$", "|");
    std::string pattern;
    for (const std::string& piece : *rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(part))) {
      pattern += piece;
    }
    const auto text = *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::element('a', 'b', 'c')));
    RC_ASSERT(pattern_occurs_in(pattern, text).value() == std::regex_search(text, std::regex(pattern)));
  });
}

}  // namespace why::cel
