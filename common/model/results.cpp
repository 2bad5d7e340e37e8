#include "common/model/results.h"

#include <cmath>

#include "common/text/text.h"

namespace clbench {
namespace {

std::string enum_words(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return "unknown";
  std::string words = to_lower(name.substr(prefix.size()));
  std::ranges::replace(words, '_', ' ');
  return words;
}

}  // namespace

std::vector<HostedDevice> devices_of(const v1::Report& report) {
  std::vector<HostedDevice> devices;
  for (const v1::Host& host : report.hosts()) {
    for (const v1::Device& device : host.devices()) devices.push_back({&host, &device});
  }
  return devices;
}

bool is_same_host(std::string_view one, std::string_view other) {
  return one.size() == other.size() && to_lower(one) == to_lower(other);
}

bool is_chosen_host(const std::vector<std::string>& names, std::string_view name) {
  return names.empty() || std::ranges::any_of(names, std::bind_front(is_same_host, name));
}

bool is_same_card(const v1::Device& one, const v1::Device& other) {
  if (one.library() == other.library()) return false;
  if (!one.pci_address().empty() && !other.pci_address().empty())
    return one.pci_address() == other.pci_address();
  return !one.uuid().empty() && one.uuid() == other.uuid();
}

const v1::BenchmarkResult* find_result(const v1::Device& device, const std::string& benchmark) {
  const auto found = std::ranges::find(device.benchmarks(), benchmark, &v1::BenchmarkResult::name);
  return found == device.benchmarks().end() ? nullptr : &*found;
}

std::string series_key(const v1::Measurement& measurement) {
  return measurement.metric() + '\t' + labels_key(sorted(measurement.labels())) + '\t' +
         std::to_string(measurement.clock());
}

double link_ceiling(double gigatransfers, unsigned width) {
  const double coding = gigatransfers <= 5 ? 8.0 / 10 : gigatransfers <= 32 ? 128.0 / 130 : 1;
  return gigatransfers * 1e9 * width * coding / 8;
}

bool has_figure(const v1::Measurement* measurement) {
  return measurement != nullptr && is_measured(*measurement) && std::isfinite(measurement->value());
}

bool is_measured(const v1::Measurement& measurement) {
  return measurement.status() == v1::STATUS_OK && measurement.has_value();
}

bool is_failure(v1::Status status) {
  return status != v1::STATUS_UNSPECIFIED && status != v1::STATUS_OK &&
         status != v1::STATUS_UNSUPPORTED && status != v1::STATUS_BUSY;
}

std::string status_name(v1::Status status) {
  return enum_words(v1::Status_Name(status), "STATUS_");
}

std::string profile_name(v1::Profile profile) {
  return enum_words(v1::Profile_Name(profile), "PROFILE_");
}

std::string type_name(v1::DeviceType type) {
  return enum_words(v1::DeviceType_Name(type), "DEVICE_TYPE_");
}

std::string status_words(v1::Status status, const std::string& error) {
  return status_name(status) + (error.empty() ? "" : ": " + error);
}

bool is_selected(const std::vector<std::string>& selectors, const v1::Device& device) {
  return selectors.empty() ||
         std::ranges::any_of(selectors, [&](const auto& one) { return selects(one, device); });
}

bool selects(std::string_view selector, const v1::Device& device) {
  const std::string wanted = to_lower(selector);
  // A type never matches as a word: "gpu" must not pick a CPU whose name mentions one.
  if (wanted == "gpu" || wanted == "cpu" || wanted == "accelerator" || wanted == "custom") {
    return wanted == type_name(device.type());
  }
  return wanted == to_lower(device.id()) ||
         to_lower(device.name()).find(wanted) != std::string::npos ||
         to_lower(device.platform()).find(wanted) != std::string::npos;
}

}  // namespace clbench
