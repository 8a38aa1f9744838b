#include "plugin/kube/url.h"

#include <curl/curl.h>

#include <memory>

#include "plugin/os/strings.h"
#include "plugin/os/system.h"

namespace why {

std::optional<Url> Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  const std::string whole = text.find("://") == std::string::npos ? "http://" + text : text;
  if (curl_url_set(handle.get(), CURLUPART_URL, whole.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    std::string copy = curl_url_get(handle.get(), which, &value, flags) == CURLUE_OK ? value : "";
    curl_free(value);
    return copy;
  };
  Url url{.scheme = ascii_lower(part(CURLUPART_SCHEME)),
          .host = ascii_lower(part(CURLUPART_HOST)),
          .port = part(CURLUPART_PORT),
          .path = part(CURLUPART_PATH),
          .user_info = part(CURLUPART_USER, CURLU_URLDECODE) + ":" + part(CURLUPART_PASSWORD, CURLU_URLDECODE)};
  if (url.host.starts_with('[')) url.host = url.host.substr(1, url.host.size() - 2);
  while (url.path.ends_with('/')) url.path.pop_back();
  if (url.user_info == ":") url.user_info.clear();
  return url.host.empty() ? std::nullopt : std::optional(url);
}

bool Url::is_loopback() const {
  const std::optional<IpAddress> address = parse_ip_address(host);
  if (!address) return host == "localhost";
  return address == parse_ip_address("::1") || host.starts_with("127.") || host.starts_with("::ffff:127.");
}

}  // namespace why
