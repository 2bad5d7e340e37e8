#include "client/render/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "common/model/results.h"
#include "common/model/time.h"
#include "common/text/text.h"
#include "common/text/units.h"

namespace clbench::render {
namespace {

using Result = v1::BenchmarkResult;

template <typename Words>
std::string each_value(const v1::Device& device, const Words& words) {
  std::vector<std::string> values;
  for (const Result& result : device.benchmarks()) add_once(values, words(result));
  return join(values, "; ");
}

template <typename Number>
std::string range_of(const v1::Device& device, bool (v1::Context::*has)() const,
                     Number (v1::Context::*get)() const, const Scale& scale) {
  std::vector<double> values;
  for (const Result& result : device.benchmarks()) {
    if ((result.context().*has)()) values.push_back((result.context().*get)() / scale.factor);
  }
  if (values.empty()) return "";
  std::vector<std::string> ends;
  const auto [low, high] = std::ranges::minmax(values);
  for (const double end : {low, high})
    add_once(ends, fmt::format("{:g}", std::round(end * 10) / 10));
  return join(ends, " to ") + scale.name;
}

std::string speed_and_width(std::optional<double> speed, std::optional<std::uint32_t> width) {
  return (speed ? fmt::format(" {:g} GT/s", *speed) : "") +
         (width ? fmt::format(" x{}", *width) : "");
}

template <typename Value>
std::optional<Value> known(bool has, Value value) {
  return has ? std::optional(value) : std::nullopt;
}

std::string link_text(const Result& result) {
  const v1::Link& link = result.context().link();
  const std::string now = speed_and_width(known(link.has_gigatransfers(), link.gigatransfers()),
                                          known(link.has_width(), link.width()));
  const std::string most =
      speed_and_width(known(link.has_max_gigatransfers(), link.max_gigatransfers()),
                      known(link.has_max_width(), link.max_width()));
  if (now.empty()) return "";
  return "PCIe" + now + (most.empty() || most == now ? "" : " (can do" + most + ")");
}

std::string ceiling_text(const Result& result) {
  const v1::Link& link = result.context().link();
  return link.has_ceiling() ? format_value(link.ceiling(), unit::kBytesPerSecond) : "";
}

std::string throttling_text(const Result& result) {
  const v1::Context& context = result.context();
  if (!context.throttled()) return context.has_throttled() ? "none" : "";
  const auto& reasons = context.throttle_reasons();
  return reasons.empty() ? "yes" : join(collect(reasons), ", ");
}

std::string other_work_text(const Result& result) {
  const auto& work = result.context().other_work();
  if (!work.empty()) return join(collect(work), ", ");
  if (is_disturbed(result)) return "yes";
  const std::string& why = result.context().other_work_unknown();
  return why.empty() ? "" : "unknown (" + why + ")";
}

std::string environment_text(const v1::Host& host) {
  // An agent that tells no distribution tells no variables either.
  if (host.opencl_environment().empty()) return host.distribution().empty() ? "" : "none set";
  const auto setting = [](const auto& pair) { return pair.first + "=" + pair.second; };
  return join(collect(sorted(host.opencl_environment()), setting), "; ");
}

std::string memory_text(double bytes) {
  return bytes > 0 && bytes < 0x1p63 ? format_size(static_cast<std::uint64_t>(bytes)) : "";
}

}  // namespace

std::string status_key(v1::Status status) { return join(split(status_name(status), ' '), "_"); }

std::string better_name(v1::Better better) {
  return better == v1::BETTER_HIGHER ? "higher" : better == v1::BETTER_LOWER ? "lower" : "";
}

std::string clock_name(v1::Clock clock) {
  return clock == v1::CLOCK_HOST ? "host" : clock == v1::CLOCK_DEVICE ? "device" : "";
}

std::string link_words(const v1::Device& device) { return each_value(device, link_text); }

std::vector<Fact> facts_of(const Column& column) {
  using C = v1::Context;
  const v1::Device& device = *column.device;
  const auto each = [&](const auto& words) { return each_value(device, words); };
  const auto range = [&](auto has, auto get, const Scale& scale = {1, ""}) {
    return range_of(device, has, get, scale);
  };
  const Scale megahertz{1e6, " MHz"};
  const std::string driver = each([](const Result& r) { return r.context().driver_version(); });
  const std::string work = each(other_work_text);
  return {
      {"name", "Device", device.name()},
      {"id", "Id", device.id()},
      {"uuid", "UUID", device.uuid()},
      {"platform", "Platform", device.platform()},
      {"driver_version", "Driver", driver.empty() ? device.driver_version() : driver},
      {"library", "Library", device.library()},
      {"opencl_version", "OpenCL", device.opencl_version()},
      {"memory", "Memory", memory_text(device.memory_bytes())},
      {"distribution", "Distribution", column.host->distribution()},
      {"kernel_version", "Kernel",
       each([](const Result& r) { return r.context().kernel_version(); })},
      {"agent_version", "clbench agent", column.host->agent_version()},
      {"opencl_environment", "OpenCL environment", environment_text(*column.host)},
      {"profile", "Profile", each([](const Result& r) { return profile_name(r.profile()); })},
      {"link", "Link under load", link_words(device)},
      {"link_ceiling", "Link ceiling", each(ceiling_text)},
      {"numa_node", "NUMA node", range(&C::has_numa_node, &C::numa_node)},
      {"numa_binding", "NUMA binding",
       each([](const Result& r) { return r.context().numa_binding(); })},
      {"core_clock", "Core clock",
       range(&C::has_core_clock_hertz, &C::core_clock_hertz, megahertz)},
      {"memory_clock", "Memory clock",
       range(&C::has_memory_clock_hertz, &C::memory_clock_hertz, megahertz)},
      {"temperature", "Temperature",
       range(&C::has_temperature_celsius, &C::temperature_celsius, {1, " °C"})},
      {"junction_temperature", "Junction temperature",
       range(&C::has_junction_temperature_celsius, &C::junction_temperature_celsius, {1, " °C"})},
      {"memory_temperature", "Memory temperature",
       range(&C::has_memory_temperature_celsius, &C::memory_temperature_celsius, {1, " °C"})},
      {"throttling", "Throttling", each(throttling_text)},
      {"host_cpus", "Host CPUs", range(&C::has_host_cpus, &C::host_cpus)},
      {"host_load", "Host load", range(&C::has_host_load, &C::host_load)},
      {"other_work", "Other work", work.empty() ? "none seen" : work}};
}

std::string time_words(const google::protobuf::Timestamp& time) {
  const std::string text = format_time(time);
  return text.empty() ? "an unknown time" : text + " UTC";
}

std::string day_words(const google::protobuf::Timestamp& time) {
  const std::string text = format_time(time);
  return text.empty() ? "an unknown time" : split(text, ' ').front();
}

std::string report_title(const v1::Report& report) {
  std::vector<std::string> profiles;
  const google::protobuf::Timestamp* newest = nullptr;
  bool one_run = !report.run_id().empty();
  for (const Column& column : devices_of(report)) {
    for (const Result& result : column.device->benchmarks()) {
      if (result.profile() != v1::PROFILE_UNSPECIFIED)
        add_once(profiles, profile_name(result.profile()));
      if (!result.run_id().empty() && result.run_id() != report.run_id()) one_run = false;
      if (result.has_measured_at() &&
          (newest == nullptr || result.measured_at().seconds() > newest->seconds())) {
        newest = &result.measured_at();
      }
    }
  }
  std::vector<std::string> parts = {one_run ? "Run " + report.run_id() : "Latest results"};
  if (profiles.size() == 1) parts.push_back(profiles.front() + " profile");
  if (one_run && report.has_started_at()) parts.push_back(time_words(report.started_at()));
  if (!one_run && newest != nullptr) parts.push_back("up to " + time_words(*newest));
  return join(parts, ", ");
}

}  // namespace clbench::render
