#include "client/http/query.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "client/fleet/hosts.h"
#include "proto/support/errors.h"
#include "proto/support/text.h"

namespace clbench::http {
namespace {

constexpr std::size_t kMaxOffset = 1'000'000'000;

std::string decode(std::string_view text, bool plus_is_space) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += plus_is_space && text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
      throw UsageError(fmt::format("'%{}' is not an escape: write a percent sign as %25", digits));
    }
    decoded += static_cast<char>(byte);
    at += 2;
  }
  return decoded;
}

std::string encode(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
  std::string encoded;
  for (const char character : text) {
    encoded += kPlain.find(character) != std::string_view::npos
                   ? std::string(1, character)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(character));
  }
  return encoded;
}

std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < least || count > most) {
    throw UsageError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return count;
}

void add_labels(std::string_view text, Labels& labels) {
  for (const std::string& pair : split(text, ',')) {
    const std::vector<std::string> sides = split(pair, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      throw UsageError(fmt::format("'{}' is not a label: write it like memory=pinned", pair));
    }
    labels[sides[0]] = sides[0] == "size" ? std::to_string(parse_size(sides[1])) : sides[1];
  }
}

void add_all(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Names, not addresses: a comma inside brackets belongs to a range, and any other separates.
void add_hosts(const std::string& list, std::vector<std::string>& hosts) {
  std::string pattern;
  for (const std::string& piece : split(list, ',')) {
    pattern += piece;
    if (std::ranges::count(pattern, '[') > std::ranges::count(pattern, ']')) {
      pattern += ',';
      continue;
    }
    // Brackets around an IPv6 address are no range.
    add_all(hosts, pattern.starts_with('[') ? std::vector{pattern} : fleet::expand_ranges(pattern));
    if (hosts.size() > fleet::kMaxHosts) throw UsageError("it names too many hosts");
    pattern.clear();
  }
  if (!pattern.empty()) throw UsageError("a range has no closing ]");
}

void apply(const std::string& name, const std::string& value, history::Time now, Query& query) {
  if (value.empty()) throw UsageError("it has no value");
  history::Filter& filter = query.filter;
  if (name == "host") add_hosts(value, filter.hosts);
  if (name == "device") filter.devices.push_back(value);
  if (name == "benchmark") add_all(filter.benchmarks, split(value, ','));
  if (name == "metric") filter.metric = value;
  if (name == "where") add_labels(value, filter.labels);
  if (name == "since") filter.since = history::parse_time(value, now);
  if (name == "headline") {
    if (value != "true" && value != "false") throw UsageError("it is true or false");
    filter.headline_only = value == "true";
  }
  if (name == "offset") query.page.offset = parse_count(value, 0, kMaxOffset);
  if (name == "limit") query.page.limit = parse_count(value, 1, kMaxLimit);
  if (name == "points") query.points = parse_count(value, 1, kMaxPoints);
}

void require_known(const std::string& name, const std::vector<std::string>& known) {
  if (std::ranges::find(known, name) != known.end()) return;
  const std::optional<std::string> guess = closest_word(name, known);
  throw UsageError(fmt::format("unknown parameter '{}'{} This route takes: {}", name,
                               guess ? ": did you mean '" + *guess + "'?" : ".",
                               join(known, ", ")));
}

}  // namespace

Target parse_target(std::string_view target) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  Target parsed{decode(target.substr(0, mark), false)};
  for (const std::string& pair : split(target.substr(std::min(mark + 1, target.size())), '&')) {
    if (pair.empty()) continue;
    const std::size_t equals = std::min(pair.find('='), pair.size());
    parsed.parameters.emplace_back(decode(pair.substr(0, equals), true),
                                   decode(pair.substr(std::min(equals + 1, pair.size())), true));
  }
  return parsed;
}

std::string with_offset(const Target& target, std::size_t offset) {
  std::string reference = "?";
  for (const auto& [name, value] : target.parameters) {
    if (name != "offset") reference += encode(name) + "=" + encode(value) + "&";
  }
  return reference + "offset=" + std::to_string(offset);
}

Query parse_query(const Target& target, Takes takes, history::Time now) {
  const std::vector<std::string> filters = {"host",  "device", "benchmark", "metric",
                                            "since", "where",  "headline"};
  const std::set<std::string> repeatable = {"host", "device", "benchmark", "where"};
  std::vector<std::string> known = filters;
  if (takes >= Takes::kPaging) add_all(known, {"limit", "offset"});
  if (takes >= Takes::kPoints) known.emplace_back("points");

  Query query;
  std::set<std::string> seen;
  for (const auto& [name, value] : target.parameters) {
    require_known(name, known);
    try {
      if (!seen.insert(name).second && !repeatable.contains(name)) {
        throw UsageError("it is given twice");
      }
      apply(name, value, now, query);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("bad parameter '{}': {}", name, error.what()));
    }
    query.filtered = query.filtered || std::ranges::find(filters, name) != filters.end();
  }
  return query;
}

}  // namespace clbench::http
