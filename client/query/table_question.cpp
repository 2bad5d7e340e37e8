#include "client/query/table_question.h"

#include <cmath>

#include "common/text/text.h"

namespace clbench::query {
namespace {

constexpr std::string_view kBenchmarkKey = "benchmark";

Condition parse_condition(std::string_view text, std::size_t sign) {
  const bool or_equal = text.substr(sign + 1).starts_with('=');
  const std::string figure(trim(text.substr(0, sign)));
  const auto bound = parse_figure(trim(text.substr(sign + (or_equal ? 2 : 1))));
  if (figure.empty() || !bound || !std::isfinite(bound->value)) {
    throw UsageError("'" + clean_text(text) +
                     "' is no condition: write it like round_trip<15us or peak.fp32>=60TFLOP/s");
  }
  return {figure, text[sign] == '>', or_equal, *bound};
}

}  // namespace

void add_where(const std::string& text, history::Filter& filter,
               std::vector<Condition>& conditions) {
  for (const std::string& piece : split(text, ',')) {
    if (const std::size_t sign = piece.find_first_of("<>"); sign != std::string::npos) {
      conditions.push_back(parse_condition(piece, sign));
      continue;
    }
    const auto [name, value] = parse_label(piece);
    if (name == kBenchmarkKey) {
      filter.benchmarks.push_back(value);
    } else {
      (name == kMetricKey ? filter.metric : filter.labels[name]) = value;
    }
  }
}

}  // namespace clbench::query
