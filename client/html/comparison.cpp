#include "client/html/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "client/analysis/statistics.h"
#include "proto/support/model.h"

namespace clbench::html {
namespace {

// With fewer, the median says too little about what is normal.
constexpr std::size_t kFewestPeers = 4;
// A table of 25,000 healthy cells then has about two that are shaded by chance.
constexpr double kOutlierSigmas = 4;
// In logarithms, about 10%; for a ratio, the difference. Smaller gaps do not matter to anyone.
constexpr double kSmallestGap = 0.1;

std::string title_of(const v1::Measurement& measurement) {
  if (!measurement.title().empty()) return measurement.title();
  Labels labels = sorted(measurement.labels());
  labels.erase("size");
  return measurement.metric() + (labels.empty() ? "" : " " + describe_labels(labels));
}

bool belongs_in(const Column& column, const v1::Measurement& measurement) {
  return measurement.headline() && measurement.unit() == column.unit &&
         title_of(measurement) == column.title;
}

// Keeps a benchmark's columns together, in the order in which they first appear.
void add_columns(const v1::BenchmarkResult& result, std::vector<Column>& columns) {
  for (const v1::Measurement& measurement : result.measurements()) {
    if (!measurement.headline()) continue;
    const auto first = std::ranges::find(columns, result.name(), &Column::benchmark);
    const auto last = std::find_if(first, columns.end(), [&](const Column& column) {
      return column.benchmark != result.name();
    });
    if (std::none_of(first, last,
                     [&](const Column& column) { return belongs_in(column, measurement); })) {
      columns.insert(
          last, {result.name(), title_of(measurement), measurement.unit(), measurement.better()});
    }
  }
}

Cell cell_of(const v1::Device& device, const Column& column) {
  Cell cell;
  for (const v1::BenchmarkResult& result : device.benchmarks()) {
    if (result.name() != column.benchmark) continue;
    cell.result = &result;
    for (const v1::Measurement& measurement : result.measurements()) {
      if (belongs_in(column, measurement)) return {&result, &measurement};
    }
  }
  return cell;
}

void mark_outliers(Comparison& comparison, std::size_t column) {
  using PeerKey = std::tuple<std::string, Labels, v1::Profile, std::uint32_t>;
  const bool is_ratio = comparison.columns[column].unit == "ratio";
  std::map<PeerKey, std::vector<Cell*>> groups;
  for (Row& row : comparison.rows) {
    Cell& cell = row.cells[column];
    if (cell.measurement == nullptr || !is_measured(*cell.measurement)) continue;
    const double value = cell.measurement->value();
    if (!std::isfinite(value) || (!is_ratio && value <= 0)) continue;
    if (cell.result->contended() || cell.result->forced()) continue;
    groups[{row.device->name(), sorted(cell.measurement->labels()), cell.result->profile(),
            cell.result->method_version()}]
        .push_back(&cell);
  }
  for (const auto& [key, cells] : groups) {
    std::vector<double> values;
    values.reserve(cells.size());
    for (const Cell* cell : cells) values.push_back(cell->measurement->value());
    const auto deviations = find_outliers(values, is_ratio);
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i]->deviation = deviations[i];
  }
}

}  // namespace

std::vector<std::optional<Deviation>> find_outliers(std::span<const double> values, bool is_ratio) {
  std::vector<std::optional<Deviation>> deviations(values.size());
  if (values.size() < kFewestPeers) return deviations;

  std::vector<double> gaps(values.begin(), values.end());
  if (!is_ratio) std::ranges::transform(gaps, gaps.begin(), [](double x) { return std::log(x); });
  const double centre = analysis::median(gaps);
  for (double& gap : gaps) gap -= centre;
  std::vector<double> distances = gaps;
  for (double& distance : distances) distance = std::abs(distance);
  const double limit =
      std::max(kSmallestGap, kOutlierSigmas * analysis::kSigmaPerMad * analysis::median(distances));

  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (distances[i] <= limit) continue;
    deviations[i] = Deviation{is_ratio ? gaps[i] : std::expm1(gaps[i]), values.size()};
  }
  return deviations;
}

Comparison compare_devices(const v1::Report& report) {
  Comparison comparison;
  for (int index = 0; index < report.hosts_size(); ++index) {
    for (const v1::Device& device : report.hosts(index).devices()) {
      comparison.rows.push_back({index, &device});
      for (const auto& result : device.benchmarks()) add_columns(result, comparison.columns);
    }
  }
  for (Row& row : comparison.rows) {
    for (const Column& column : comparison.columns) {
      row.cells.push_back(cell_of(*row.device, column));
    }
  }
  for (std::size_t column = 0; column < comparison.columns.size(); ++column) {
    if (comparison.columns[column].better != v1::BETTER_UNSPECIFIED) {
      mark_outliers(comparison, column);
    }
  }
  return comparison;
}

}  // namespace clbench::html
