#include "client/query/ranking.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "client/render/rows.h"
#include "common/model/time.h"

namespace clbench::query {
namespace {

// Null unless the row has a value there.
const v1::TableCell* figure_in(const v1::TableRow& row, const std::string& id) {
  const auto cell = row.cells().find(id);
  return cell != row.cells().end() && cell->second.has_value() ? &cell->second : nullptr;
}

// A row without figures keeps the time that it came with.
void judge_age(v1::TableRow& row, Time as_of, Seconds max_age) {
  std::optional<Time> newest;
  for (auto& [id, cell] : *row.mutable_cells()) {
    if (!cell.has_value()) continue;
    const Time time = to_time(cell.measured_at());
    if (as_of - time > max_age || row.standing() != v1::STANDING_CURRENT) cell.set_ranked(false);
    newest = std::max(time, newest.value_or(time));
  }
  if (newest) *row.mutable_measured_at() = to_timestamp(*newest);
  if (!row.has_measured_at()) return;
  row.set_age_seconds(std::max(Seconds(as_of - to_time(row.measured_at())).count(), 0.0));
  if (row.standing() == v1::STANDING_CURRENT && row.age_seconds() > max_age.count()) {
    row.set_standing(v1::STANDING_STALE);
  }
}

// Ties are those of the table that `run` prints, less any figure that only a loose interval lifts
// above a better one.
void mark_best(v1::DeviceTable& table, const v1::TableColumn& column) {
  std::vector<v1::Measurement> measurements(table.rows_size());
  render::Row contest;
  for (int i = 0; i < table.rows_size(); ++i) {
    const v1::TableCell* cell = figure_in(table.rows(i), column.id());
    v1::Measurement& one = measurements[i];
    contest.cells.push_back(&one);
    if (cell == nullptr || !cell->ranked()) continue;
    one.set_status(v1::STATUS_OK);
    one.set_unit(column.unit());
    one.set_better(column.better());
    one.set_value(cell->value());
    if (cell->has_ci_low()) one.set_ci_low(cell->ci_low());
    if (cell->has_ci_high()) one.set_ci_high(cell->ci_high());
  }
  const render::ColumnSet tied = render::best_cells(contest);
  const double sign = column.better() == v1::BETTER_LOWER ? -1 : 1;
  double runner_up = std::numeric_limits<double>::lowest();
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    if (tied.contains(i) || !measurements[i].has_value()) continue;
    runner_up = std::max(runner_up, sign * measurements[i].value());
  }
  for (const std::size_t i : tied) {
    if (sign * measurements[i].value() < runner_up) continue;
    table.mutable_rows(static_cast<int>(i))->mutable_cells()->at(column.id()).set_best(true);
  }
}

template <typename Key>
void sort_by(v1::DeviceTable& table, const Key& key) {
  std::stable_sort(table.mutable_rows()->pointer_begin(), table.mutable_rows()->pointer_end(),
                   [&](const auto* one, const auto* other) { return key(*one) < key(*other); });
}

// Either way round, figures that are not ranked follow those that are, and empty cells come last.
void sort_by_figure(v1::DeviceTable& table, const v1::TableColumn& column) {
  const bool rising = (column.better() == v1::BETTER_LOWER) != table.reversed();
  sort_by(table, [&](const v1::TableRow& row) {
    const v1::TableCell* cell = figure_in(row, column.id());
    if (cell == nullptr) return std::pair(2, 0.0);
    return std::pair(cell->ranked() ? 0 : 1, rising ? cell->value() : -cell->value());
  });
}

void sort_rows(v1::DeviceTable& table) {
  const std::string& order = table.sorted_by();
  const auto column = std::ranges::find(table.columns(), order, &v1::TableColumn::id);
  if (column != table.columns().end()) return sort_by_figure(table, *column);
  if (order == kByDevice) sort_by(table, [](const v1::TableRow& row) { return row.device_name(); });
  if (order == kByAge) {
    sort_by(table, [](const v1::TableRow& row) {
      return row.has_age_seconds() ? row.age_seconds() : std::numeric_limits<double>::max();
    });
  }
  if (table.reversed()) {
    std::reverse(table.mutable_rows()->pointer_begin(), table.mutable_rows()->pointer_end());
  }
}

}  // namespace

bool is_row_order(const std::string& sort) {
  return sort == kByHost || sort == kByDevice || sort == kByAge;
}

void rank(v1::DeviceTable& table, const std::vector<Condition>& conditions) {
  keep_if(*table.mutable_rows(), [&](const v1::TableRow& row) {
    return std::ranges::all_of(conditions, [&](const Condition& condition) {
      const v1::TableCell* cell = figure_in(row, condition.figure);
      return cell != nullptr && condition.holds(cell->value());
    });
  });
  for (v1::TableRow& row : *table.mutable_rows()) {
    judge_age(row, to_time(table.as_of()), Seconds(table.max_age_seconds()));
  }
  for (const v1::TableColumn& column : table.columns()) mark_best(table, column);
  sort_rows(table);
}

}  // namespace clbench::query
