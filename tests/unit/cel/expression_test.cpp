// Answers follow the CEL language definition and the Kubernetes page "Common Expression Language in Kubernetes".
#include "explain/cel/expression.h"

#include <catch2/catch.hpp>

namespace why::cel {
namespace {

std::string outcome_of(const std::string& source) {
  const Value gpu = map_of({{"model", {std::string("A100")}},
                            {"numa", {std::int64_t{1}}},
                            {"memory", {*Quantity::parse("40Gi")}},
                            {"driver", {*Semver::parse("1.10.0")}}});
  const Value result = evaluate(parse(source), "d", map_of({{"gpu", gpu}}, true));
  if (const Failure* failure = result.as<Failure>()) {
    return (failure->kind == Failure::Kind::error ? "error: " : "unsupported: ") + failure->text;
  }
  return result.as<bool>() == nullptr ? "not a boolean" : *result.as<bool>() ? "true" : "false";
}

std::string times(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

// Answers follow RE2's syntax page.
TEST_CASE("matches() searches for a pattern, and gives no answer for one that Go might read otherwise") {
  CHECK(outcome_of("'NVIDIA A100-SXM4'.matches('100')") == "true");
  CHECK(outcome_of("'NVIDIA A100'.matches('^A100')") == "false");
  CHECK(outcome_of("'A100'.matches('(?i)^[[:alpha:]]100$')") == "true");
  CHECK(outcome_of("'" + times("a", 64) + "'.matches('^(a*)*b$')") == "false");
  CHECK(outcome_of("'a'.matches('(a')").starts_with("unsupported"));
  CHECK(outcome_of(R"('a'.matches('\\C'))").starts_with("unsupported"));
}

TEST_CASE("CEL expressions that hold, and whose negation does not") {
  const std::string source = GENERATE(
      as<std::string>{}, "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 10 - 3 - 2 == 5",
      "-7 / 2 == -3 && -7 % 2 == -1 && 0x10 == 16", "1.5e+1 == 15.0 && .5 * 4.0 == 2.0 && d.gpu.numa < 1.5",
      "true || false && false", "(false ? 1 : true ? 2 : 3) == 2", "'a' < 'b' && 2 <= 2 && !(2 > 2) && 3 >= 2",
      R"(d["gpu"].model == 'A100' // a comment)"
      "\n",
      R"(r'\d' == "\\d" && """a"b""" == 'a"b')", "d.gpu.model in ['T4', 'A100',] && !(2 in [1]) && 'numa' in d.gpu",
      "d.gpu.model != 100", "has(d.gpu.model) && !has(d.gpu.ecc) && !has(d.other.model) && !('other' in d)",
      "d.gpu.?ecc.orValue(true) && d.gpu[?'numa'].value() == 1 && d.gpu.?numa.orValue(1 / 0) == 1", "d.gpu.ecc || true",
      "!(d.gpu.ecc && false)", "frobnicate() || true",
      "size('né') == 2 && [1, 2].size() == 2 && d.gpu.model.lowerAscii() + 'x' == 'a100x'",
      "d.gpu.model.startsWith('A') && d.gpu.model.endsWith('00') && d.gpu.model.contains('10')",
      "int('7.5'.split('.')[0]) == 7 && string(12) == '12' && d.gpu.model.matches('^[AH]1')",
      "d.gpu.memory.compareTo(quantity('40960Mi')) == 0 && d.gpu.memory.isGreaterThan(quantity('40G'))",
      "quantity('1').sub(2).sign() == -1 && quantity('500m').add(quantity('0.5')) == quantity('1')",
      "isQuantity('1e3') && !isQuantity('1 Gi') && quantity('2k').asApproximateFloat() == 2000.0",
      "d.gpu.driver.isGreaterThan(semver('1.9.0')) && d.gpu.driver.minor() == 10 && !isSemver('v1.0.0')",
      "cel.bind(g, d.gpu, [0, 1].exists(n, n == g.numa) && g.all(key, size(key) > 3))", "[0, 1].exists(n, 1 / n == 1)");
  INFO(source);
  CHECK(outcome_of(source) == "true");
  CHECK(outcome_of("!(" + source + ")") == "false");
}

TEST_CASE("a CEL failure says whether Kubernetes would fail too") {
  const auto [source, outcome] = GENERATE(table<std::string, std::string>({
      {"d.gpu.ecc", "error: no such key: ecc"},
      {"d.gpu.ecc && true", "error: no such key: ecc"},
      {"d.other.model == 'A100'", "error: no such key: model"},
      {"1 / 0 == 1", "error: division by zero"},
      {"9223372036854775807 + 1 > 0", "error: integer overflow"},
      {"[1][1] == 1", "error: index out of bounds: 1"},
      {"quantity('lots').sign() == 1", "error: \"lots\" is not a quantity"},
      {"d.gpu.ecc || '%d'.format([1]) == '1'", "unsupported: the function format()"},
      {"[1].filter(x, x > 0) == []", "unsupported: the macro filter()"},
      {"d.gpu.memory > 1", "unsupported: `>` on values of these types"},
      {"1u == 1u", "unsupported: the number 1u"},
      {"{'a': 1}.a == 1", "unsupported: the syntax at `{`"},
      {"1 +", "unsupported: an expression that ends early"},
      {"'abc", "unsupported: a string that does not end"},
  }));
  INFO(source);
  CHECK(outcome_of(source) == outcome);
}

TEST_CASE("CEL is bounded in length, depth and work") {
  CHECK(outcome_of(times(" ", 11'000) + "true") == "unsupported: more than 10240 bytes");
  for (const std::string& deep : {times("(", 5000), times("!", 5000) + "true", "1" + times("+1", 5000),
                                  "d" + times(".a", 5000), times("[", 5000), times("true?1:", 1000)}) {
    CHECK(outcome_of(deep) == "unsupported: nesting more than 64 deep");
  }
  CHECK(outcome_of(times("false || ", 1000) + "true") == "true");
  CHECK(outcome_of(times("[1, 2, 3, 4].all(x, ", 20) + "true" + times(")", 20)) ==
        "unsupported: more than 100000 steps");
  CHECK(outcome_of("cel.bind(s, 'ab', " + times("cel.bind(s, s + s, ", 50) + "s == ''" + times(")", 51)) ==
        "unsupported: more than 100000 steps");
}

}  // namespace
}  // namespace why::cel
