#pragma once

#include <string>
#include <string_view>

#include "plugin/kube/connection.h"
#include "plugin/kube/http.h"
#include "plugin/os/user_error.h"

// What we tell the user when a request has failed for good. `what` is the thing being read, such as "pods".
namespace why {

// The message of a Status in JSON or protobuf; empty for any other body, which may be a page that echoes our request.
std::string status_message(std::string_view body);

UserError transport_error(const Connection& connection, std::string_view what, const HttpResult& result);
UserError status_error(const Connection& connection, std::string_view what, const HttpHead& head,
                       std::string_view message);
UserError garbled_error(const Connection& connection, std::string_view what, std::string_view problem);
UserError not_an_api_server(const Connection& connection, std::string_view content_type);

}  // namespace why
