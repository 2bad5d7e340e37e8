#include "client/http/response.h"

#include <fmt/format.h>

#include "client/html/page_json.h"
#include "common/text/text.h"

namespace clbench::http {

void add_warning_header(Response& response, const std::vector<std::string>& warnings) {
  // A proxy commonly has 4 KiB for all of the headers.
  constexpr std::size_t kLongest = 1500;
  std::string text;
  for (const unsigned char byte : join(warnings, " | ")) {
    if (text.size() >= kLongest) break;
    const bool plain = byte >= ' ' && byte <= '~' && byte != '%';
    text += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  if (!text.empty()) response.headers.emplace_back("X-Clbench-Warning", text);
}

Response error_response(Status status, std::string_view cause) {
  return {status, kJson, html::page_json(html::json::object{{"error", cause}}) + "\n"};
}

}  // namespace clbench::http
