#include "client/html/detail.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "proto/support/model.h"
#include "proto/support/text.h"
#include "proto/support/units.h"

namespace clbench::html {
namespace {

// Named values, in the order shown. An empty value is unknown and is left out.
using Facts = std::vector<std::pair<std::string_view, std::string>>;

void write_facts(JsonWriter& json, const Facts& facts) {
  json.begin_object();
  for (const auto& [name, value] : facts) {
    if (!value.empty()) json.key(name).text(value);
  }
  json.end_object();
}

std::string if_known(bool known, std::string text) { return known ? std::move(text) : ""; }

Facts device_facts(const v1::Host& host, const v1::Device& device) {
  return {
      {"Id", device.id()},
      {"Platform", device.platform()},
      {"Vendor", device.vendor()},
      {"Driver", device.driver_version()},
      {"OpenCL", device.opencl_version()},
      {"Memory", if_known(device.memory_bytes() > 0, format_value(device.memory_bytes(), "B"))},
      {"Compute units",
       if_known(device.compute_units() > 0, std::to_string(device.compute_units()))},
      {"PCI address", device.pci_address()},
      {"UUID", device.uuid()},
      {"Agent", host.agent_version()},
  };
}

std::string describe_link(const v1::Link& link) {
  if (!link.has_width() || !link.has_gigatransfers()) return "";
  std::string text = fmt::format("{:g} GT/s x{}", link.gigatransfers(), link.width());
  if (link.max_width() > link.width() || link.max_gigatransfers() > link.gigatransfers()) {
    text += fmt::format(" of {:g} GT/s x{}", link.max_gigatransfers(), link.max_width());
  }
  return text;
}

Facts conditions(const v1::BenchmarkResult& result) {
  const v1::Context& context = result.context();
  const auto listed = [](const auto& texts) { return join({texts.begin(), texts.end()}, "; "); };
  const std::string reasons = listed(context.throttle_reasons());
  return {
      {"Profile", profile_name(result.profile()) + (result.narrowed() ? ", narrowed" : "")},
      {"Run", result.run_id()},
      {"Link", describe_link(context.link())},
      {"Core clock", if_known(context.has_core_clock_hertz(),
                              fmt::format("{:.0f} MHz", context.core_clock_hertz() / 1e6))},
      {"Temperature", if_known(context.has_temperature_celsius(),
                               fmt::format("{:.0f} °C", context.temperature_celsius()))},
      {"Throttled", if_known(context.throttled(), reasons.empty() ? "yes" : reasons)},
      {"Host load", if_known(context.has_host_load(), fmt::format("{:.1f}", context.host_load()))},
      {"NUMA", context.numa_binding()},
      {"Kernel", context.kernel_version()},
      {"Contended", if_known(result.contended(),
                             context.other_work().empty() ? "yes" : listed(context.other_work()))},
      {"Forced", if_known(result.forced(), "yes")},
      {"Notes", listed(result.notes())},
  };
}

void write_findings(JsonWriter& json, const v1::BenchmarkResult& result) {
  json.begin_array();
  for (const v1::Finding& finding : result.findings()) {
    write_finding_fields(json.begin_object(), finding);
    json.end_object();
  }
  json.end_array();
}

void write_remarks(JsonWriter& json, const v1::Measurement& measurement) {
  json.begin_object();
  if (!is_measured(measurement)) {
    json.key("status").text(status_name(measurement.status()));
    json.key("reason").text(measurement.reason());
  }
  if (!measurement.details().empty()) json.key("details").labels(sorted(measurement.details()));
  if (measurement.has_timeline()) {
    json.key("together").figure(measurement.timeline().together_seconds());
    json.key("parts").begin_array();
    for (const v1::Timeline::Part& part : measurement.timeline().parts()) {
      json.begin_array().text(part.name()).figure(part.alone_seconds()).end_array();
    }
    json.end_array();
  }
  json.end_object();
}

// One past result of a benchmark, which all of its trends share.
using Occasion = std::tuple<std::int64_t, std::string, bool>;

Occasion occasion_of(const TrendPoint& point) {
  return {point.unix_seconds, point.driver_version, point.disturbed};
}

}  // namespace

void write_finding_fields(JsonWriter& json, const v1::Finding& finding) {
  json.key("code").text(finding.code());
  json.key("warning").boolean(finding.severity() == v1::SEVERITY_WARNING);
  json.key("message").text(finding.message()).key("advice").text(finding.advice());
}

DetailWriter::DetailWriter(PageExtras extras) : extras_(std::move(extras)) {
  series_.begin_array();
  if (extras_.check == nullptr) return;
  for (const v1::Alert& alert : extras_.check->alerts()) {
    alerts_by_host_.emplace(alert.host(), &alert);
  }
}

std::string DetailWriter::device_json(const v1::Host& host, const v1::Device& device) {
  JsonWriter json;
  write_facts(json.begin_object().key("facts"), device_facts(host, device));
  json.key("results").begin_array();
  for (const v1::BenchmarkResult& result : device.benchmarks()) {
    json.begin_object().key("name").text(result.name());
    json.key("status").text(status_name(result.status()));
    json.key("measuredAt").integer(result.measured_at().seconds());
    write_facts(json.key("conditions"), conditions(result));
    write_findings(json.key("findings"), result);
    json.key("figures").begin_array();
    for (const auto& measurement : result.measurements()) write_figure(json, measurement);
    json.end_array();
    write_trends(json, host, device, result);
    json.end_object();
  }
  return json.end_array().end_object().take();
}

std::int64_t DetailWriter::series_index(const v1::Measurement& measurement) {
  const Labels labels = sorted(measurement.labels());
  const bool device_clock = measurement.clock() == v1::CLOCK_DEVICE;
  const auto [entry, added] = indexes_.try_emplace(
      fmt::format("{}\n{}\n{}\n{}\n{}{}", measurement.metric(), labels_key(labels),
                  measurement.unit(), measurement.title(), device_clock, measurement.headline()),
      std::ssize(indexes_));
  if (added) {
    series_.begin_object().key("metric").text(measurement.metric()).key("labels").labels(labels);
    series_.key("unit").text(measurement.unit()).key("title").text(measurement.title());
    series_.key("deviceClock").boolean(device_clock);
    series_.key("headline").boolean(measurement.headline()).end_object();
  }
  return entry->second;
}

void DetailWriter::write_figure(JsonWriter& json, const v1::Measurement& measurement) {
  const bool measured = is_measured(measurement);
  const auto write = [&](bool present, double value) {
    json.figure(measured && present ? std::optional(value) : std::nullopt);
  };
  json.begin_array().integer(series_index(measurement));
  write(true, measurement.value());
  write(measurement.has_ci_low(), measurement.ci_low());
  write(measurement.has_ci_high(), measurement.ci_high());
  json.integer(measurement.samples());
  if (!measured || measurement.has_timeline() || !measurement.details().empty()) {
    write_remarks(json, measurement);
  }
  json.end_array();
}

bool DetailWriter::is_alerted(const v1::Host& host, const v1::Device& device,
                              const v1::BenchmarkResult& result,
                              const v1::Measurement& measurement) const {
  const auto [first, last] = alerts_by_host_.equal_range(host.name());
  return std::any_of(first, last, [&](const auto& entry) {
    const v1::Alert& alert = *entry.second;
    return alert.device_id() == device.id() && alert.benchmark() == result.name() &&
           alert.metric() == measurement.metric() &&
           sorted(alert.labels()) == sorted(measurement.labels());
  });
}

void DetailWriter::write_trends(JsonWriter& json, const v1::Host& host, const v1::Device& device,
                                const v1::BenchmarkResult& result) {
  std::map<Occasion, std::vector<std::optional<double>>> occasions;
  std::vector<std::pair<std::int64_t, bool>> trends;
  for (const v1::Measurement& measurement : result.measurements()) {
    const bool alerted = is_alerted(host, device, result, measurement);
    if (!extras_.trends || !(measurement.headline() || alerted)) continue;
    trends.emplace_back(series_index(measurement), alerted);
    for (const TrendPoint& point : extras_.trends(host, device, result, measurement)) {
      auto& values = occasions[occasion_of(point)];
      values.resize(trends.size());
      values.back() = point.value;
    }
  }
  json.key("occasions").begin_array();
  for (const auto& [occasion, values] : occasions) {
    const auto& [time, driver, disturbed] = occasion;
    json.begin_array().integer(time).text(driver).integer(disturbed ? 1 : 0).end_array();
  }
  json.end_array().key("trends").begin_array();
  for (std::size_t trend = 0; trend < trends.size(); ++trend) {
    json.begin_object().key("series").integer(trends[trend].first);
    json.key("alerted").boolean(trends[trend].second).key("values").begin_array();
    for (const auto& [occasion, values] : occasions) {
      json.figure(trend < values.size() ? values[trend] : std::nullopt);
    }
    json.end_array().end_object();
  }
  json.end_array();
}

std::string device_document(const v1::Host& host, const v1::Device& device,
                            const PageExtras& extras) {
  DetailWriter writer(extras);
  const std::string detail = writer.device_json(host, device);
  return fmt::format(R"({{"series":{},"detail":{}}})", writer.take_series_json(), detail);
}

}  // namespace clbench::html
