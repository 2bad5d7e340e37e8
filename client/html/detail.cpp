#include "client/html/detail.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/model/findings.h"
#include "common/model/results.h"
#include "common/text/text.h"
#include "common/text/units.h"

namespace clbench::html {
namespace {

// Named values, in the order shown. An empty value is unknown and is left out.
using Facts = std::vector<std::pair<std::string_view, std::string>>;

json::object facts_json(const Facts& facts) {
  json::object object;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) object[name] = value;
  }
  return object;
}

std::string if_known(bool known, std::string text) { return known ? std::move(text) : ""; }

Facts device_facts(const v1::Host& host, const v1::Device& device) {
  return {
      {"Id", device.id()},
      {"Platform", device.platform()},
      {"Vendor", device.vendor()},
      {"Driver", device.driver_version()},
      {"OpenCL", device.opencl_version()},
      {"Memory",
       if_known(device.memory_bytes() > 0, format_value(device.memory_bytes(), unit::kBytes))},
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
  const auto listed = [](const auto& texts) { return join(collect(texts), "; "); };
  const auto degrees = [](bool known, double celsius) {
    return if_known(known, fmt::format("{:.0f} °C", celsius));
  };
  const std::string reasons = listed(context.throttle_reasons());
  return {
      {"Profile", profile_name(result.profile()) + (result.narrowed() ? ", narrowed" : "")},
      {"Run", result.run_id()},
      {"Link", describe_link(context.link())},
      {"Core clock", if_known(context.has_core_clock_hertz(),
                              fmt::format("{:.0f} MHz", context.core_clock_hertz() / 1e6))},
      {"Temperature", degrees(context.has_temperature_celsius(), context.temperature_celsius())},
      {"Junction temperature",
       degrees(context.has_junction_temperature_celsius(), context.junction_temperature_celsius())},
      {"Memory temperature",
       degrees(context.has_memory_temperature_celsius(), context.memory_temperature_celsius())},
      {"Throttled", if_known(context.throttled(), reasons.empty() ? "yes" : reasons)},
      {"Host load", if_known(context.has_host_load(), fmt::format("{:.1f}", context.host_load()))},
      {"NUMA", context.numa_binding()},
      {"Kernel", context.kernel_version()},
      {"Contended", if_known(result.contended(),
                             context.other_work().empty() ? "yes" : listed(context.other_work()))},
      {"Other work unknown", context.other_work_unknown()},
      {"Forced", if_known(result.forced(), "yes")},
      {"Notes", listed(result.notes())},
  };
}

json::object remarks_json(const v1::Measurement& measurement) {
  json::object object;
  if (!is_measured(measurement))
    object = {{"status", status_name(measurement.status())}, {"reason", measurement.reason()}};
  if (!measurement.details().empty()) object["details"] = labels_json(measurement.details());
  if (measurement.has_timeline()) {
    object["together"] = figure(measurement.timeline().together_seconds());
    object["parts"] = array_of(measurement.timeline().parts(), [](const auto& part) {
      return json::array{part.name(), figure(part.alone_seconds())};
    });
  }
  return object;
}

// One past result of a benchmark, which all of its trends share.
using Occasion = std::tuple<std::int64_t, std::string, bool>;

Occasion occasion_of(const TrendPoint& point) {
  return {point.unix_seconds, point.driver_version, point.disturbed};
}

}  // namespace

json::object finding_json(const v1::Finding& finding) {
  return {{"code", finding.code()},
          {"warning", is_health_warning(finding)},
          {"costly", finding.severity() == v1::SEVERITY_WARNING},
          {"message", finding.message()},
          {"advice", finding.advice()}};
}

DetailWriter::DetailWriter(PageExtras extras) : extras_(std::move(extras)) {
  if (extras_.check == nullptr) return;
  for (const v1::Alert& alert : extras_.check->alerts()) {
    alerts_by_host_.emplace(alert.host(), &alert);
  }
}

json::object DetailWriter::device_json(const v1::Host& host, const v1::Device& device) {
  const auto result_json = [&](const v1::BenchmarkResult& result) {
    json::object object{{"name", result.name()},
                        {"status", status_name(result.status())},
                        {"measuredAt", result.measured_at().seconds()},
                        {"conditions", facts_json(conditions(result))},
                        {"findings", array_of(result.findings(), finding_json)},
                        {"figures", array_of(result.measurements(),
                                             std::bind_front(&DetailWriter::figure_json, this))}};
    add_trends(object, host, device, result);
    return object;
  };
  return {{"facts", facts_json(device_facts(host, device))},
          {"results", array_of(device.benchmarks(), result_json)}};
}

std::int64_t DetailWriter::series_index(const v1::Measurement& measurement) {
  const Labels labels = sorted(measurement.labels());
  const bool device_clock = measurement.clock() == v1::CLOCK_DEVICE;
  const auto [entry, added] = indexes_.try_emplace(
      fmt::format("{}\n{}\n{}\n{}\n{}{}", measurement.metric(), labels_key(labels),
                  measurement.unit(), measurement.title(), device_clock, measurement.headline()),
      std::ssize(indexes_));
  if (added) {
    series_.push_back(json::object{{"metric", measurement.metric()},
                                   {"labels", labels_json(measurement.labels())},
                                   {"unit", measurement.unit()},
                                   {"title", measurement.title()},
                                   {"deviceClock", device_clock},
                                   {"headline", measurement.headline()}});
  }
  return entry->second;
}

json::array DetailWriter::figure_json(const v1::Measurement& measurement) {
  const auto known = [&](bool present, double value) {
    return figure(is_measured(measurement) && present ? value : NAN);
  };
  json::array array{series_index(measurement), known(true, measurement.value()),
                    known(measurement.has_ci_low(), measurement.ci_low()),
                    known(measurement.has_ci_high(), measurement.ci_high()), measurement.samples()};
  if (json::object remarks = remarks_json(measurement); !remarks.empty())
    array.push_back(std::move(remarks));
  return array;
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

void DetailWriter::add_trends(json::object& object, const v1::Host& host, const v1::Device& device,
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
  object["occasions"] = array_of(occasions, [](const auto& entry) {
    const auto& [time, driver, disturbed] = entry.first;
    return json::array{time, driver, disturbed ? 1 : 0};
  });
  json::array& lines = object["trends"].emplace_array();
  for (std::size_t trend = 0; trend < trends.size(); ++trend) {
    const auto value = [&](const auto& entry) {
      return figure(trend < entry.second.size() ? entry.second[trend] : std::nullopt);
    };
    lines.push_back(json::object{{"series", trends[trend].first},
                                 {"alerted", trends[trend].second},
                                 {"values", array_of(occasions, value)}});
  }
}

std::string device_document(const v1::Host& host, const v1::Device& device,
                            const PageExtras& extras) {
  DetailWriter writer(extras);
  const json::object detail = writer.device_json(host, device);
  return page_json(json::object{{"series", writer.series()}, {"detail", detail}});
}

}  // namespace clbench::html
