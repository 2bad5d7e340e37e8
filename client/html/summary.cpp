#include "client/html/summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "client/html/comparison.h"
#include "client/html/detail.h"
#include "client/html/json_writer.h"
#include "proto/support/model.h"
#include "proto/support/version.h"

namespace clbench::html {
namespace {

using Alerts = google::protobuf::RepeatedPtrField<v1::Alert>;

// A new fleet has thousands, which all say the same.
constexpr int kMostInconclusive = 200;

std::string problem(v1::Status status, const std::string& error) {
  if (status == v1::STATUS_OK || status == v1::STATUS_UNSPECIFIED) return "";
  return status_name(status) + (error.empty() ? "" : ": " + error);
}

void write_alerts(JsonWriter& json, const Alerts& alerts, int limit) {
  json.begin_array();
  for (int index = 0; index < std::min(limit, alerts.size()); ++index) {
    const v1::Alert& alert = alerts[index];
    json.begin_object().key("kind").text(alert.kind()).key("host").text(alert.host());
    json.key("device").text(alert.device_id());
    json.key("message").text(alert.message()).key("affected").begin_array();
    std::set<std::pair<std::string, std::string>> places = {{alert.host(), alert.device_id()}};
    for (const v1::Subject& subject : alert.affected()) {
      places.emplace(subject.host(), subject.device_id());
    }
    for (const auto& [host, device] : places)
      json.begin_array().text(host).text(device).end_array();
    json.end_array();
    json.key("since").integer(alert.first_seen().seconds()).end_object();
  }
  json.end_array();
}

void write_host(JsonWriter& json, const v1::Host& host) {
  json.begin_object().key("name").text(host.name()).key("labels").labels(sorted(host.labels()));
  json.key("notes").texts(host.notes()).key("problems").begin_array();
  const std::string own = problem(host.status(), host.error());
  if (!own.empty()) json.text(own);
  for (const v1::DriverFault& fault : host.driver_faults()) {
    json.text(fault.library() + " " + problem(fault.status(), fault.error()));
  }
  json.end_array().end_object();
}

void write_column(JsonWriter& json, const Column& column) {
  const int better = column.better == v1::BETTER_HIGHER  ? 1
                     : column.better == v1::BETTER_LOWER ? -1
                                                         : 0;
  json.begin_object().key("benchmark").text(column.benchmark).key("title").text(column.title);
  json.key("unit").text(column.unit).key("better").integer(better).end_object();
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

void write_cell(JsonWriter& json, const v1::Device& device, const Cell& cell) {
  json.begin_object();
  if (cell.measurement != nullptr && is_measured(*cell.measurement)) {
    json.key("value").figure(cell.measurement->value());
    const std::string size = label(cell.measurement->labels(), "size");
    if (!size.empty()) json.key("size").text(size);
    if (cell.result->contended() || cell.result->forced()) json.key("disturbed").boolean(true);
    if (cell.deviation) {
      json.key("deviation").figure(cell.deviation->amount);
      json.key("peers").integer(static_cast<std::int64_t>(cell.deviation->peers));
    }
  } else {
    const auto [status, reason] = absence(device, cell);
    json.key("status").text(status).key("reason").text(reason);
  }
  json.end_object();
}

void write_verdicts(JsonWriter& json, const v1::Device& device) {
  std::map<std::string, v1::Severity> worst;
  std::vector<std::string> problems;
  std::int64_t newest = 0;
  if (std::string own = problem(device.status(), device.error()); !own.empty()) {
    problems.push_back(std::move(own));
  }
  for (const v1::BenchmarkResult& result : device.benchmarks()) {
    newest = std::max(newest, result.measured_at().seconds());
    if (is_failure(result.status())) {
      problems.push_back(result.name() + " " + problem(result.status(), result.error()));
    }
    for (const v1::Finding& finding : result.findings()) {
      worst[finding.code()] = std::max(worst[finding.code()], finding.severity());
    }
  }
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  for (const auto& [code, severity] : worst) {
    (severity == v1::SEVERITY_WARNING ? warnings : notes).push_back(code);
  }
  json.key("measuredAt").integer(newest).key("problems").texts(problems);
  json.key("warnings").texts(warnings).key("notes").texts(notes);
}

void write_row(JsonWriter& json, const Row& row) {
  const v1::Device& device = *row.device;
  json.begin_object().key("host").integer(row.host_index).key("id").text(device.id());
  json.key("name").text(device.name()).key("type").text(type_name(device.type()));
  json.key("platform").text(device.platform()).key("driver").text(device.driver_version());
  write_verdicts(json, device);
  json.key("cells").begin_array();
  for (const Cell& cell : row.cells) write_cell(json, device, cell);
  json.end_array().end_object();
}

// Warnings first, each code once.
void write_findings(JsonWriter& json, const std::vector<Row>& rows) {
  struct Shared {
    const v1::Finding* first = nullptr;
    std::set<std::int64_t> rows;
  };
  std::map<std::pair<bool, std::string>, Shared> findings;
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const v1::BenchmarkResult& result : rows[row].device->benchmarks()) {
      for (const v1::Finding& finding : result.findings()) {
        const std::pair key(finding.severity() != v1::SEVERITY_WARNING, finding.code());
        findings.try_emplace(key, Shared{&finding}).first->second.rows.insert(row);
      }
    }
  }
  json.begin_array();
  for (const auto& [key, shared] : findings) {
    write_finding_fields(json.begin_object(), *shared.first);
    json.key("devices").integer(std::ssize(shared.rows));
    json.key("example").integer(*shared.rows.begin()).end_object();
  }
  json.end_array();
}

}  // namespace

std::string summary_json(const v1::Report& report, const v1::CheckReport* check) {
  JsonWriter json;
  json.begin_object().key("version").text(version()).key("runId").text(report.run_id());
  json.key("command").text(report.command()).key("check");
  if (check == nullptr) {
    json.null();
  } else {
    write_alerts(json.begin_object().key("alerts"), check->alerts(), check->alerts_size());
    write_alerts(json.key("muted"), check->muted(), check->muted_size());
    write_alerts(json.key("inconclusive"), check->inconclusive(), kMostInconclusive);
    json.key("inconclusiveCount").integer(check->inconclusive_size()).end_object();
  }
  const Comparison comparison = compare_devices(report);
  json.key("hosts").begin_array();
  for (const v1::Host& host : report.hosts()) write_host(json, host);
  json.end_array().key("columns").begin_array();
  for (const Column& column : comparison.columns) write_column(json, column);
  json.end_array().key("devices").begin_array();
  for (const Row& row : comparison.rows) write_row(json, row);
  write_findings(json.end_array().key("findings"), comparison.rows);
  return json.end_object().take();
}

}  // namespace clbench::html
