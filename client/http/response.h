#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clbench::http {

enum class Status : unsigned {
  kOk = 200,
  kBadRequest = 400,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kRequestTimeout = 408,
  kContentTooLarge = 413,
  kHeadTooLarge = 431,
  kServerError = 500,
  kUnavailable = 503,
};

inline constexpr const char* kJson = "application/json";
inline constexpr const char* kCsv = "text/csv; charset=utf-8";

struct Response {
  Status status = Status::kOk;
  std::string content_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

// Joins them into one header, in printable ASCII. Adds none if there are none.
void add_warning_header(Response& response, const std::vector<std::string>& warnings);

// {"error": cause}
Response error_response(Status status, std::string_view cause);

}  // namespace clbench::http
