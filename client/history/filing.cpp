#include "client/history/filing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "client/history/calendar.h"
#include "client/history/digest.h"
#include "common/model/time.h"
#include "common/model/version.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::history {
namespace {

v1::Report header_of(const v1::Report& report) {
  v1::Report header;
  header.set_schema_version(kSchemaVersion);
  header.set_run_id(report.run_id());
  if (report.has_started_at()) *header.mutable_started_at() = report.started_at();
  header.set_client_version(report.client_version());
  header.set_command(report.command());
  return header;
}

FiledResult file_result(const v1::Device& device, v1::BenchmarkResult result, Time fallback) {
  const Time measured_at = result.has_measured_at() ? to_time(result.measured_at()) : fallback;
  FiledResult filed{.device_id = device.id(),
                    .benchmark = result.name(),
                    .time = measured_at,
                    .measured_at = measured_at,
                    .profile = result.profile() == v1::PROFILE_UNSPECIFIED ? v1::PROFILE_STANDARD
                                                                           : result.profile(),
                    .method = result.method_version(),
                    .status = result.status(),
                    .flags = (result.contended() ? kContended : 0) |
                             (result.forced() ? kForced : 0) | (result.narrowed() ? kNarrowed : 0),
                    .conditions = pack_conditions(device, result)};
  filed.packed = pack(std::move(result));
  return filed;
}

void require(bool holds, const std::string& place, const std::string& mistake) {
  if (!holds) throw UsageError(clean_text(place + ": " + mistake));
}

void validate(const v1::BenchmarkResult& result, const std::string& device) {
  require(!result.name().empty(), device, "a benchmark has no name");
  const std::string place = device + ", benchmark " + result.name();
  require(result.status() != v1::STATUS_UNSPECIFIED, place, "the status is missing or unknown");
  for (const v1::Measurement& measurement : result.measurements()) {
    require(!measurement.metric().empty(), place, "a measurement has no metric");
    if (std::isfinite(measurement.value()) && std::isfinite(measurement.ci_low()) &&
        std::isfinite(measurement.ci_high())) {
      continue;
    }
    require(false, place, measurement.metric() + " is not a finite number");
  }
}

void validate(const v1::Report& report) {
  if (report.schema_version() == 0) {
    throw UsageError("not a clbench report: it has no schema_version");
  }
  if (report.schema_version() > kSchemaVersion) {
    throw UsageError(fmt::format(
        "the report has schema_version {} and this release reads up to {}: upgrade clbench",
        report.schema_version(), kSchemaVersion));
  }
  if (report.hosts().empty()) throw UsageError("the report has no hosts");
  for (const v1::Host& host : report.hosts()) {
    require(!host.name().empty(), "the report", "a host has no name");
    std::set<std::string> ids;
    for (const v1::Device& device : host.devices()) {
      require(!device.id().empty(), "host " + host.name(), "a device has no id");
      const std::string place = "host " + host.name() + ", device " + device.id();
      require(ids.insert(device.id()).second, place, "listed twice");
      for (const v1::BenchmarkResult& result : device.benchmarks()) validate(result, place);
    }
  }
}

// Fills in the time and the id that a report of `latest` or `devices` may lack.
v1::Report completed_header(const v1::Report& report) {
  v1::Report header = header_of(report);
  if (!header.has_started_at()) {
    Time newest;
    for (const v1::Host& host : report.hosts()) {
      for (const v1::Device& device : host.devices()) {
        for (const v1::BenchmarkResult& result : device.benchmarks()) {
          newest = std::max(newest, to_time(result.measured_at()));
        }
      }
    }
    if (newest == Time()) throw UsageError("the report has neither started_at nor a measured_at");
    *header.mutable_started_at() = to_timestamp(newest);
  }
  if (header.run_id().empty()) {
    header.set_run_id(fmt::format("import-{:016x}", digest(serialize(header))));
  }
  return header;
}

// The visit for a result that another run measured.
FiledVisit& implied_visit(std::vector<FiledVisit>& visits, const FiledVisit& own,
                          const v1::Device& device, const std::string& run_id, Time time) {
  auto visit =
      std::ranges::find(visits, run_id, [](const FiledVisit& v) { return v.run.run_id(); });
  if (visit == visits.end()) {
    visit = visits.insert(visit, {.position = own.position, .scope = kImplied, .host = own.host});
    visit->run.set_schema_version(kSchemaVersion);
    visit->run.set_run_id(run_id);
    visit->host.clear_devices();
    visit->host.clear_driver_faults();
    visit->host.clear_error();
    visit->host.set_status(v1::STATUS_OK);
  }
  if (!visit->run.has_started_at() || time < to_time(visit->run.started_at())) {
    *visit->run.mutable_started_at() = to_timestamp(time);
  }
  const auto& listed = visit->host.devices();
  if (std::ranges::count(listed, device.id(), &v1::Device::id) == 0) {
    *visit->host.add_devices() = device;
  }
  return *visit;
}

std::vector<FiledVisit> split_by_run(FiledVisit own) {
  std::vector<FiledVisit> visits;
  const Time started_at = to_time(own.run.started_at());
  for (v1::Device& device : *own.host.mutable_devices()) {
    auto results = std::move(*device.mutable_benchmarks());
    device.clear_benchmarks();
    for (v1::BenchmarkResult& result : results) {
      const std::string run_id = result.run_id();
      FiledResult filed = file_result(device, std::move(result), started_at);
      const bool foreign = !run_id.empty() && run_id != own.run.run_id();
      // The host's clock was behind. One that was ahead shows when the history is read.
      if (run_id == own.run.run_id() && filed.time < started_at - kClockSlack)
        filed.time = started_at;
      FiledVisit& visit = foreign ? implied_visit(visits, own, device, run_id, filed.time) : own;
      visit.results.push_back(std::move(filed));
    }
  }
  if (visits.empty() || !own.results.empty()) visits.push_back(std::move(own));
  return visits;
}

// Whether the command line that made the report asked for only some of what the host has.
bool picks_a_part(const std::string& command, const v1::Host& host) {
  const auto names_a_benchmark = [&](const std::string& word) {
    return std::ranges::any_of(host.devices(), [&](const v1::Device& device) {
      return std::ranges::count(device.benchmarks(), word, &v1::BenchmarkResult::name) > 0;
    });
  };
  return std::ranges::any_of(split(command, ' '), [&](const std::string& word) {
    return word.starts_with("--device") || word.starts_with("--where") || word == "devices" ||
           names_a_benchmark(word);
  });
}

}  // namespace

FiledVisit file_host(const v1::Report& run, const v1::Host& host, const Recording& recording,
                     Time now) {
  FiledVisit visit{.run = header_of(run),
                   .remeasure = recording.remeasure,
                   .position = recording.position,
                   .scope = recording.selective || recording.remeasure ? kSelective : kWhole,
                   .selectors = recording.all_devices ? "\n" : "",
                   .host = host};
  for (const std::string& each : recording.selectors) visit.selectors += clean_text(each) + "\n";
  const Time started_at = to_time(run.started_at());
  for (v1::Device& device : *visit.host.mutable_devices()) {
    for (v1::BenchmarkResult& result : *device.mutable_benchmarks()) {
      FiledResult filed = file_result(device, std::move(result), started_at);
      // One night with a wrong clock on the host must not pass for the newest ever after.
      filed.time = std::clamp(filed.time, started_at, std::max(started_at, now));
      visit.results.push_back(std::move(filed));
    }
    device.clear_benchmarks();
  }
  return visit;
}

std::vector<FiledVisit> file_report(const v1::Report& report) {
  validate(report);
  const v1::Report header = completed_header(report);
  std::vector<FiledVisit> visits;
  std::size_t position = 0;
  for (const v1::Host& host : report.hosts()) {
    const Scope scope = picks_a_part(report.command(), host) ? kSelective : kWhole;
    FiledVisit own{.run = header, .position = position++, .scope = scope, .host = host};
    std::ranges::move(split_by_run(std::move(own)), std::back_inserter(visits));
  }
  return visits;
}

}  // namespace clbench::history
