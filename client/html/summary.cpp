#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "client/html/detail.h"
#include "client/html/page.h"
#include "client/html/page_json.h"
#include "common/model/findings.h"
#include "common/model/results.h"
#include "common/model/version.h"
#include "common/text/units.h"

namespace clbench::html {
namespace {

// A new fleet has thousands, which all say the same.
constexpr int kMostInconclusive = 200;

std::string problem(v1::Status status, const std::string& error) {
  if (status == v1::STATUS_OK || status == v1::STATUS_UNSPECIFIED) return "";
  return status_words(status, error);
}

json::object alert_json(const v1::Alert& alert) {
  std::set<std::pair<std::string, std::string>> places = {{alert.host(), alert.device_id()}};
  for (const v1::Subject& subject : alert.affected())
    places.emplace(subject.host(), subject.device_id());
  const auto place_json = [](const auto& place) { return json::array{place.first, place.second}; };
  return {{"kind", alert.kind()},
          {"host", alert.host()},
          {"device", alert.device_id()},
          {"message", alert.message()},
          {"affected", array_of(places, place_json)},
          {"since", alert.first_seen().seconds()},
          {"isNew", alert.new_()}};
}

json::value check_json(const v1::CheckReport* check) {
  if (check == nullptr) return nullptr;
  return json::object{
      {"alerts", array_of(check->alerts(), alert_json)},
      {"muted", array_of(check->muted(), alert_json)},
      {"watched", array_of(check->watched(), alert_json)},
      {"inconclusive",
       array_of(check->inconclusive() | std::views::take(kMostInconclusive), alert_json)},
      {"inconclusiveCount", check->inconclusive_size()}};
}

json::object host_json(const v1::Host& host) {
  json::array problems;
  if (const std::string own = problem(host.status(), host.error()); !own.empty())
    problems.emplace_back(own);
  for (const v1::DriverFault& fault : host.driver_faults())
    problems.emplace_back(fault.library() + " " + problem(fault.status(), fault.error()));
  return {{"name", host.name()},
          {"labels", labels_json(host.labels())},
          {"notes", array_of(host.notes(), std::identity())},
          {"problems", problems}};
}

json::object column_json(const Column& column) {
  const int better = column.better == v1::BETTER_HIGHER  ? 1
                     : column.better == v1::BETTER_LOWER ? -1
                                                         : 0;
  return {{"benchmark", column.benchmark},
          {"title", column.title},
          {"unit", column.unit},
          {"better", better}};
}

// The word in an empty cell, and the longer reason behind it.
std::pair<std::string, std::string> absence(const v1::Device& device, const Cell& cell) {
  if (cell.measurement != nullptr) {
    return {status_name(cell.measurement->status()), cell.measurement->reason()};
  }
  if (cell.result != nullptr) {
    if (cell.result->status() == v1::STATUS_OK) return {"not run", ""};
    return {status_name(cell.result->status()), cell.result->error()};
  }
  if (problem(device.status(), "").empty()) return {"not run", ""};
  return {status_name(device.status()), device.error()};
}

json::object cell_json(const v1::Device& device, const Cell& cell) {
  if (cell.measurement == nullptr || !is_measured(*cell.measurement)) {
    const auto [status, reason] = absence(device, cell);
    return {{"status", status}, {"reason", reason}};
  }
  json::object object;
  object["value"] = figure(cell.measurement->value());
  if (const std::string size = label(cell.measurement->labels(), kSize.name); !size.empty())
    object["size"] = size;
  if (is_disturbed(*cell.result)) object["disturbed"] = true;
  if (cell.alerted != nullptr) {
    const auto& [benchmark, column, value, reference] = cell.alerted->figure;
    object["deviation"] =
        figure(column.unit == unit::kRatio ? value - reference : value / reference - 1);
    object["peers"] = cell.alerted->peers;
  }
  return object;
}

json::object row_json(const Row& row) {
  const v1::Device& device = *row.device;
  std::map<std::string, bool> unwell;
  json::array problems;
  std::int64_t newest = 0;
  if (const std::string own = problem(device.status(), device.error()); !own.empty())
    problems.emplace_back(own);
  for (const v1::BenchmarkResult& result : device.benchmarks()) {
    newest = std::max(newest, result.measured_at().seconds());
    if (is_failure(result.status()))
      problems.emplace_back(result.name() + " " + problem(result.status(), result.error()));
    for (const v1::Finding& finding : result.findings())
      unwell[finding.code()] |= is_health_warning(finding);
  }
  json::array warnings;
  json::array notes;
  for (const auto& [code, warns] : unwell) (warns ? warnings : notes).emplace_back(code);
  return {{"host", row.host_index},
          {"id", device.id()},
          {"name", device.name()},
          {"type", type_name(device.type())},
          {"platform", device.platform()},
          {"driver", device.driver_version()},
          {"measuredAt", newest},
          {"problems", problems},
          {"warnings", warnings},
          {"notes", notes},
          {"cells", array_of(row.cells, std::bind_front(cell_json, std::cref(device)))}};
}

// Warnings, then advice, then notes; each code once.
json::array findings_json(const std::vector<Row>& rows) {
  struct Shared {
    const v1::Finding* first = nullptr;
    std::set<std::int64_t> rows;
  };
  std::map<std::pair<int, std::string>, Shared> findings;
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const v1::BenchmarkResult& result : rows[row].device->benchmarks()) {
      for (const v1::Finding& finding : result.findings()) {
        const std::pair key(is_health_warning(finding)                   ? 0
                            : finding.severity() == v1::SEVERITY_WARNING ? 1
                                                                         : 2,
                            finding.code());
        findings.try_emplace(key, Shared{&finding}).first->second.rows.insert(row);
      }
    }
  }
  return array_of(findings, [](const auto& entry) {
    json::object object = finding_json(*entry.second.first);
    object["devices"] = entry.second.rows.size();
    object["example"] = *entry.second.rows.begin();
    return object;
  });
}

}  // namespace

std::string summary_json(const v1::Report& report, const v1::CheckReport* check,
                         AlertedFigures figures) {
  const Comparison comparison = compare_devices(report, figures);
  return page_json(json::object{{"version", version()},
                                {"runId", report.run_id()},
                                {"command", report.command()},
                                {"check", check_json(check)},
                                {"hosts", array_of(report.hosts(), host_json)},
                                {"columns", array_of(comparison.columns, column_json)},
                                {"devices", array_of(comparison.rows, row_json)},
                                {"findings", findings_json(comparison.rows)}});
}

}  // namespace clbench::html
