// The verdicts follow the documentation of NoProxy in Go's x/net/http/httpproxy.
#include "plugin/kube/proxy.h"

#include <catch2/catch.hpp>

namespace why {
namespace {

TEST_CASE("NO_PROXY is read as Go reads it") {
  struct Row {
    std::string server;
    std::string no_proxy;
    bool direct;
  };
  const auto row = GENERATE(values<Row>({
      {"https://localhost:6443", "", true},
      {"https://127.8.0.1", "", true},
      {"https://[::1]:6443", "", true},
      {"https://a.test", "", false},
      {"https://a.test", "b.test, *", true},
      {"https://a.test", "A.test", true},
      {"https://x.a.test", "a.test", true},
      {"https://xa.test", "a.test", false},
      {"https://a.test", ".a.test", false},
      {"https://x.a.test", "*.a.test", true},
      {"https://a.test", "a.test:443", true},
      {"https://a.test:6443", "a.test:443", false},
      {"https://192.0.2.130", "192.0.2.128/25", true},
      {"https://192.0.2.127", "192.0.2.128/25", false},
      {"https://192.0.2.1", "2.1", false},
      {"https://a.test", "0.0.0.0/0", false},
      {"https://[2001:db8::1]", "2001:db8::/32", true},
      {"https://[2001:db8::1]:8", "[2001:db8:0::1]:8", true},
  }));
  INFO(row.server << " with " << row.no_proxy);
  CHECK(bypasses_proxy(Url::parse(row.server).value_or(Url{}), row.no_proxy) == row.direct);
}

TEST_CASE("a URL is shown without its user") {
  const Url url = Url::parse("HTTPS://me:p%40ss@[::1]:6443/k8s/c-1/?x=1").value_or(Url{});
  CHECK(url.shown() == "https://[::1]:6443/k8s/c-1");
  CHECK(url.user_info == "me:p@ss");
}

}  // namespace
}  // namespace why
