#include "proto/transport/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <optional>

#include "proto/support/errors.h"
#include "proto/support/text.h"

namespace clbench {
namespace {

constexpr std::string_view kUnixPrefix = "unix:";
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-_.";
constexpr std::size_t kMaxNameLength = 253;
constexpr std::size_t kMaxSocketPath = sizeof(sockaddr_un::sun_path) - 1;
constexpr std::size_t kMaxQuotedLength = 80;

[[noreturn]] void reject(std::string_view text, const std::string& cause) {
  throw UsageError("'" + clean_text(text.substr(0, kMaxQuotedLength)) +
                   "' is not an address: " + cause);
}

std::optional<std::string> shortest_ip(int family, const std::string& text) {
  // An IPv6 address may end in its interface, whose name is case-sensitive: fe80::1%eth0.
  const std::size_t zone = family == AF_INET6 ? std::min(text.find('%'), text.size()) : text.size();
  const bool zone_is_plain =
      to_lower(text).find_first_not_of(kNameCharacters, zone + 1) == std::string::npos;
  in6_addr binary{};
  if (!zone_is_plain || text.find('\0') != std::string::npos ||
      ::inet_pton(family, text.substr(0, zone).c_str(), &binary) != 1) {
    return std::nullopt;
  }
  std::array<char, INET6_ADDRSTRLEN> shortest{};
  ::inet_ntop(family, &binary, shortest.data(), shortest.size());
  return shortest.data() + text.substr(zone);
}

std::string parse_name(std::string_view whole, std::string_view text) {
  std::string name = to_lower(text);
  if (name.empty()) reject(whole, "the host is missing");
  if (name.size() > kMaxNameLength) reject(whole, "a host name has at most 253 characters");
  if (name.find_first_not_of(kNameCharacters) != std::string::npos) {
    reject(whole, "a host name has only letters, digits, '-', '_' and '.'");
  }
  if (name.front() == '.' || name.front() == '-' || name.find("..") != std::string::npos) {
    reject(whole, "each part of a host name starts with a letter or digit");
  }
  // The resolver would read "010.1" as 8.0.0.1.
  if (name.find_first_not_of("0123456789.") == std::string::npos && !shortest_ip(AF_INET, name)) {
    reject(whole, "an IPv4 address is four numbers from 0 to 255, without leading zeros");
  }
  return name;
}

std::uint16_t parse_port(std::string_view whole, std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (error != std::errc() || end != text.data() + text.size()) {
    reject(whole, "the port must be a number up to 65535");
  }
  return port;
}

Address parse_socket(std::string_view text) {
  std::string_view path = text.substr(kUnixPrefix.size());
  if (path.starts_with("///")) path.remove_prefix(2);
  if (path.empty() || path.size() > kMaxSocketPath) {
    reject(text, "a socket's path has 1 to " + std::to_string(kMaxSocketPath) + " bytes");
  }
  return {.socket_path = std::string(path)};
}

}  // namespace

std::string Address::text() const {
  if (is_unix()) return std::string(kUnixPrefix) + socket_path;
  const bool ipv6 = host.find(':') != std::string::npos;
  return (ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

Address parse_address(std::string_view text, std::uint16_t default_port) {
  text = trim(text);
  if (text.starts_with(kUnixPrefix)) return parse_socket(text);
  if (text.find("://") != std::string_view::npos) reject(text, "write HOST[:PORT], not a URL");
  if (text.starts_with('[')) {
    const std::size_t close = text.find(']');
    if (close == std::string_view::npos) reject(text, "the '[' has no ']'");
    const auto ip = shortest_ip(AF_INET6, std::string(text.substr(1, close - 1)));
    if (!ip) reject(text, "the brackets do not hold an IPv6 address");
    const std::string_view rest = text.substr(close + 1);
    if (!rest.empty() && !rest.starts_with(':')) reject(text, "only :PORT may follow the ']'");
    return {*ip, rest.empty() ? default_port : parse_port(text, rest.substr(1))};
  }
  if (std::ranges::count(text, ':') > 1) {
    const auto ip = shortest_ip(AF_INET6, std::string(text));
    if (!ip) reject(text, "write HOST:PORT, or for IPv6 [ADDRESS]:PORT");
    return {*ip, default_port};
  }
  const std::size_t colon = text.find(':');
  return {parse_name(text, text.substr(0, colon)), colon == std::string_view::npos
                                                       ? default_port
                                                       : parse_port(text, text.substr(colon + 1))};
}

bool is_ip_address(const std::string& host) {
  return shortest_ip(AF_INET, host) || shortest_ip(AF_INET6, host);
}

bool is_loopback(const Address& address) {
  if (address.is_unix() || address.host == "localhost") return true;
  if (const auto ip = shortest_ip(AF_INET, address.host)) return ip->starts_with("127.");
  const auto ip = shortest_ip(AF_INET6, address.host);
  return ip && (*ip == "::1" || ip->starts_with("::ffff:127."));
}

std::vector<std::string> resolve(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &first); error != 0) {
    throw std::runtime_error(::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  std::vector<std::string> ips;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> ip{};
    const int error = ::getnameinfo(entry->ai_addr, entry->ai_addrlen, ip.data(), ip.size(),
                                    nullptr, 0, NI_NUMERICHOST);
    if (error == 0 && std::ranges::count(ips, ip.data()) == 0) ips.emplace_back(ip.data());
  }
  if (ips.empty()) throw std::runtime_error("it has no address");
  return ips;
}

}  // namespace clbench
