#include "client/http/query.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>
#include <set>

#include "client/inventory/hosts.h"
#include "common/model/labels.h"
#include "common/model/time.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::http {
namespace {

constexpr std::size_t kMaxOffset = 1'000'000'000;

std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most) {
  const auto count = parse_number<std::size_t>(text);
  if (count >= least && count <= most) return *count;
  throw UsageError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
}

bool parse_truth(const std::string& text) {
  if (text != "true" && text != "false") throw UsageError("it is true or false");
  return text == "true";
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
    add_all(hosts, pattern.starts_with('[') ? std::vector{pattern} : expand_ranges(pattern));
    if (hosts.size() > kMaxHosts) throw UsageError("it names too many hosts");
    pattern.clear();
  }
  if (!pattern.empty()) throw UsageError("a range has no closing ]");
}

void apply(const std::string& name, const std::string& value, Time now, Query& query) {
  if (value.empty()) throw UsageError("it has no value");
  history::Filter& filter = query.filter;
  if (name == "host") add_hosts(value, filter.hosts);
  if (name == "device") filter.devices.push_back(value);
  if (name == "benchmark") add_all(filter.benchmarks, split(value, ','));
  if (name == "metric") filter.metric = value;
  if (name == "where") query::add_where(value, filter, query.conditions);
  if (name == "group") add_all(query.hosts.groups, split(value, ','));
  if (name == "label") query.hosts.add_labels(value);
  if (name == "since") filter.since = parse_time(value, now);
  if (name == "until") filter.until = parse_time(value, now);
  if (name == "headline") filter.headline_only = parse_truth(value);
  if (name == "format") {
    if (value != "json" && value != "csv") throw UsageError("it is json or csv");
    query.csv = value == "csv";
  }
  if (name == "sort") query.sort = value;
  if (name == "reverse") query.reverse = parse_truth(value);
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

// The two parts are set one by one, which escapes what people leave bare, as in ?host=lab-[01-03].
Target parse_target(std::string_view target) try {
  const std::size_t mark = std::min(target.find('?'), target.size());
  Target parsed{boost::urls::pct_string_view(target.substr(0, mark)).decode()};
  boost::urls::url url;
  url.set_encoded_query(target.substr(std::min(mark + 1, target.size())));
  const boost::urls::encoding_opts as_form(/*space_as_plus=*/true);
  for (const auto& [name, value, has_value] : url.encoded_params()) {
    if (!name.empty() || has_value)
      parsed.parameters.emplace_back(name.decode(as_form), value.decode(as_form));
  }
  return parsed;
} catch (const boost::system::system_error&) {
  throw UsageError("a '%' in the address is not an escape: write a percent sign as %25");
}

std::string with_offset(const Target& target, std::size_t offset) {
  const auto encode = [](const std::string& text) {
    return boost::urls::encode(text, boost::urls::unreserved_chars);
  };
  std::string reference = "?";
  for (const auto& [name, value] : target.parameters) {
    if (name != "offset") reference += encode(name) + "=" + encode(value) + "&";
  }
  return reference + "offset=" + std::to_string(offset);
}

Query parse_query(const Target& target, Takes takes, Time now) {
  const std::vector<std::string> filters = {"host",  "device", "benchmark", "metric", "since",
                                            "until", "where",  "headline",  "group",  "label"};
  const std::set<std::string> repeatable = {"host",  "device", "benchmark",
                                            "where", "group",  "label"};
  std::vector<std::string> known = filters;
  if (takes >= Takes::kPaging) add_all(known, {"limit", "offset", "format"});
  if (takes == Takes::kPoints) known.emplace_back("points");
  if (takes == Takes::kTable) add_all(known, {"sort", "reverse"});

  Query query;
  std::set<std::string> seen;
  for (const auto& [name, value] : target.parameters) {
    require_known(name, known);
    try {
      if (!seen.insert(name).second && !repeatable.contains(name)) {
        throw UsageError("it is given twice");
      }
      apply(name, value, now, query);
      if (takes != Takes::kTable && !query.conditions.empty()) {
        throw UsageError("only /api/v1/table compares figures; here, write it like memory=pinned");
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("bad parameter '{}': {}", name, error.what()));
    }
    query.filtered = query.filtered || std::ranges::find(filters, name) != filters.end();
  }
  // A spreadsheet follows no link to a next page.
  if (query.csv && !seen.contains("limit")) query.page.limit = kMaxLimit;
  return query;
}

}  // namespace clbench::http
