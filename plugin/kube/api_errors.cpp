#include "plugin/kube/api_errors.h"

#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>

#include "plugin/decode/json_cursor.h"
#include "plugin/os/strings.h"

namespace why {
namespace {

std::string server_of(const Connection& connection) {
  const std::string url = sanitized(connection.endpoint.url.shown());
  return connection.context.empty() ? url : fmt::format("{} (context \"{}\")", url, sanitized(connection.context));
}

std::string_view bytes_field(std::string_view message, std::uint32_t number) {
  protozero::pbf_reader reader(message.data(), message.size());
  if (!reader.next(number, protozero::pbf_wire_type::length_delimited)) return {};
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

UserError redirect_error(const Connection& connection, const HttpHead& head) {
  const auto target = Url::parse(std::string(head["location"]));
  return {fmt::format("{} redirects to {} (HTTP {}), which may be a login page", server_of(connection),
                      target ? sanitized(target->origin()) : "another address", head.status),
          "log in to the gateway or VPN in front of the cluster, or correct `server` in the kubeconfig"};
}

}  // namespace

std::string status_message(std::string_view body) {
  constexpr std::string_view magic("k8s\0", 4);
  std::string message;
  try {
    if (body.starts_with(magic)) return std::string(bytes_field(bytes_field(body.substr(magic.size()), 2), 3));
    JsonCursor cursor(body);
    cursor.members([&](std::string_view key) {
      if (key == "message") {
        message = cursor.string();
      } else {
        cursor.skip();
      }
    });
  } catch (const std::exception&) {
    // The HTTP status tells enough.
  }
  return message;
}

UserError transport_error(const Connection& connection, std::string_view what, const HttpResult& result) {
  const std::string server = server_of(connection);
  const std::string detail = sanitized(result.detail);
  switch (result.failure) {
    case HttpFailure::unreachable:
      return {fmt::format("cannot reach {}: {}", server, detail),
              "check your network or VPN, and that the cluster is up; `kubectl version` asks the same server"};
    case HttpFailure::proxy:
      return {fmt::format("cannot reach {} through the proxy {}: {}", server,
                          sanitized(connection.endpoint.proxy.value_or(Url{}).origin()), detail),
              "check proxy-url in the kubeconfig, or HTTPS_PROXY and NO_PROXY"};
    case HttpFailure::untrusted:
      return {fmt::format("the TLS certificate of {} is not trusted: {}", server, detail),
              "check the cluster's certificate-authority and tls-server-name in the kubeconfig"};
    case HttpFailure::unusable:
      return {
          fmt::format("cannot connect to {} with these settings: {}", server, detail),
          "check the server's URL; certificates and keys must be PEM, the key unencrypted and the certificate's own"};
    case HttpFailure::stalled:
      return {fmt::format("timed out reading {} from {}: {}", what, server, detail),
              "check your network or VPN; if the server is only slow, wait longer with --request-timeout=2m"};
    default:
      return {fmt::format("the connection to {} broke while reading {}: {}", server, what, detail),
              "try again; if it lasts, check the server's address and any proxy or load balancer in front of it"};
  }
}

UserError status_error(const Connection& connection, std::string_view what, const HttpHead& head,
                       std::string_view message) {
  if (head.status >= 300 && head.status < 400) return redirect_error(connection, head);
  const std::string server = server_of(connection);
  const std::string status = fmt::format("(HTTP {}){}{}", head.status, message.empty() ? "" : ": ", sanitized(message));
  if (head.status == 401) {
    return {fmt::format("{} does not accept your credentials {}", server, status),
            connection.endpoint.url.scheme == "https"
                ? "log in again, or choose another identity with --context or --user"
                : "credentials are sent only to an https:// server"};
  }
  if (head.status == 403) {
    return {fmt::format("reading {} from {} is forbidden {}", what, server, status),
            "ask a cluster admin for that permission, or choose another identity with --context"};
  }
  if (head.status == 429 || head.status >= 500) {
    return {fmt::format("{} is {} and did not send {} {}", server, head.status == 429 ? "overloaded" : "failing", what,
                        status),
            "try again in a moment; `kubectl get --raw '/readyz?verbose'` shows the server's health"};
  }
  return {fmt::format("{} refused the request for {} {}", server, what, status),
          "check that `server` in the kubeconfig is a Kubernetes API server; -v 6 shows the requests"};
}

UserError garbled_error(const Connection& connection, std::string_view what, std::string_view problem) {
  return {fmt::format("cannot read {} as sent by {}: {}", what, server_of(connection), problem),
          "try again; if it lasts, check any proxy or load balancer in front of the server"};
}

UserError not_an_api_server(const Connection& connection, std::string_view content_type) {
  return {fmt::format("{} answers with {}, not with Kubernetes objects; it may be a login page", server_of(connection),
                      sanitized(content_type)),
          "log in to the gateway or VPN in front of the cluster, or correct `server` in the kubeconfig"};
}

}  // namespace why
