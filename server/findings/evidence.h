// What every rule needs: finding rows, reading their intervals, and writing the verdict.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/findings.h"
#include "common/model/results.h"
#include "common/model/vocabulary.h"

namespace clbench::findings {

// A measurement of the result being judged. Null stands for one that is missing.
using Row = const v1::Measurement*;
using Rows = std::vector<Row>;
using Verdict = std::optional<v1::Finding>;

// One benchmark on one device.
struct Subject {
  const v1::Device& device;
  const v1::BenchmarkResult& result;

  // The rows of `metric` that have a usable value and all of `labels`.
  Rows rows(const Metric& metric, const Variant& labels = {},
            v1::Clock clock = v1::CLOCK_HOST) const;
  // The first of them.
  Row row(const Metric& metric, const Variant& labels = {}, v1::Clock clock = v1::CLOCK_HOST) const;

  bool is_cpu() const { return device.type() == v1::DEVICE_TYPE_CPU; }
  bool shares_memory() const { return is_cpu() || device.unified_memory(); }
};

// The ends of a row's confidence interval; its value where it has none.
double low(Row row);
double high(Row row);

// The interval's width as a share of the value. Shares and overlaps can be near zero, so theirs is
// taken against the whole.
double relative_width(Row row);
// Whether the value is known well enough to be quoted by itself.
bool is_firm(Row row);

// Whether `greater` is `worth` times `lesser`, which is what makes a remedy worth advising.
enum class Gain { kReal, kSmall, kUnknown };
Gain gain_of(Row greater, Row lesser, double worth);
// "8.1x faster", or for loose figures what their intervals assure. The gain must be real.
std::string gain_text(Row greater, Row lesser);

inline bool is(Row row, const Metric& metric) { return row->metric() == metric.name; }
inline bool is(Row row, const Label& wanted) {
  return label(row->labels(), wanted.name) == wanted.value;
}
std::string label_of(Row row, const LabelKey& key);
// A numeric label, or 0.
double number_of(Row row, const LabelKey& key);
double size_of(Row row);

// The row's own value of a label, and for labels_with() any value of it.
inline Label same(Row row, const LabelKey& key) { return {key, label_of(row, key)}; }
inline Label any(const LabelKey& key) { return {key, ""}; }
// The row's labels with `changes` made.
Variant labels_with(Row row, const Variant& changes = {});
// The labels on which all of the rows agree.
Variant common_labels(const Rows& rows);

template <typename Predicate>
Rows those(Rows rows, Predicate keep) {
  std::erase_if(rows, [&](Row row) { return !keep(row); });
  return rows;
}

// The first row with the greatest key.
template <typename Key>
Row greatest(const Rows& rows, Key key) {
  return rows.empty() ? nullptr : *std::ranges::max_element(rows, {}, key);
}

Rows labelled(const Rows& rows, const Variant& labels);
Row highest(const Rows& rows);
Row lowest(const Rows& rows);

// "48.6 GB/s", "128 MiB", "8.1x", "write".
std::string value_text(Row row);
std::string size_text(Row row);
// "a 16 MiB", "an 8 MiB".
std::string a_size(Row row);
std::string factor_text(double factor);
std::string transfer_word(Row row);

// A finding in the making. It is a warning until something excuses it.
class Draft {
 public:
  Draft(std::string_view code, const Variant& labels);

  // Each adds a sentence, and gives it a capital.
  Draft& say(std::string_view sentence);
  Draft& advise(std::string_view sentence);
  // Makes it a note, and says why if a reason is given and it was not one already.
  Draft& note(std::string_view reason = {});
  // Adds evidence, leaving out missing and repeated rows. The first rows given are the ones kept.
  Draft& cite(const Rows& rows);

  Verdict done() { return std::move(finding_); }

 private:
  v1::Finding finding_;
  Rows cited_;
};

// "The figures are too loose to tell whether staging helps; measure again on a quiet host."
std::string too_loose(std::string_view question);

inline constexpr std::string_view kDisturbed = "Other work ran meanwhile, and may be the cause.";

}  // namespace clbench::findings
