#include "server/findings/evidence.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "proto/support/units.h"

namespace clbench::findings {
namespace {

// Enough for a bug report. A thorough run has hundreds of rows that say the same.
constexpr std::size_t kMaxEvidence = 12;

// Rules divide by times and rates, so only a ratio may be zero or less.
bool is_usable(const v1::Measurement& row) {
  return is_measured(row) && std::isfinite(row.value()) &&
         (row.value() > 0 || row.unit() == "ratio");
}

void append(std::string& text, std::string_view sentence) {
  if (sentence.empty()) return;
  if (!text.empty()) text += ' ';
  text += static_cast<char>(std::toupper(static_cast<unsigned char>(sentence.front())));
  text += sentence.substr(1);
}

}  // namespace

Rows Subject::rows(std::string_view metric, const Labels& labels, v1::Clock clock) const {
  Rows found;
  for (const v1::Measurement& candidate : result.measurements()) {
    const bool same_clock = (candidate.clock() == v1::CLOCK_DEVICE) == (clock == v1::CLOCK_DEVICE);
    if (candidate.metric() == metric && same_clock && is_usable(candidate) &&
        has_labels(candidate.labels(), labels)) {
      found.push_back(&candidate);
    }
  }
  return found;
}

Row Subject::row(std::string_view metric, const Labels& labels, v1::Clock clock) const {
  const Rows found = rows(metric, labels, clock);
  return found.empty() ? nullptr : found.front();
}

double low(Row row) { return row->has_ci_low() ? row->ci_low() : row->value(); }
double high(Row row) { return row->has_ci_high() ? row->ci_high() : row->value(); }

std::string label_of(Row row, const std::string& name) { return label(row->labels(), name); }

double number_of(Row row, const std::string& name) {
  const std::string text = label_of(row, name);
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return static_cast<double>(number);
}

double size_of(Row row) { return number_of(row, "size"); }

Labels labels_with(Row row, const Labels& changes) {
  Labels labels = changes;
  labels.insert(row->labels().begin(), row->labels().end());
  std::erase_if(labels, [](const auto& pair) { return pair.second.empty(); });
  return labels;
}

Labels common_labels(const Rows& rows) {
  Labels labels = rows.empty() ? Labels() : labels_with(rows.front());
  for (const Row row : rows) {
    std::erase_if(labels,
                  [&](const auto& pair) { return label_of(row, pair.first) != pair.second; });
  }
  return labels;
}

Rows labelled(const Rows& rows, const Labels& labels) {
  return those(rows, [&](Row row) { return has_labels(row->labels(), labels); });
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
  const std::string direction = label_of(row, "direction");
  if (direction == "h2d") return "write";
  return direction == "d2h" ? "read" : "transfer";
}

Draft::Draft(std::string_view code, const Labels& labels) {
  finding_.set_code(std::string(code));
  finding_.set_severity(v1::SEVERITY_WARNING);
  finding_.mutable_labels()->insert(labels.begin(), labels.end());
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
