#include "server/findings/evidence.h"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "common/text/text.h"
#include "common/text/units.h"

namespace clbench::findings {
namespace {

// Enough for a bug report. A thorough run has hundreds of rows that say the same.
constexpr std::size_t kMaxEvidence = 12;
// An interval wider than this share of its value hides the losses that are worth an alert.
constexpr double kWideInterval = 0.3;
// The least factor that does not print as "1.0x".
constexpr double kLeastFactor = 1.1;

// Rules divide by times and rates, so only a ratio may be zero or less.
bool is_usable(const v1::Measurement& row) {
  return is_measured(row) && std::isfinite(row.value()) &&
         (row.value() > 0 || row.unit() == unit::kRatio);
}

void append(std::string& text, std::string_view sentence) {
  if (sentence.empty()) return;
  if (!text.empty()) text += ' ';
  text += static_cast<char>(std::toupper(static_cast<unsigned char>(sentence.front())));
  text += sentence.substr(1);
}

}  // namespace

Rows Subject::rows(const Metric& metric, const Variant& labels, v1::Clock clock) const {
  Rows found;
  for (const v1::Measurement& candidate : result.measurements()) {
    const bool same_clock = (candidate.clock() == v1::CLOCK_DEVICE) == (clock == v1::CLOCK_DEVICE);
    if (is(&candidate, metric) && same_clock && is_usable(candidate) &&
        has_labels(candidate.labels(), labels.labels())) {
      found.push_back(&candidate);
    }
  }
  return found;
}

Row Subject::row(const Metric& metric, const Variant& labels, v1::Clock clock) const {
  const Rows found = rows(metric, labels, clock);
  return found.empty() ? nullptr : found.front();
}

double low(Row row) { return row->has_ci_low() ? row->ci_low() : row->value(); }
double high(Row row) { return row->has_ci_high() ? row->ci_high() : row->value(); }

double relative_width(Row row) {
  const double scale = row->unit() == unit::kRatio ? std::max(1.0, row->value()) : row->value();
  return scale > 0 ? (high(row) - low(row)) / scale : 0;
}

bool is_firm(Row row) { return relative_width(row) <= kWideInterval; }

Gain gain_of(Row greater, Row lesser, double worth) {
  if (greater->value() >= worth * lesser->value())
    return low(greater) > high(lesser) ? Gain::kReal : Gain::kUnknown;
  const bool known = (is_firm(greater) && is_firm(lesser)) || high(greater) < worth * low(lesser);
  return known ? Gain::kSmall : Gain::kUnknown;
}

std::string gain_text(Row greater, Row lesser) {
  if (is_firm(greater) && is_firm(lesser))
    return factor_text(greater->value() / lesser->value()) + " faster";
  const double least = low(greater) / high(lesser);
  return least < kLeastFactor ? "somewhat faster" : "at least " + factor_text(least) + " faster";
}

std::string too_loose(std::string_view question) {
  return fmt::format("The figures are too loose to tell whether {}; measure again on a quiet host.",
                     question);
}

std::string label_of(Row row, const LabelKey& key) { return label(row->labels(), key.name); }

double number_of(Row row, const LabelKey& key) {
  return static_cast<double>(leading_number<std::uint64_t>(label_of(row, key)).value_or(0));
}

double size_of(Row row) { return number_of(row, kSize); }

Variant labels_with(Row row, const Variant& changes) {
  Labels labels = changes.labels();
  labels.insert(row->labels().begin(), row->labels().end());
  std::erase_if(labels, [](const auto& pair) { return pair.second.empty(); });
  return Variant(labels);
}

Variant common_labels(const Rows& rows) {
  Labels labels = rows.empty() ? Labels() : labels_with(rows.front()).labels();
  for (const Row row : rows) {
    std::erase_if(
        labels, [&](const auto& pair) { return label(row->labels(), pair.first) != pair.second; });
  }
  return Variant(labels);
}

Rows labelled(const Rows& rows, const Variant& labels) {
  return those(rows, [&](Row row) { return has_labels(row->labels(), labels.labels()); });
}

Row highest(const Rows& rows) {
  return greatest(rows, [](Row row) { return row->value(); });
}

Row lowest(const Rows& rows) {
  return greatest(rows, [](Row row) { return -row->value(); });
}

std::string value_text(Row row) { return format_value(row->value(), row->unit()); }

std::string size_text(Row row) { return format_size(static_cast<std::uint64_t>(size_of(row))); }

std::string a_size(Row row) {
  const std::string size = size_text(row);
  const std::string whole = size.substr(0, size.find_first_of(". "));
  return (whole.starts_with('8') || whole == "11" || whole == "18" ? "an " : "a ") + size;
}

std::string factor_text(double factor) {
  return fmt::format("{:.{}f}x", factor, factor < 9.95 ? 1 : 0);
}

std::string transfer_word(Row row) {
  if (is(row, Direction::kToDevice)) return "write";
  return is(row, Direction::kToHost) ? "read" : "transfer";
}

Draft::Draft(std::string_view code, const Variant& labels) {
  finding_.set_code(std::string(code));
  finding_.set_severity(v1::SEVERITY_WARNING);
  finding_.set_audience(audience_of(finding_));
  finding_.mutable_labels()->insert(labels.labels().begin(), labels.labels().end());
}

Draft& Draft::say(std::string_view sentence) {
  append(*finding_.mutable_message(), sentence);
  return *this;
}

Draft& Draft::advise(std::string_view sentence) {
  append(*finding_.mutable_advice(), sentence);
  return *this;
}

Draft& Draft::note(std::string_view reason) {
  if (finding_.severity() != v1::SEVERITY_NOTE) say(reason);
  finding_.set_severity(v1::SEVERITY_NOTE);
  return *this;
}

Draft& Draft::cite(const Rows& rows) {
  for (const Row row : rows) {
    if (!row || cited_.size() == kMaxEvidence || std::ranges::count(cited_, row) > 0) continue;
    cited_.push_back(row);
    *finding_.add_evidence() = *row;
  }
  return *this;
}

}  // namespace clbench::findings
