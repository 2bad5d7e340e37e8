#include "client/http/host_rule.h"

#include <fmt/format.h>

#include "common/address/address.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::http {

std::string host_in(std::string_view text) {
  const Address address = parse_address(text, 0);
  if (address.is_unix()) throw UsageError("'" + clean_text(text) + "' is not a host name");
  std::string name = address.host;
  if (name.ends_with('.')) name.pop_back();
  return name;
}

HostRule::HostRule(const std::vector<std::string>& allowed, const std::string& own_name,
                   std::function<std::string()> full_name)
    : names_{"localhost", "localhost.localdomain", "ip6-localhost", "ip6-loopback"},
      short_name_(to_lower(own_name.substr(0, own_name.find('.')))),
      look_up_(std::move(full_name)) {
  names_.insert({to_lower(own_name), short_name_});
  names_.insert(allowed.begin(), allowed.end());
}

bool HostRule::admits(const std::string& name) const {
  // Nobody can register a name under .localhost.
  if (is_ip_address(name) || names_.contains(name) || name.ends_with(".localhost")) return true;
  if (!name.starts_with(short_name_ + ".")) return false;
  std::call_once(looked_up_, [this] { full_name_ = to_lower(look_up_()); });
  return name == full_name_;
}

// The page that is refused can read the refusal, so it gives none of the names that would pass.
std::optional<std::string> HostRule::refusal(const std::string& header) const {
  // Only a program leaves the header out; a browser never does.
  if (header.empty()) return std::nullopt;
  std::string name;
  try {
    name = host_in(header);
  } catch (const UsageError& error) {
    return std::string("bad Host header: ") + error.what();
  }
  if (admits(name)) return std::nullopt;
  return fmt::format(
      "this server does not answer to the name '{0}', so that other web sites cannot read it "
      "through DNS rebinding. If the name is yours, as behind a reverse proxy, start serve with "
      "--allow-host {0} or add the name to allow_hosts in client.toml",
      name);
}

}  // namespace clbench::http
