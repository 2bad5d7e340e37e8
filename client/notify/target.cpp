#include "client/notify/target.h"

#include <algorithm>
#include <boost/url/parse.hpp>
#include <filesystem>

#include "common/text/errors.h"
#include "common/text/text.h"
#include "common/transport/digest.h"

namespace clbench::notify {
namespace {

constexpr std::string_view kMailto = "mailto:";
constexpr std::string_view kExec = "exec:";

// sendmail takes a word that starts with -, | or / for an option, a command or a file.
bool is_address(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("@._+-='").find(letter) != std::string_view::npos;
  };
  return !text.empty() && std::isalnum(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text, is_plain);
}

}  // namespace

Target parse_target(std::string_view text) {
  text = trim(text);
  const std::string lower = to_lower(text);
  if (lower.starts_with(kMailto)) {
    const std::string address(text.substr(kMailto.size()));
    if (is_address(address)) return {Target::Kind::kMail, address};
    throw UsageError("'" + clean_text(address) +
                     "' is not one plain mail address; give a target for each, such as "
                     "mailto:ops@example.org");
  }
  if (lower.starts_with(kExec)) {
    if (text.size() == kExec.size()) throw UsageError("exec: needs the path of a program");
    return {Target::Kind::kProgram,
            std::filesystem::absolute(text.substr(kExec.size())).lexically_normal()};
  }
  if (!lower.starts_with("http://") && !lower.starts_with("https://"))
    throw UsageError("a target starts with https://, http://, mailto: or exec:");
  const auto url = boost::urls::parse_uri(text);
  if (!url || url->encoded_host().empty())
    throw UsageError("the webhook's URL is not valid; look for a space or a missing host in it");
  return {Target::Kind::kWebhook, std::string(text)};
}

std::string Target::name() const {
  if (kind == Kind::kWebhook) return without_secrets(place);
  return clean_text(std::string(kind == Kind::kMail ? kMailto : kExec) + place);
}

std::string Target::key() const { return sha256(place); }

std::string without_secrets(std::string_view text) {
  const std::string lower = to_lower(text);
  std::string safe;
  for (std::size_t done = 0;;) {
    const std::size_t start = std::min(lower.find("http://", done), lower.find("https://", done));
    if (start == std::string::npos) return safe.append(text.substr(done));
    const std::size_t host = text.find("://", start) + 3;
    safe += text.substr(done, host - done);
    done = std::min(text.find_first_of(" \n", host), text.size());
    const std::string_view rest = text.substr(host, done - host);
    const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
    safe.append(authority.substr(authority.rfind('@') + 1)).append("/...");
  }
}

}  // namespace clbench::notify
