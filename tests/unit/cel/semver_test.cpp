// The examples are those of semver.org 2.0.0, items 9 to 11.
#include "explain/cel/semver.h"

#include <catch2/catch.hpp>

namespace why::cel {

TEST_CASE("versions are ordered by semver's precedence") {
  const std::vector<std::string> rising{"1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-alpha.beta",
                                        "1.0.0-beta",  "1.0.0-beta.2",  "1.0.0-beta.11",
                                        "1.0.0-rc.1",  "1.0.0",         "2.0.0",
                                        "2.1.0",       "2.1.1",         "2.10.0"};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) {
      INFO(rising[i] << " against " << rising[j]);
      CHECK(((Semver::parse(rising[i]).value() <=> Semver::parse(rising[j]).value()) == (i <=> j)));
    }
  }
  CHECK(Semver::parse("1.0.0+21AF26D3----117B344092BD").value() == Semver::parse("1.0.0").value());
}

TEST_CASE("only strict versions parse") {
  const char* text = GENERATE("", "1.2", "v1.2.3", "1.02.3", "1.2.3-", "1.2.3-01", "1.2.3+", "1.2.3-a..b", "1.2.3.4");
  INFO(text);
  CHECK_FALSE(Semver::parse(text));
}

}  // namespace why::cel
