#include "client/html/trends.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "common/model/labels.h"
#include "common/model/results.h"
#include "common/model/time.h"

namespace clbench::html {
namespace {

// A benchmark, a metric and its labels.
using FigureName = std::tuple<std::string, std::string, Labels>;

struct Alerted {
  std::set<FigureName> all;
  // One fault can spoil dozens of figures. These few stand for them.
  std::set<FigureName> quoted;
};

Alerted alerted_on(const v1::Host& host, const v1::Device& device, const PageExtras& extras) {
  Alerted alerted;
  std::set<std::string> benchmarks;
  for (const analysis::AlertedFigure& each : extras.figures) {
    if (each.host != host.name() || each.device_id != device.id()) continue;
    const FigureName name(each.figure.benchmark, each.figure.column.metric,
                          each.figure.column.labels);
    alerted.all.insert(name);
    if (benchmarks.insert(each.figure.benchmark).second) alerted.quoted.insert(name);
  }
  if (extras.check == nullptr) return alerted;
  for (const v1::Alert& alert : extras.check->alerts()) {
    if (alert.host() != host.name() || alert.device_id() != device.id() || alert.metric().empty())
      continue;
    const FigureName name(alert.benchmark(), alert.metric(), sorted(alert.labels()));
    alerted.all.insert(name);
    alerted.quoted.insert(name);
  }
  return alerted;
}

// By run if possible, because a host's clock may be wrong, and two runs may bear the same time.
void end_at(const v1::BenchmarkResult& result, v1::Series& series) {
  auto& points = *series.mutable_points();
  if (const auto own = std::ranges::find(points, result.run_id(), &v1::Point::run_id);
      own != points.end()) {
    points.erase(own + 1, points.end());
    return;
  }
  const Time end = to_time(result.measured_at());
  keep_if(points, [&](const v1::Point& point) { return to_time(point.measured_at()) <= end; });
}

// Adds the result's figure to its series, unless the history has it there.
void add_own_point(const v1::Device& device, const v1::BenchmarkResult& result,
                   const v1::Measurement& measurement, std::vector<Trend>& trends) {
  const Labels labels = sorted(measurement.labels());
  const auto found = std::ranges::find_if(trends, [&](const Trend& trend) {
    const v1::Series& series = trend.series;
    return series.method_version() == result.method_version() &&
           series.profile() == result.profile() && series.metric() == measurement.metric() &&
           series.clock() == measurement.clock() && sorted(series.labels()) == labels;
  });
  v1::Series& series = (found == trends.end() ? trends.emplace_back() : *found).series;
  if (series.points().empty()) {
    series.set_benchmark(result.name());
    series.set_method_version(result.method_version());
    series.set_profile(result.profile());
    series.set_metric(measurement.metric());
    *series.mutable_labels() = measurement.labels();
    series.set_clock(measurement.clock());
    series.set_unit(measurement.unit());
    series.set_headline(measurement.headline());
    series.set_title(measurement.title());
  } else if (series.points().rbegin()->run_id() == result.run_id()) {
    return;
  }
  const history::Conditions before{
      .driver = series.points().empty() ? "" : series.points().rbegin()->driver_version()};
  v1::Point& point = *series.add_points();
  point.set_run_id(result.run_id());
  *point.mutable_measured_at() = result.measured_at();
  point.set_value(measurement.value());
  point.set_comparable(result.status() == v1::STATUS_OK && !is_disturbed(result) &&
                       !result.narrowed());
  for (const history::Change& change :
       history::changes_between(before, {.driver = device.driver_version()}))
    point.add_changes(change.text);
}

}  // namespace

std::map<std::string, std::vector<Trend>> trends_of(const v1::Host& host, const v1::Device& device,
                                                    const PageExtras& extras) {
  std::map<std::string, std::vector<Trend>> trends;
  if (!extras.trends || device.benchmarks().empty()) return trends;
  history::Filter filter{.hosts = {host.name()}, .devices = {device.id()}, .headline_only = true};
  const auto read = [&] {
    v1::SeriesList list = extras.trends(filter);
    for (v1::Series& series : *list.mutable_series()) {
      const v1::BenchmarkResult* result = find_result(device, series.benchmark());
      if (result == nullptr || series.device_id() != device.id()) continue;
      if (!filter.headline_only && (series.headline() || sorted(series.labels()) != filter.labels))
        continue;
      end_at(*result, series);
      if (!series.points().empty()) trends[result->name()].push_back({std::move(series)});
    }
  };
  read();
  const Alerted alerted = alerted_on(host, device, extras);
  filter.headline_only = false;
  for (const auto& [benchmark, metric, labels] : alerted.quoted) {
    filter.benchmarks = {benchmark};
    filter.metric = metric;
    filter.labels = labels;
    read();
  }
  for (const v1::BenchmarkResult& result : device.benchmarks()) {
    std::vector<Trend>& own = trends[result.name()];
    for (const v1::Measurement& each : result.measurements()) {
      if (each.headline() && has_figure(&each)) add_own_point(device, result, each, own);
    }
    for (auto& [series, is_alerted] : own)
      is_alerted = alerted.all.contains({result.name(), series.metric(), sorted(series.labels())});
  }
  return trends;
}

TrendSource trends_from(const history::Store& store, std::size_t points,
                        const history::Filter& period) {
  return [&store, points, since = period.since, until = period.until](history::Filter filter) {
    filter.since = since;
    filter.until = until;
    return store.series(filter, {}, points);
  };
}

Time end_of(const v1::Report& report) {
  Time end = to_time(report.started_at());
  for (const HostedDevice& each : devices_of(report)) {
    for (const v1::BenchmarkResult& result : each.device->benchmarks())
      end = std::max(end, to_time(result.measured_at()));
  }
  return end;
}

}  // namespace clbench::html
