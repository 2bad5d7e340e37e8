// What a request's target asks for.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/history/store.h"
#include "client/query/host_choice.h"
#include "client/query/table_question.h"

namespace clbench::http {

inline constexpr std::size_t kDefaultLimit = 100;
inline constexpr std::size_t kMaxLimit = 1000;
inline constexpr std::size_t kDefaultPoints = 1000;
inline constexpr std::size_t kMaxPoints = 10000;

struct Target {
  std::string path;
  std::vector<std::pair<std::string, std::string>> parameters;
};

// Splits and decodes "/path?name=value&…". Throws UsageError.
Target parse_target(std::string_view target);

// The same request from another offset, as a relative reference: "?host=lab-03&offset=100".
std::string with_offset(const Target& target, std::size_t offset);

// Which parameters a route takes. All take the filters, and the last two take paging too.
enum class Takes { kFilters, kPaging, kPoints, kTable };

struct Query {
  history::Filter filter;
  // The site turns these into the filter's hosts.
  query::HostChoice hosts;
  bool filtered = false;
  history::Page page{.limit = kDefaultLimit};
  std::size_t points = kDefaultPoints;
  bool csv = false;
  // As in query::TableQuestion.
  std::vector<query::Condition> conditions;
  std::string sort;
  bool reverse = false;
  // The site adds one for each name that nothing has.
  std::vector<std::string> warnings;
};

// Throws UsageError, naming the parameter, if one is unknown, empty, repeated or out of range.
Query parse_query(const Target& target, Takes takes, Time now);

}  // namespace clbench::http
